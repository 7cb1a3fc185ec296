"""Scoring mentions against labelled aspects and clauses."""

from collections import Counter
from collections.abc import Iterable, Sequence

from hetero_sentiment.opinions.labels import Aspect, Clause, Labelled
from hetero_sentiment.opinions.mentions import Mention

SCORES = {
    "term": "F1 of exact spans",
    "exact": "F1 of exact spans with their polarity",
    "overlap": "The same, but overlapping a labelled span will do",
    "complaints": "overlap, for negative mentions alone",
    "polarity": "Right polarities, on spans labelled as opinions",
}
CLAUSE_SCORES = {
    "complaint": "F1 of the clauses that complain",
    "praise": "F1 of the clauses that praise",
    "request": "F1 of the clauses that ask for something",
    "leaving": "F1 of the clauses that say that the customer is leaving",
}


def score_clauses(labelled: Sequence[Labelled], found: Iterable[Sequence[Mention]]) -> dict[str, float]:
    """A mention stands in the clause that holds its term, or else in each that its own clause half covers."""
    kinds = dict(zip(CLAUSE_SCORES, ("negative", "positive", "request", "leaving"), strict=True))
    hits, cases = dict.fromkeys(kinds, 0), dict.fromkeys(kinds, 0)
    for text, mentions in zip(labelled, found, strict=True):
        for clause in text.clauses or ():
            said = {
                value for one in mentions if _stands_in(one, clause) for value in (one.polarity, one.intent)
            }
            for name, value in kinds.items():
                wanted = value in (clause.tone, clause.intent)
                hits[name] += 2 * (wanted and value in said)
                cases[name] += wanted + (value in said)
    return {name: hits[name] / max(cases[name], 1) for name in kinds}


def _stands_in(mention: Mention, clause: Clause) -> bool:
    if mention.start is not None:
        return clause.start <= mention.start < clause.end
    shared = min(mention.clause_end, clause.end) - max(mention.clause_start, clause.start)
    return 2 * shared >= clause.end - clause.start


def score_mentions(labelled: Sequence[Labelled], found: Iterable[Sequence[Mention]]) -> dict[str, float]:
    """Micro-averaged. A `conflict` counts for `term` alone, and a mention without a term for none."""
    hits: Counter[str] = Counter()
    cases: Counter[str] = Counter()
    for text, mentions in zip(labelled, found, strict=True):
        if text.aspects is None:
            continue
        aspects = list(text.aspects)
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
