"""Why a model gives one review the rating that it does."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hetero_sentiment.graph.edges import SIDES, Edges
from hetero_sentiment.ratings.inference.predictor import Predictor, node_tables
from hetero_sentiment.reviews.cells import from_records
from hetero_sentiment.reviews.conventions import Conventions
from hsent_core.encoder import Vectors
from hsent_core.errors import DataError

MAX_CHARACTERS = 100_000

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # In these scripts, each character counts as a word.
_WORD = re.compile(rf"[^\W{_UNSPACED}]+(?:['’-][^\W{_UNSPACED}]+)*|[^\s.,;:()\"']")
_CHARACTERS_TO_READ = 200_000  # Over all the trials of one text, so that a long one takes bounded time.
_MIN_TRIALS = 8
_MIN_MARKS, _MAX_MARKS, _MARKED_SHARE = 3, 12, 0.2
_MIN_EFFECT = 0.01  # Of the ratings' standard deviation.

Offsets = tuple[int, int]


def explanation(predictor: Predictor, cells: dict[str, Any], conventions: Conventions) -> dict[str, Any]:
    """What `hsent explain --json` prints. `cells` are read as a row of `predict`'s table would be."""
    try:
        review = from_records([cells], conventions)
    except DataError as error:
        raise DataError(
            f'The date "{cells["date"]}" could be day-first or month-first. Write 2024-01-31.'
        ) from error
    text, ratings = review["text"].iloc[0], predictor.scale.ratings
    if len(text) > MAX_CHARACTERS:
        raise DataError(
            f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Cut it."
        )
    vectors = predictor.vectors([text])
    edge = predictor.edges(review, vectors)
    probabilities = predictor.calibration(predictor.logits(edge, vectors))[0]
    reviews = _reviews_behind(predictor, edge)
    predicted = float(ratings[probabilities.argmax()])
    return {
        "text": text,
        "predicted": int(predicted) if predicted.is_integer() else predicted,
        "expected": float(probabilities @ ratings),
        **_parts(predictor, edge, vectors),
        **{f"{side}_reviews": count for side, count in reviews.items()},
        "words": _marked_words(predictor, review) if predictor.family.has("text") else [],
    }


def without(text: str, spans: list[Offsets]) -> str:
    """`text` less some spans that do not overlap."""
    cuts = [0, *(at for span in sorted(spans) for at in span), len(text)]
    return "".join(text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))


def word_spans(text: str) -> list[Offsets]:
    return [match.span() for match in _WORD.finditer(text)]


def _parts(predictor: Predictor, edge: Edges, vectors: Vectors | None) -> dict[str, Any]:
    """The text's part is what a stranger's review of an unknown product would get, above the base rate.

    The user and the product share the rest by Shapley's rule: each gets the mean of what it adds
    when it comes first and when it comes second. Each one's part includes that of its attributes.
    """

    def expected(*hide: str) -> float:
        # Hidden, and not given another id, under which a training review would read its own rating.
        return float(
            predictor.calibration(predictor.logits(edge, vectors, hide))[0] @ predictor.scale.ratings
        )

    neither, user, product, both = expected(*SIDES), expected("product"), expected("user"), expected()
    base = predictor.scale.mean if predictor.family.has("text") else neither
    parts = {
        "text": neither - base,
        "user": ((user - neither) + (both - product)) / 2,
        "product": ((product - neither) + (both - user)) / 2,
    }
    if any(one.owner == "review" for one in predictor.graph.attributes):
        parts["features"] = neither - (bare := expected(*SIDES, "review"))
        base = base if predictor.family.has("text") else bare
        parts["text"] = bare - base
    return {"base": base, "parts": parts}


def _reviews_behind(predictor: Predictor, edge: Edges) -> dict[str, int]:
    if not predictor.family.has("graph"):
        return dict.fromkeys(SIDES, 0)
    shared = {side: predictor.graph.edges.pairs[side] == edge.pairs[side] for side in SIDES}
    own = (shared["user"] & shared["product"]).sum() if not node_tables(predictor.network) else 0
    return {side: int(shared[side].sum() - own) for side in SIDES}


def _marked_words(predictor: Predictor, review: pd.DataFrame) -> list[dict[str, Any]]:
    """The words without which the expected rating changes most, in order.

    A text too long to try every word of is tried in runs of words.
    """
    text = review["text"].iloc[0]
    words = word_spans(text)
    trials = max(_MIN_TRIALS, _CHARACTERS_TO_READ // (len(text) + 1))
    step = max(1, math.ceil(len(words) / trials))
    spans = [(words[at][0], words[at : at + step][-1][1]) for at in range(0, len(words), step)]
    texts = [text, *(without(text, [span]) for span in spans)]
    vectors = predictor.vectors(texts)
    edges = predictor.edges(review.iloc[[0] * len(texts)].assign(text=texts), vectors)
    # A training review keeps its out-of-fold scores, which its shortened copies cannot be compared with.
    edges = replace(edges, scores=predictor.scorer(texts, vectors)[0])
    expected = predictor.calibration(predictor.logits(edges, vectors)) @ predictor.scale.ratings
    effects = expected[0] - expected[1:]
    marks = int(np.clip(len(spans) * _MARKED_SHARE, _MIN_MARKS, _MAX_MARKS))
    strongest = sorted(np.argsort(-np.abs(effects), kind="stable")[:marks])
    return [
        {
            "text": text[slice(*spans[at])],
            "start": spans[at][0],
            "end": spans[at][1],
            "effect": float(effects[at]),
        }
        for at in strongest
        if abs(effects[at]) >= _MIN_EFFECT * predictor.scale.deviation
    ]
