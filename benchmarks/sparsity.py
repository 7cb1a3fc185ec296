"""Scores as the graph thins: python -m benchmarks.sparsity --data reviews.csv

Each model is trained again on all the texts and ratings, with a random share of the graph's edges.
"""

from matplotlib.figure import Figure

from benchmarks.rating_runs import MODELS, Run, data_name, parser, run, split_reviews
from benchmarks.results import markdown, publish

SHARES = (1.0, 0.5, 0.25, 0.1, 0.05)


def plot(results: dict[str, list[Run]], densities: list[float], name: str) -> Figure:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    figure.suptitle(f"{name}, test split")
    labels = {"accuracy": "Accuracy", "nll": "Log loss"}
    for axes, (score, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        for model, runs in results.items():
            axes.plot(densities, [result.scores()[score] for result in runs], "o-", label=model)
        axes.set(xscale="log", xlabel="Graph density", ylabel=label)
        axes.set_xticks(densities, [f"{density:.2g}" for density in densities])
        axes.minorticks_off()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def main() -> None:
    args = parser(__doc__, ["ridge", "paper-frozen", "fast-no-graph", "fast"]).parse_args()
    table, name = split_reviews(args.data), data_name(args.data)
    density = 2 * (table["split"] == "train").sum() / (table["user"].nunique() * table["product"].nunique())
    results = {
        model: [
            run(
                model,
                table,
                args.out,
                edge_share=1.0 if "graph" in MODELS[model].get("without", ()) else share,
            )
            for share in SHARES
        ]
        for model in args.models
    }
    rows = [
        [f"{share:.0%}", f"{share * density:.4f}"]
        + ["{accuracy:.1%} / {nll:.3f}".format(**runs[index].scores()) for runs in results.values()]
        for index, share in enumerate(SHARES)
    ]
    text = markdown([f"{name}: edges kept", "Density", *(f"`{model}`" for model in results)], rows)
    publish(args.out / f"sparsity-{name}", text, plot(results, [share * density for share in SHARES], name))


if __name__ == "__main__":
    main()
