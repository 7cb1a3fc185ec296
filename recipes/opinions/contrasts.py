"""Synthetic texts that praise one thing and blame another, such as "Great battery life, awful screen".

Most real reviews lean one way, so a tagger that has read only those lets one verdict colour the next.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import pandas as pd

Clause = tuple[str, list[dict]]  # A text, and its aspects.

_SIDES = ("positive", "negative")
_FORMS = ("{said} {term}", "{said} {term}", "the {term} is {said}", "the {term} was {said}", "{term} {said}")
_JOINTS = (", ", ", ", ", ", ", but ", " but ", ", and ", ". ", ". ", "; ", ", though ")
_LONGEST_SENTENCE = 70  # Characters.
_REAL = 0.3  # Of the clauses. The others pair a labelled opinion with some other labelled term.


def contrasts(labelled: pd.DataFrame, count: int) -> Iterator[Clause]:
    """`count` texts of two or three clauses."""
    rng, adjectives, sentences = random.Random(0), _adjectives(labelled), _sentences(labelled)
    uses = Counter(a["term"].lower() for aspects in labelled["aspects"] for a in aspects)
    terms = sorted(term for term in uses if uses[term] > 1 and re.fullmatch(r"[a-z]{3,}( [a-z]+)?", term))

    def clause(side: str) -> Clause:
        if rng.random() < _REAL:
            return rng.choice(sentences[side])
        term, said = rng.choice(terms), rng.choice(adjectives[side])
        before, _, after = rng.choice(_FORMS).replace("{said}", said).partition("{term}")
        return before + term + after, [
            {"start": len(before), "end": len(before) + len(term), "polarity": side}
        ]

    for _ in range(count):
        text, aspects = "", []
        for side in rng.sample(_SIDES * 2, 3) if rng.random() < 0.3 else rng.sample(_SIDES, 2):
            words, own = clause(side)
            text += rng.choice(_JOINTS) if text else ""
            at = len(text)
            aspects += [{"start": a["start"] + at, "end": a["end"] + at, "polarity": side} for a in own]
            text += words
        yield text + ".", aspects


def _adjectives(labelled: pd.DataFrame) -> dict[str, list[str]]:
    """By polarity, the short opinions that follow "is" or "was", and never change sides."""
    sides = defaultdict(list)
    for text, aspects in labelled[["text", "aspects"]].to_numpy():
        for said, side in {((a.get("opinion") or "").lower(), a["polarity"]) for a in aspects}:
            if re.fullmatch(r"[a-z]+( [a-z]+)?", said) and re.search(rf" (is|was|are|were) {said}\b", text):
                sides[said].append(side)
    steady = {said: found[0] for said, found in sides.items() if len(set(found)) == 1}
    return {side: sorted(said for said in steady if steady[said] == side) for side in _SIDES}


def _sentences(labelled: pd.DataFrame) -> dict[str, list[Clause]]:
    """By polarity, the short texts whose aspects all have it."""
    sentences = defaultdict(list)
    for text, aspects in labelled[["text", "aspects"]].to_numpy():
        if len(text) <= _LONGEST_SENTENCE and len({a["polarity"] for a in aspects}) == 1:
            sentences[aspects[0]["polarity"]].append((text.rstrip(".!? "), aspects))
    return sentences
