"""What aspects find and add: python -m benchmarks.aspects DATA/reviews

Models are kept in --models, so a run can be stopped and resumed; delete that folder to measure again.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.results import code_version
from hetero_sentiment import RatingModel, train
from hetero_sentiment.reviews.demo import planted_opinions
from hetero_sentiment.reviews.ratings import rating_label
from hetero_sentiment.reviews.splits import assign_splits
from hetero_sentiment.reviews.table import load_reviews

SETS = {"beer": "beer.csv.gz", "games": "games.csv.gz", "amazon-instruments": "amazon-instruments.csv.zip"}
PARTS = ("planted", "top", "gain")
LOW_DEGREE = 5
CLEAR = 0.2  # An opinion this far from 0 is shared by three mentions in five.


def trained(data: str | Path, models: Path, *, aspects: bool) -> RatingModel:
    name = Path(data).name.partition(".")[0] + "-aspects" * aspects
    folder = models / code_version("hetero_sentiment", "keyext", "hsent_core") / name
    if folder.exists():
        return RatingModel.load(folder)
    return train(data, preset="fast", aspects=aspects, out=folder)


def planted(model: RatingModel) -> str:
    """How many of demo's opinions come back with the right sign. One that is not listed is wrong."""
    truth = planted_opinions()
    listed = {product: model.aspects(product=product, top=100) for product in truth["product"].unique()}

    def effect(found: pd.DataFrame, names: tuple[str, ...]) -> float:
        return found["effect"][found["aspect"].str.lower().isin(names)].sum()

    effects = [effect(listed[row.product], row.names) for row in truth.itertuples()]
    right = np.sign(effects) == np.sign(truth["opinion"])
    clear = right[truth["opinion"].abs() >= CLEAR]
    return (
        f"demo (synthetic): {right.sum()} of {len(right)} signs right ({right.mean():.1%}), "
        f"and {clear.sum()} of the {len(clear)} clear ones ({clear.mean():.1%})"
    )


def top_twenty(model: RatingModel) -> str:
    found = model.aspects(top=20)
    praised, blamed = found["aspect"][found["effect"] > 0], found["aspect"][found["effect"] <= 0]
    return f"{', '.join(praised)} | {', '.join(blamed[::-1])}"


def gains(file: Path, models: Path) -> Iterator[str]:
    """Test scores without and with aspects, and the paired change in log loss with its 95% margin."""
    table = assign_splits(load_reviews(file).table)
    table["date"] = pd.to_datetime(table["date"], unit="D")
    known, test = (table[table["split"] == split] for split in ("train", "test"))
    right, loss = [], []
    for aspects in (False, True):
        found = trained(file, models, aspects=aspects).predict(test[["user", "product", "date", "text"]])
        right.append(found["predicted"].to_numpy() == test["rating"].to_numpy())
        columns = found.columns.get_indexer([f"p_{rating_label(rating)}" for rating in test["rating"]])
        loss.append(-np.log(found.to_numpy()[np.arange(len(test)), columns].astype(float)))
    groups = {"All": np.ones(len(test), bool)}
    for side in ("user", "product"):
        degree = test[side].astype(str).map(known[side].value_counts()).fillna(0).to_numpy()
        groups[f"{side.title()} degree ≤ {LOW_DEGREE}"] = degree <= LOW_DEGREE
    for group, rows in groups.items():
        if rows.sum() > 1:
            change = (loss[1] - loss[0])[rows]
            yield (
                f"{group} | {rows.sum():,} | {right[0][rows].mean():.1%} → {right[1][rows].mean():.1%} "
                f"| {loss[0][rows].mean():.3f} | {change.mean():+.3f} ± {1.96 * stats.sem(change):.3f}"
            )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of review sets")
    parser.add_argument("--models", type=Path, default=Path("runs/aspects"))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    args = parser.parse_args(argv)
    files = {name: args.data / SETS[name] for name in args.sets}
    if "planted" in args.parts:
        print(planted(trained("demo", args.models, aspects=True)))
    if "top" in args.parts:
        print("\n| Data | Praised | Blamed |\n|---|---|---|")
        for name, file in files.items():
            print(f"| {name} | {top_twenty(trained(file, args.models, aspects=True))} |")
    if "gain" in args.parts:
        print("\n| Data | Test reviews | n | Accuracy | Log loss without | Change |\n" + "|---" * 6 + "|")
        for name, file in files.items():
            for row in gains(file, args.models):
                print(f"| {name} | {row} |")


if __name__ == "__main__":
    main()
