"""Scoring mentions against labelled aspects."""

from collections import Counter
from collections.abc import Iterable, Sequence

from hetero_sentiment.opinions.labelled import Labelled
from hetero_sentiment.opinions.labels import Aspect
from hetero_sentiment.opinions.mentions import Mention

SCORES = {
    "term": "F1 of exact spans",
    "exact": "F1 of exact spans with their polarity",
    "overlap": "The same, but overlapping a labelled span will do",
    "complaints": "overlap, for negative mentions alone",
    "polarity": "Right polarities, on spans labelled as opinions",
}


def score_mentions(labelled: Sequence[Labelled], found: Iterable[Sequence[Mention]]) -> dict[str, float]:
    """Micro-averaged. A `conflict` counts for `term` alone, and a mention without a term for none."""
    hits: Counter[str] = Counter()
    cases: Counter[str] = Counter()
    for (_, aspects), mentions in zip(labelled, found, strict=True):
        guesses = [Aspect(m.start, m.end, m.polarity) for m in mentions if m.start is not None and m.end]
        hits["term"] += 2 * len({guess[:2] for guess in guesses} & {aspect[:2] for aspect in aspects})
        cases["term"] += len(guesses) + len(aspects)

        conflicts = {aspect[:2] for aspect in aspects if aspect.polarity == "conflict"}
        guesses, aspects = ([one for one in side if one[:2] not in conflicts] for side in (guesses, aspects))
        hits["exact"] += 2 * len(set(guesses) & set(aspects))
        cases.update(dict.fromkeys(["exact", "overlap"], len(guesses) + len(aspects)))
        cases["complaints"] += sum(one.polarity == "negative" for one in guesses + aspects)
        free = list(aspects)
        for guess in guesses:
            if opinions := [one for one in _touching(guess, aspects) if one.polarity != "neutral"]:
                hits["polarity"] += opinions[0].polarity == guess.polarity
                cases["polarity"] += 1
            if matches := [one for one in _touching(guess, free) if one.polarity == guess.polarity]:
                free.remove(matches[0])
                hits["overlap"] += 2
                hits["complaints"] += 2 * (guess.polarity == "negative")
    return {name: hits[name] / max(cases[name], 1) for name in SCORES}


def _touching(guess: Aspect, aspects: list[Aspect]) -> list[Aspect]:
    return [aspect for aspect in aspects if aspect.start < guess.end and guess.start < aspect.end]
