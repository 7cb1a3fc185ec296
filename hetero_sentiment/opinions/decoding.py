"""From what the heads say of a passage's words and clauses to its opinions."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hetero_sentiment.opinions.labels import (
    BEGIN,
    INSIDE,
    INTENTS,
    NEUTRAL,
    OUTSIDE,
    POLARITIES,
    Floats,
    token_ranges,
)
from hetero_sentiment.opinions.mentions import Opinion
from hetero_sentiment.opinions.passages import Passage, touched
from hetero_sentiment.opinions.segments import Offsets
from hsent_core.encoder.adapters import Weights
from hsent_core.encoder.windows import Window

_DECIMALS = 3
_JOINERS = set("&,/-(;:")  # No term ends in one.
_COMPOUND = re.compile(r"\b\w+(?:-\w+)+")


class Pooled(NamedTuple):
    """The encoder's vectors of a passage."""

    tokens: Floats
    words: Floats
    clauses: Floats


def pooled(passage: Passage, windows: Iterable[Window]) -> Pooled | None:
    """A word is its first token, and a clause the mean of its tokens. None if there is no token."""
    windows = list(windows)
    if not len(tokens := np.concatenate([window.vectors for window in windows])):
        return None
    offsets = np.concatenate([window.offsets for window in windows]) - len(passage.prompt)
    spans = token_ranges(np.array([clause for clause, _ in passage.clauses]), offsets).tolist()
    clauses = np.array([tokens[first:end].sum(0) / (end - first) for first, end in spans])
    return Pooled(tokens, tokens[token_ranges(passage.words, offsets)[:, 0]], clauses)


@dataclass(frozen=True)
class Heads:
    weights: Weights

    def logits(self, head: str, vectors: Floats) -> Floats:
        return vectors @ self.weights[f"{head}.weight"].T + self.weights[f"{head}.bias"]

    def __call__(self, head: str, vectors: Floats) -> Floats:
        """Probabilities."""
        logits = self.logits(head, vectors)
        powers = np.exp(logits - logits.max(-1, keepdims=True))
        return powers / powers.sum(-1, keepdims=True)


@dataclass(frozen=True)
class Decoder:
    """One rule: every head's likeliest answer counts. Their biases are calibrated so that it should.

    A clause's tone decides whether it holds an opinion, and its terms say where that points. A term's
    polarity weighs its own evidence with its clause's, so that "good food, rude staff" can have both.
    """

    heads: Heads

    def opinions(self, passage: Passage, words: Floats, clauses: Floats) -> Iterator[tuple[int, Opinion]]:
        """Each opinion after the number of its clause. `words` and `clauses` are the encoder's vectors."""
        span, polarity = self.heads("span", words), self.heads("polarity", words)
        tones, intents, overall = (self.heads(head, clauses) for head in ("tone", "intent", "overall"))
        for number, terms in enumerate(terms_by_clause(passage, span, 0.5)):
            tone, intent = tones[number], INTENTS[intents[number].argmax()]
            found = []
            for run, is_term in terms:
                while (
                    run.stop - run.start > 1 and passage.text[slice(*passage.words[run.stop - 1])] in _JOINERS
                ):
                    run = slice(run.start, run.stop - 1)
                both = polarity[run].mean(0) * tone
                found.append(opinion(passage, number, run, is_term * both / max(both.sum(), 1e-9)))
            is_carried = any(one.polarity == POLARITIES[tone.argmax()] for one in found)
            if not is_carried and (tone.argmax() != NEUTRAL or (intent and not found)):
                found.append(opinion(passage, number, None, tone))
            for one in found:
                yield number, one._replace(intent=intent, overall=bool(overall[number, 1] > 0.5))

    def keeps(self, opinion: Opinion, stars: float) -> bool:
        """Whether an opinion stands, now that the whole text's stars are known."""
        return True


def terms_by_clause(passage: Passage, span: Floats, least: float) -> list[list[tuple[slice, float]]]:
    """Each term's words, and their mean probability of being in a term, which each has above `least`."""
    in_term, goes_on = 1 - span[:, OUTSIDE], span[:, INSIDE] > span[:, BEGIN]
    for compound in _COMPOUND.finditer(passage.text):  # "Check-in" is in a term whole, or not at all.
        parts = touched(passage.words, *compound.span())
        in_term[parts], goes_on[parts.start + 1 : parts.stop] = in_term[parts].max(), True
    found: list[list[tuple[slice, float]]] = [[] for _ in passage.clauses]
    for sentence in dict.fromkeys(sentence for _, sentence in passage.clauses):
        own = [number for number, (_, whole) in enumerate(passage.clauses) if whole == sentence]
        for run in _runs(in_term > least, goes_on, touched(passage.words, *sentence)):
            if passage.is_written(run):
                start = passage.words[run.start, 0]
                number = next((number for number in own if passage.clauses[number][0][1] > start), own[-1])
                found[number].append((run, float(in_term[run].mean())))
    return found


def opinion(passage: Passage, clause: int, term: slice | None, chances: Floats) -> Opinion:
    """With the likeliest polarity, and offsets in the whole text."""

    def in_text(offsets: Offsets) -> Offsets:
        return passage.origin(touched(passage.words, *offsets))

    (first, last), sentence = map(in_text, passage.clauses[clause])
    start, end = passage.origin(term) if term else (None, None)
    around = (first, last) if start is None or end is None else (min(first, start), max(last, end))
    return Opinion(
        start, end, *around, *sentence, POLARITIES[chances.argmax()], round(float(chances.max()), _DECIMALS)
    )


def _runs(chosen: np.ndarray, goes_on: np.ndarray, sentence: slice) -> list[slice]:
    """The sentence's chosen words, each joined to the one before if it `goes_on`."""
    runs: list[slice] = []
    for word in (sentence.start + np.flatnonzero(chosen[sentence])).tolist():
        joins = runs and runs[-1].stop == word and goes_on[word]
        runs.append(slice(runs.pop().start if joins else word, word + 1))
    return runs
