"""What the tagger finds in a text."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hetero_sentiment.opinions.markup import without_html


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
    clause_start: int
    clause_end: int
    intent: str | None
    """`request`, `leaving` or None."""
    field: str | None
    """The column that it came from."""
    language: str


class Opinion(NamedTuple):
    """A mention by its offsets alone, which is how the cache keeps it."""

    start: int | None
    end: int | None
    clause_start: int
    clause_end: int
    sentence_start: int
    sentence_end: int
    polarity: str
    confidence: float
    intent: str | None = None
    overall: bool = False
    """Whether it is a verdict on the whole, or a bare feeling."""
    field: str | None = None

    def mention(self, text: str, language: str) -> Mention:
        term = None if self.start is None else text[self.start : self.end]
        clause, sentence = quoted(text, *self[2:4]), quoted(text, *self[4:6])
        said = self.start, self.end, self.polarity, self.confidence, clause, sentence
        return Mention(term, *said, self.clause_start, self.clause_end, self.intent, self.field, language)


@dataclass(frozen=True)
class Reading:
    """All that the tagger finds in one text."""

    mentions: list[Mention]
    stars: float | None
    """The text's overall sentiment, from 1 to 5. None if it is empty, or was not read."""
    language: str
    opinions: list[Opinion] = field(repr=False, compare=False)
    vectors: NDArray[np.int8] = field(repr=False, compare=False)
    """(mentions + 1, 2, d): the directions of each one's subject and issue, and last the whole text's."""


def quoted(text: str, start: int, end: int) -> str:
    return without_html(text[start:end]).strip()
