"""What the network says of words, clauses and texts, and labelled texts in that form."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hetero_sentiment.opinions.passages import Passage, passages
from hetero_sentiment.opinions.questions import Question
from hetero_sentiment.opinions.segments import Spans, clause_spans, sentence_spans

OUTSIDE, BEGIN, INSIDE = range(3)  # A word's place in a term.
POLARITIES = ("positive", "negative", "neutral")  # Of a term, and of a clause's tone.
POSITIVE, NEGATIVE, NEUTRAL = range(3)
INTENTS = (None, "request", "leaving")
OVERALL = "overall"
"""The subject of a verdict on the whole."""
STARS = np.arange(1, 6)

WORD_HEADS = {"span": 3, "polarity": 3}
CLAUSE_HEADS = {"tone": 3, "intent": 3, "overall": 2}
CHOICES = WORD_HEADS | CLAUSE_HEADS | {"stars": len(STARS)}
"""Each linear head that makes a choice, and among how many."""
VECTOR_HEADS = ("subject", "issue")
"""These give a clause a vector for what it is about ("price"), and one for what it says ("too expensive")."""
WEIGHTS = {"span": 1.0, "polarity": 2.0, "tone": 4.0, "intent": 3.0, "overall": 1.5, "stars": 6.0}
"""In the loss, for one word, clause or text."""
_IMPLIED = 0.4  # The weight of a tone that follows from terms, as a share of a labelled one's.

Floats = NDArray[np.float32]


class Aspect(NamedTuple):
    """A labelled term. Its polarity may also be `conflict`: both praised and blamed."""

    start: int
    end: int
    polarity: str


class Clause(NamedTuple):
    """A labelled clause. One that holds an opinion may name its subject and its issue."""

    start: int
    end: int
    tone: str
    intent: str | None = None
    subject: str | None = None
    issue: str | None = None


class Labelled(NamedTuple):
    """A text, with None for the kind of label that it lacks."""

    text: str
    aspects: Sequence[Aspect] | None = None
    clauses: Sequence[Clause] | None = None
    question: Question | None = None


@dataclass(frozen=True)
class Example:
    """A passage, with the answers to learn for its words, for `clauses` and for the whole.

    `targets` has a row of probabilities for each, by head. A row's sum is its weight, so zeros teach nothing.
    """

    passage: Passage
    clauses: Spans
    targets: dict[str, Floats]
    labels: list[Clause] = field(default_factory=list)
    """Of `clauses`, if they were labelled."""


def examples(labelled: Labelled) -> list[Example]:
    found = []
    for passage in passages(labelled.text, labelled.question):
        placed = [
            (c, words) for c in labelled.clauses or () if len(words := passage.words[passage.within(*c[:2])])
        ]
        spans = [(words[0, 0], words[-1, 1]) for _, words in placed]
        if labelled.clauses is None:
            spans = [
                one for whole in sentence_spans(passage.text) for one in clause_spans(passage.text, whole)
            ]
        sizes = dict.fromkeys(WORD_HEADS, len(passage.words)) | dict.fromkeys(CLAUSE_HEADS, len(spans))
        targets = {head: np.zeros((sizes.get(head, 1), count), np.float32) for head, count in CHOICES.items()}
        example = Example(passage, np.array(spans, np.int64).reshape(-1, 2), targets, [c for c, _ in placed])
        if labelled.aspects is not None:
            _mark_terms(example, labelled.aspects)
        for row, clause in enumerate(example.labels):
            targets["tone"][row] = np.eye(3)[POLARITIES.index(clause.tone)]
            targets["intent"][row, INTENTS.index(clause.intent)] = 1
            targets["overall"][row, int(clause.subject == OVERALL)] = bool(clause.subject)
        found.append(example)
    return found


def _mark_terms(example: Example, aspects: Sequence[Aspect]) -> None:
    """Of nested terms, the longer is kept. A clause whose judged terms agree has their tone."""
    span, polarity, tone = (example.targets[head] for head in ("span", "polarity", "tone"))
    span[:, OUTSIDE] = 1
    for start, end, judged in sorted(aspects, key=lambda aspect: aspect.start - aspect.end):
        inside = example.passage.within(start, end)
        if inside.start < inside.stop and span[inside, OUTSIDE].all():
            span[inside], span[inside.start] = np.eye(3)[INSIDE], np.eye(3)[BEGIN]
            polarity[inside] = (0.5, 0.5, 0) if judged == "conflict" else np.eye(3)[POLARITIES.index(judged)]
    starts = example.passage.words[:, 0]
    for row, (start, end) in enumerate(example.clauses):
        said = polarity[(starts >= start) & (starts < end)].any(0)
        if said[POSITIVE] != said[NEGATIVE]:
            tone[row, int(said[NEGATIVE])] = _IMPLIED


def token_ranges(spans: Spans, tokens: Spans) -> NDArray[np.intp]:
    """For each span of characters, its first token and the one after its last. None is left without one."""
    firsts = tokens[:, 1].searchsorted(spans[:, 0], "right").clip(max=len(tokens) - 1)
    return np.column_stack([firsts, np.maximum(tokens[:, 0].searchsorted(spans[:, 1]), firsts + 1)])
