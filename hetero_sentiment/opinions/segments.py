"""Cutting a text into words, clauses, sentences and passages, each given as (start, end) in characters."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Offsets = tuple[int, int]
Spans = NDArray[np.int64]  # (n, 2)

PASSAGE_CHARACTERS = 800  # About 180 tokens. Longer ones cost more for each token, and tag no better.

_WORD = re.compile(r"[\w\u0300-\u036f]+|\S")
_LETTERS = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")
_SENTENCE_END = re.compile(
    r"""
    (?<![.!?…]) (?<!\b[MD]r) (?<!\bMrs) (?<!\bMs) (?<!\bvs) (?<!\bSt) (?<!\b\w\.\w)
    [.!?…]++ ["'”’»)\]]*+ (?=\s)
    | (?<=[a-z]{2}) [.!?]++ (?=[A-Z][a-z ])     # A forgotten space.
    | \n (?![a-z])                              # Before a small letter, it may be a wrapped line.
    | <br\ ?/?>
    """,
    re.VERBOSE,
)
_CONTRAST = re.compile(
    r"\b(?:but|however|although|whereas|except|aber|jedoch|obwohl|pero|aunque|mais(?= [^\W\d])|cependant"
    r"|maar|hoewel|mas|porém|embora)\b",
    re.IGNORECASE,
)
_PAUSE = re.compile(
    r"[;()\n|•—]|[,:](?!\d)|\s[-–]+\s|\.\.+|…"
    r"|\band (?=(?:i|we|it|they|he|she|you|there|then|now|the|my|our|no)\b)",
    re.IGNORECASE,
)
_OPENING = re.compile(r"(?:[\s,;:()|•—–*.…-]|(?:and|so)\s)*+", re.IGNORECASE)
_CLOSING = " \t\r\n,;:()|•—–-.!?…"
_FRAGMENT_WORDS = 3


def word_spans(text: str) -> Spans:
    """The units that are tagged: runs of letters and digits, and every other sign alone."""
    return np.array([word.span() for word in _WORD.finditer(text)], dtype=np.int64).reshape(-1, 2)


def sentence_spans(text: str) -> list[Offsets]:
    """Sentences, with their full stops. Together they hold every word."""
    ends = [end.end() for end in _SENTENCE_END.finditer(text)]
    spans = (_stripped(text, start, end) for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [(start, end) for start, end in spans if start < end]


def clause_spans(text: str, sentence: Offsets) -> list[Offsets]:
    """The clauses of a sentence, without the commas and conjunctions between them.

    A fragment of a few words stays with its neighbour, as in "Sadly, it broke" and "The screen is big,
    bright and sharp", unless a word like "but" stands between them.
    """
    clauses: list[Offsets] = []
    for side in _between(_CONTRAST, text, sentence):
        joined: list[Offsets] = []
        waiting = False  # The side has opened with a fragment.
        for start, end in _between(_PAUSE, text, side):
            short = len(_LETTERS.findall(text, start, end)) <= _FRAGMENT_WORDS
            if joined and (short or waiting):
                joined[-1], waiting = (joined[-1][0], end), False
            else:
                joined.append((start, end))
                waiting = short
        clauses += joined
    return clauses


def passage_spans(text: str, sentences: list[Offsets]) -> list[Offsets]:
    """Runs of whole sentences, each read by the encoder in one pass. An endless sentence is cut at spaces."""
    passages: list[Offsets] = []
    for start, end in sentences:
        if passages and end - passages[-1][0] <= PASSAGE_CHARACTERS:
            passages[-1] = (passages[-1][0], end)
            continue
        while end - start > PASSAGE_CHARACTERS:
            space = text.rfind(" ", start + 1, start + PASSAGE_CHARACTERS)
            cut = space if space > 0 else start + PASSAGE_CHARACTERS
            passages.append((start, cut))
            start = cut + (space > 0)
        passages.append((start, end))
    return passages


def _between(separator: re.Pattern[str], text: str, span: Offsets) -> Iterator[Offsets]:
    """The stretches of `span` between separators, if they hold a letter or a digit."""
    cuts = [cut.span() for cut in separator.finditer(text, *span)]
    starts, ends = [span[0], *(end for _, end in cuts)], [*(start for start, _ in cuts), span[1]]
    for start, end in zip(starts, ends, strict=True):
        if _LETTERS.search(text, start, end):
            opening = _OPENING.match(text, start, end)
            first = opening.end() if opening and _LETTERS.search(text, opening.end(), end) else start
            yield first, first + len(text[first:end].rstrip(_CLOSING))


def _stripped(text: str, start: int, end: int) -> Offsets:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
