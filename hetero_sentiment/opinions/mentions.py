"""From the probabilities of a passage's words to its mentions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hetero_sentiment.opinions.labels import (
    BEGIN,
    INSIDE,
    NEUTRAL,
    OUTSIDE,
    POLARITIES,
    POLARITY,
    SPAN,
    TONE,
    Floats,
)
from hetero_sentiment.opinions.segments import Offsets, Spans, clause_spans, sentence_spans

_DECIMALS = 3
_COMPOUND = re.compile(r"\b\w+(?:-\w+)+")


@dataclass(frozen=True)
class Mention:
    """An opinion, and what it is about. One that names nothing, like "we waited an hour", has no term."""

    term: str | None
    start: int | None
    """Where the term starts in the text, in characters from 0, so that `text[start:end] == term`."""
    end: int | None
    polarity: str
    """`positive`, `negative` or `neutral`."""
    confidence: float
    """From 0 to 1, that there is such a mention with this polarity."""
    clause: str
    sentence: str


@dataclass(frozen=True)
class Reading:
    """All that the tagger finds in one text."""

    mentions: list[Mention]
    stars: float | None
    """The text's overall sentiment, from 1 to 5. An empty text has none."""


@dataclass(frozen=True)
class Thresholds:
    """The least probabilities that count."""

    term: float = 0.25
    """That a word is part of a term."""
    clause: float = 0.85
    """That a clause without a term is praise, or a complaint."""
    complaint: float = 0.6
    """That a term is blamed, given that it is one. A false complaint misleads most, so a doubt drops it."""
    per_star: float = 0.15
    """That there is a complaint, for each star past the first: in a happy text, a faint one is a slip."""


def without_doubtful_complaints(
    mentions: list[Mention], stars: float, thresholds: Thresholds
) -> list[Mention]:
    """The mentions of a text with these `stars`, less the complaints that are too faint for it."""
    least = thresholds.per_star * (stars - 1)
    return [one for one in mentions if one.polarity != "negative" or one.confidence >= least]


def find_mentions(
    passage: str, offset: int, words: Spans, said: Floats, thresholds: Thresholds
) -> Iterator[Mention]:
    """In reading order. The passage starts at `offset` of its text, and `said` is (words, tasks, 3)."""
    in_term = 1 - said[:, SPAN, OUTSIDE]
    goes_on = said[:, SPAN, INSIDE] > said[:, SPAN, BEGIN]
    for compound in _COMPOUND.finditer(passage):  # "Check-in" is in a term whole, or not at all.
        parts = _within(words, compound.span())
        in_term[parts], goes_on[parts.start + 1 : parts.stop] = in_term[parts].max(), True
    for sentence in sentence_spans(passage):
        quoted = passage[slice(*sentence)]
        clauses = clause_spans(passage, sentence) or [sentence]
        terms: dict[Offsets, list[Mention]] = {clause: [] for clause in clauses}
        for run in _runs(in_term > thresholds.term, goes_on, _within(words, sentence)):
            start, end = int(words[run.start, 0]), int(words[run.stop - 1, 1])
            if any(map(str.isalnum, term := passage[start:end])):
                clause = next((clause for clause in clauses if clause[1] > start), clauses[-1])
                is_term = in_term[run].mean()
                polarity, sure = _likeliest(said[run, POLARITY].mean(0) * is_term)
                if polarity == "negative" and sure < thresholds.complaint * is_term:
                    continue
                around = passage[min(clause[0], start) : max(clause[1], end)]
                terms[clause].append(
                    Mention(term, offset + start, offset + end, polarity, sure, around, quoted)
                )
        for clause, found in terms.items():
            yield from found
            if all(mention.polarity == POLARITIES[NEUTRAL] for mention in found):
                polarity, sure = _likeliest(said[_within(words, clause), TONE].mean(0))
                if polarity != POLARITIES[NEUTRAL] and sure >= thresholds.clause:
                    yield Mention(None, None, None, polarity, sure, passage[slice(*clause)], quoted)


def _within(words: Spans, span: Offsets) -> slice:
    """The words that a span of characters touches."""
    return slice(int(words[:, 1].searchsorted(span[0], "right")), int(words[:, 0].searchsorted(span[1])))


def _runs(chosen: np.ndarray, goes_on: np.ndarray, sentence: slice) -> list[slice]:
    """The sentence's chosen words, each joined to the one before if it `goes_on`."""
    runs: list[slice] = []
    for word in (sentence.start + np.flatnonzero(chosen[sentence])).tolist():
        joins = runs and runs[-1].stop == word and goes_on[word]
        runs.append(slice(runs.pop().start if joins else word, word + 1))
    return runs


def _likeliest(probabilities: Floats) -> tuple[str, float]:
    return POLARITIES[probabilities.argmax()], round(float(probabilities.max()), _DECIMALS)
