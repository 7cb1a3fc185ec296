"""The corpus as examples, and how often each tagger sees each."""

from collections.abc import Iterator
from math import ceil

import numpy as np
import pandas as pd

from hetero_sentiment.opinions.labels import (
    POLARITIES,
    SPAN,
    STAR_WEIGHT,
    STARS,
    TASK_WEIGHTS,
    TASKS,
    TONE,
    Aspect,
    Example,
    aspect_targets,
)
from hetero_sentiment.opinions.segments import clause_spans, sentence_spans, word_spans
from recipes.opinions.contrasts import contrasts
from recipes.opinions.corpus import digest, tones
from recipes.opinions.swaps import Swapper

_IMPLIED_TONE, _LABELLED_TONE = 0.1, 0.5  # Weights in the loss, for each word.
_LONGEST_RATED = 450  # Characters. A short review teaches as much about stars, for fewer tokens.
_FOR_COMPLAINTS = 1.7  # Complaints are few, and matter most, so texts with one come more often.
_CONTRASTS = 15_000
_SWAPS = {"dmaste": 0.45, "semeval14": 0.15}  # The share of their turns in which terms are swapped.


def examples(
    corpus: pd.DataFrame, repeats: dict[str, float], only_polarity: set[str]
) -> Iterator[tuple[Example, float]]:
    """`repeats` is by kind: `tones`, `rated`, `contrasts`, `translated`, or a set's name up to its hyphen.

    The domains `only_polarity` mark terms otherwise than the tagger should, so their spans are not learnt.
    """
    clauses, swapper = tones(), Swapper(corpus.loc[corpus["kind"] == "rated", "text"])
    for kind, domain, text, aspects, rating in corpus[
        ["kind", "domain", "text", "aspects", "rating"]
    ].to_numpy():
        if toned := clauses.pop(digest(text), None):
            yield _toned(text, toned, _LABELLED_TONE), repeats["tones"]
        if kind == "rated" and len(text) <= _LONGEST_RATED:
            stars = 2 * STAR_WEIGHT * np.equal(rating, STARS).astype(np.float32)
            yield Example(text, _toned(text, [], 0).words, stars), repeats[kind]
        elif kind != "rated" and kind in repeats:
            complains = kind != "semeval14" and any(a["polarity"] == "negative" for a in aspects)
            turns = repeats[kind] * (_FOR_COMPLAINTS if complains else 1)
            swaps = turns * _SWAPS.get(kind, 0)
            variants = [((text, aspects), turns - swaps)]
            variants += [(swapper.swap(text, aspects), swaps / ceil(swaps)) for _ in range(ceil(swaps))]
            for variant, times in variants:
                example = _labelled(*variant, _implied_tones(*variant))
                if f"{kind}/{domain}" in only_polarity:
                    example.words[:, SPAN] = 0
                if example.words.any():
                    yield example, times
    if "contrasts" in repeats:
        sources = corpus[corpus["kind"].isin(["semeval14", "dmaste", "oats"])]
        for variant, said in contrasts(sources, _CONTRASTS):
            yield _labelled(*variant, said), repeats["contrasts"]


def _labelled(text: str, aspects: list[dict], clauses: list[tuple[int, int, str]]) -> Example:
    example = _toned(text, clauses, _IMPLIED_TONE)
    spans = [Aspect(aspect["start"], aspect["end"], aspect["polarity"]) for aspect in aspects]
    example.words[:, :TONE] = aspect_targets(word_spans(text), spans) * TASK_WEIGHTS[:TONE]
    return example


def _toned(text: str, clauses: list[tuple[int, int, str]], weight: float) -> Example:
    words = word_spans(text)
    targets = np.zeros((len(words), len(TASKS), 3), np.float32)
    for start, end, polarity in clauses:
        targets[(words[:, 0] >= start) & (words[:, 1] <= end), TONE, POLARITIES.index(polarity)] = weight
    return Example(text, targets, np.zeros(len(STARS), np.float32))


def _implied_tones(text: str, aspects: list[dict]) -> list[tuple[int, int, str]]:
    """A clause that holds an aspect and the words of its opinion has that aspect's polarity."""
    opinions = [aspect for aspect in aspects if aspect.get("opinion")]
    implied = []
    for sentence in sentence_spans(text) if opinions else []:
        for start, end in clause_spans(text, sentence):
            said = {
                a["polarity"]
                for a in opinions
                if start <= a["start"] < end and a["opinion"] in text[start:end]
            }
            if said in ({"positive"}, {"negative"}):
                implied.append((start, end, said.pop()))
    return implied
