"""Do the words that `explain` marks matter? python -m benchmarks.explanations MODEL DATA/reviews/beer.csv.gz

It removes the marked words of each review, then as many random ones, and compares how far the
expected rating moves. The reviews are a seeded sample of the data's test split.
"""

import argparse
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
import pandas as pd

from hetero_sentiment import RatingModel
from hetero_sentiment.ratings.inference.explanations import without, word_spans
from hetero_sentiment.reviews.splits import assign_splits
from hetero_sentiment.reviews.table import load_reviews

DRAWS = 3


def moves(model: RatingModel, review: dict[str, Any], random: Random) -> dict[str, float]:
    result = model.explain(**review)
    text, words = result["text"], word_spans(result["text"])
    marked = [(word["start"], word["end"]) for word in result["words"]]
    count = sum(any(start <= word[0] < end for start, end in marked) for word in words)
    texts = [without(text, spans) for spans in [marked, *(random.sample(words, count) for _ in range(DRAWS))]]
    shortened = model.predict(pd.DataFrame([review | {"text": text} for text in texts]))
    moved = np.abs(shortened["expected"].to_numpy() - result["expected"])
    return {"words": count, "marked": moved[0], "random": moved[1:].mean()}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a model folder")
    parser.add_argument("data", help="the reviews that it was trained on")
    parser.add_argument("--reviews", type=int, default=200)
    args = parser.parse_args(argv)
    model, random = RatingModel.load(args.model), Random(0)
    table = assign_splits(load_reviews(args.data).table).query("split == 'test'")
    sample = table.sample(min(args.reviews, len(table)), random_state=0)[["user", "product", "text"]]
    mean = pd.DataFrame([moves(model, review, random) for review in sample.to_dict("records")]).mean()
    print("| Reviews | Words removed | Marked | Random | Ratio |\n|---|---|---|---|---|")
    print(
        f"| {len(sample)} | {mean['words']:.1f} | {mean['marked']:.3f} | {mean['random']:.3f} "
        f"| {mean['marked'] / mean['random']:.1f} |"
    )


if __name__ == "__main__":
    main()
