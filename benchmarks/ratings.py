"""Rating models side by side: python -m benchmarks.ratings --data reviews.csv"""

import pandas as pd
from matplotlib.figure import Figure

from benchmarks.rating_runs import BASELINES, FINE_TUNED, MODELS, data_name, parser, run, split_reviews
from benchmarks.results import markdown, publish

COLUMNS = {
    "accuracy": "Accuracy",
    "rmse": "RMSE",
    "rmse_expected": "RMSE expected",
    "nll": "Log loss",
    "ece": "Calibration error",
}
PUBLISHED_SETS = ("imdb", "yelp13", "yelp14")
PUBLISHED = {  # Accuracy and RMSE on each, from Kertkeidkachorn and Shirai (2023) and Zhang et al. (2025).
    "Majority": ((19.6, 2.495), (39.2, 1.097), (41.1, 1.060)),
    "GNNLM-GNNs": ((32.6, 2.095), (46.7, 1.094), (46.2, 1.108)),
    "GNNLM-LM": ((48.3, 1.191), (67.2, 0.618), (67.3, 0.616)),
    "GNNLM": ((54.4, 1.102), (72.2, 0.573), (72.1, 0.568)),
    "MA-BERT": ((57.3, 1.042), (70.3, 0.588), (71.4, 0.573)),
    "M2A": ((60.6, 0.954), (73.7, 0.543), (74.2, 0.535)),
}


def row(model: str, seeds: pd.DataFrame) -> list[object]:
    """Means over the seeds, with the standard deviation where there are several."""

    def cell(column: str) -> str:
        digits, values = (1, 100 * seeds[column]) if column == "accuracy" else (3, seeds[column])
        spread = f" ± {values.std():.{digits}f}" if len(values) > 1 and column in ("accuracy", "nll") else ""
        return f"{values.mean():.{digits}f}{spread}"

    return [f"`{model}`", len(seeds), *map(cell, COLUMNS)]


def plot(results: pd.DataFrame, name: str) -> Figure:
    means = results.groupby("model", sort=False).mean()[::-1]
    figure = Figure(figsize=(8, 1.2 + 0.3 * len(means)), layout="constrained")
    figure.suptitle(f"{name}, test split")
    for axes, column in zip(figure.subplots(1, 2, sharey=True), ("accuracy", "nll"), strict=True):
        axes.plot(means[column], means.index, "o")
        axes.set_xlabel(COLUMNS[column])
        axes.grid(axis="y", alpha=0.3)
    return figure


def main() -> None:
    options = parser(
        __doc__, [model for model in MODELS if model not in ("paper", "ma-bert") and "gnnlm" not in model]
    )
    options.add_argument("--seeds", type=int, default=3, help="for the models that are not fine-tuned")
    args = options.parse_args()
    table, name = split_reviews(args.data), data_name(args.data)
    results = pd.DataFrame(
        {"model": model} | run(model, table, args.out, seed=seed).scores()
        for model in args.models
        for seed in range(1 if model in BASELINES + FINE_TUNED else args.seeds)
    )
    rows = [row(str(model), seeds) for model, seeds in results.groupby("model", sort=False)]
    for model, figures in PUBLISHED.items() if args.data in PUBLISHED_SETS else ():
        accuracy, rmse = figures[PUBLISHED_SETS.index(args.data)]
        rows.append([f"{model} (published)", "", accuracy, f"{rmse:.3f}", "", "", ""])
    publish(
        args.out / f"ratings-{name}", markdown([name, "Seeds", *COLUMNS.values()], rows), plot(results, name)
    )


if __name__ == "__main__":
    main()
