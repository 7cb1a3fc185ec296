"""Scores by a node's number of training reviews: python -m benchmarks.degrees --data reviews.csv

A random split has almost no rows of degree 0, so those come from a split by user, or by product.
With --products, the default model is compared with and without that table's columns as attributes, and with
them shuffled among the products.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.rating_runs import Run, data_name, parser, run, split_reviews
from benchmarks.results import markdown, publish
from hetero_sentiment.graph.edges import SIDES
from hetero_sentiment.ratings.evaluation.metrics import BUCKETS, degree_buckets

_FEWEST_ROWS = 20
_Z = 1.96


def with_intervals(result: Run, rows: np.ndarray) -> dict[str, float]:
    """Accuracy and the RMSE of the expected rating, with half the width of each one's 95% interval."""
    found, n = result.scores(rows), rows.sum()
    squares = (result.probabilities[rows] @ result.ratings - result.truth[rows]) ** 2
    return {
        "n": n,
        "accuracy": 100 * found["accuracy"],
        "accuracy_margin": 100 * _Z * np.sqrt(found["accuracy"] * (1 - found["accuracy"]) / n),
        "rmse": found["rmse_expected"],
        "rmse_margin": _Z * squares.std() / np.sqrt(n) / (2 * found["rmse_expected"]),
    }


def buckets(data: str, side: str, models: dict[str, tuple[str, dict]], out: Path) -> Iterator[dict[str, Any]]:
    unseen, usual = split_reviews(data, side), split_reviews(data)
    for number, bucket in enumerate([*BUCKETS, "any but 0"]):
        table = usual if number else unseen
        counts = table.query("split == 'train'")[side].value_counts()
        degrees = counts.reindex(table.query("split == 'test'")[side], fill_value=0).to_numpy()
        rows = degree_buckets(degrees) == number if bucket in BUCKETS else degrees > 0
        for model in models if rows.sum() >= _FEWEST_ROWS else ():
            yield {"side": side, "bucket": bucket, "model": model} | with_intervals(
                run(models[model][0], table, out, models[model][1]), rows
            )


def plot(results: pd.DataFrame, name: str) -> Figure:
    figure = Figure(figsize=(9, 6), layout="constrained")
    figure.suptitle(f"{name}, test splits, with 95% intervals")
    grid = figure.subplots(2, 2, sharex="col", sharey="row")
    for (side, model), part in results.groupby(["side", "model"], sort=False):
        column = grid[:, SIDES.index(side)]
        for axes, score, label in zip(
            column, ("accuracy", "rmse"), ("Accuracy", "RMSE expected"), strict=True
        ):
            axes.errorbar(
                part["bucket"], part[score], part[f"{score}_margin"], fmt="o-", capsize=3, label=model
            )
            axes.set_ylabel(label)
        column[1].set_xlabel(f"Training reviews of the {side}")
    grid[0, SIDES.index(results["side"][0])].legend(frameon=False)
    return figure


def main() -> None:
    options = parser(__doc__, ["fast-no-graph", "fast"])
    options.add_argument("--products", help="a CSV file of ids and attributes")
    options.add_argument("--sides", nargs="+", choices=SIDES, default=SIDES)
    args = options.parse_args()
    name, models = data_name(args.data), {model: (model, dict[str, Any]()) for model in args.models}
    if args.products:
        given, shuffled = pd.read_csv(args.products), args.out / "shuffled-products.csv"
        args.out.mkdir(parents=True, exist_ok=True)
        given.assign(**{given.columns[0]: np.random.default_rng(0).permutation(given.iloc[:, 0])}).to_csv(
            shuffled, index=False
        )
        models = {"fast": ("fast-review", {})}
        for label, path in {"with attributes": args.products, "shuffled": shuffled}.items():
            models[label] = (
                "fast-review",
                {"products": str(path), "product_attributes": list(given.columns[1:])},
            )
    results = pd.DataFrame(row for side in args.sides for row in buckets(args.data, side, models, args.out))
    cell = "{0.accuracy:.1f} ± {0.accuracy_margin:.1f} / {0.rmse:.3f} ± {0.rmse_margin:.3f}"
    rows = [
        [f"{side} {bucket}", f"{part['n'].iloc[0]:,}", *map(cell.format, part.itertuples())]
        for (side, bucket), part in results.groupby(["side", "bucket"], sort=False)
    ]
    table = markdown([f"{name}: degree", "Reviews", *(f"`{model}`" for model in models)], rows)
    publish(args.out / f"degrees-{name}", table, plot(results, name))


if __name__ == "__main__":
    main()
