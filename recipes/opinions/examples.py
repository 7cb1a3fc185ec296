"""The corpus as examples, and how often each tagger sees each."""

from collections.abc import Iterable, Iterator
from math import ceil

import numpy as np
import pandas as pd

from hetero_sentiment.opinions.batches import Tokens
from hetero_sentiment.opinions.labels import STARS, VECTOR_HEADS, Aspect, Example, Labelled, examples
from hetero_sentiment.opinions.network import Network
from hsent_core.encoder import Encoder, Vectors, unit
from recipes.opinions.contrasts import contrasts
from recipes.opinions.swaps import Swapper

Weighted = Iterator[tuple[Example, float]]

_LONGEST_RATED = 450  # Characters. A short review teaches as much about stars, for fewer tokens.
_FOR_COMPLAINTS = 1.7  # Complaints are few, and matter most, so texts with one come more often.
_FOR_INTENTS = 1.3
_CONTRASTS = 15_000
_SWAPS = {"dmaste": 0.45, "semeval14": 0.15}  # The share of their turns in which terms are swapped.
_PLAIN_SHARE = 0.65
_SHOWN = 4000


def of_terms(corpus: pd.DataFrame, repeats: dict[str, float], only_polarity: set[str]) -> Weighted:
    """`repeats` is by kind: `contrasts`, or a set's name up to its hyphen.

    The domains `only_polarity` mark terms otherwise than the tagger should, so their spans are not learnt.
    """
    swapper = Swapper(corpus.loc[corpus["kind"] == "rated", "text"])
    sets = corpus[corpus["kind"].isin(list(repeats)) & corpus["aspects"].notna()]
    for kind, domain, text, aspects in sets[["kind", "domain", "text", "aspects"]].to_numpy():
        complains = kind != "semeval14" and any(aspect["polarity"] == "negative" for aspect in aspects)
        turns = repeats[kind] * (_FOR_COMPLAINTS if complains else 1)
        swaps = turns * _SWAPS.get(kind, 0)
        variants = [((text, aspects), turns - swaps)]
        variants += [(swapper.swap(text, aspects), swaps / ceil(swaps)) for _ in range(ceil(swaps))]
        for variant, times in variants:
            for example in with_terms(*variant):
                example.targets["span"] *= f"{kind}/{domain}" not in only_polarity
                if any(map(np.any, example.targets.values())):
                    yield example, times
    if "contrasts" in repeats:
        for variant in contrasts(corpus[corpus["kind"].isin(["semeval14", "dmaste", "oats"])], _CONTRASTS):
            yield from ((example, repeats["contrasts"]) for example in with_terms(*variant))


def with_terms(text: str, aspects: list[dict]) -> list[Example]:
    """Where a set names each opinion's words, only a clause that holds them takes a tone from its terms."""
    found = examples(Labelled(text, [Aspect(one["start"], one["end"], one["polarity"]) for one in aspects]))
    opinions = [one["opinion"] for one in aspects if one.get("opinion")]
    for example in found if opinions else ():
        for row, (start, end) in enumerate(example.clauses):
            example.targets["tone"][row] *= any(said in example.passage.text[start:end] for said in opinions)
    return found


def of_ratings(corpus: pd.DataFrame, repeats: float) -> Weighted:
    rated = corpus[(corpus["kind"] == "rated") & (corpus["text"].str.len() <= _LONGEST_RATED)]
    for text, rating in rated[["text", "rating"]].to_numpy():
        if len(found := examples(Labelled(text, clauses=[]))) == 1:
            found[0].targets["stars"][0] = rating == STARS
            yield found[0], repeats


def of_clauses(labelled: Iterable[Labelled], repeats: float) -> Weighted:
    for example in (example for one in labelled for example in examples(one)):
        yield example, repeats * (_FOR_INTENTS if any(clause.intent for clause in example.labels) else 1)


def add_vectors(taught: list[Example], plain: Encoder, *, english: bool = True) -> None:
    """A clause's targets are the plain encoder's vectors of its names, with some of that of its own words.

    That share keeps apart what the labels give one name. Words that are not `english` take the issue's name.
    """

    def embed(texts: list[str]) -> Vectors:
        places, distinct = pd.factorize(np.array(texts, object))
        return unit(plain.embed(distinct.tolist()))[places]

    named = [(one, row, c) for one in taught for row, c in enumerate(one.labels) if c.subject]
    subjects = embed([str(clause.subject) for *_, clause in named])
    issues = embed([f"{c.subject}: {c.issue}" if c.issue else str(c.subject) for *_, c in named])
    own = embed([one.passage.text[slice(*one.clauses[row])] for one, row, _ in named]) if english else issues
    for head, names in zip(VECTOR_HEADS, (subjects, issues), strict=True):
        for (example, row, _), vector in zip(named, unit(names + _PLAIN_SHARE * own), strict=True):
            example.targets.setdefault(head, np.zeros((len(example.clauses), len(vector)), "f2"))[row] = (
                vector
            )


def turn_vectors(taught: list[Example], teacher: Network, encoder: Encoder) -> None:
    """Turns the targets of `add_vectors` onto the teacher's axes, by the first examples, all English."""
    named = [one for one in taught if VECTOR_HEADS[0] in one.targets]
    shown = named[:_SHOWN]
    answers = teacher.predict(shown, Tokens(shown, encoder))
    for head in VECTOR_HEADS:
        ours = np.concatenate([one.targets[head] for one in shown], dtype=np.float32)
        theirs = np.concatenate([answer[head] for answer in answers])
        left, _, right = np.linalg.svd(ours.T @ theirs, full_matrices=False)  # Orthogonal Procrustes.
        turn = left @ right
        for one in named:
            one.targets[head] = unit(one.targets[head] @ turn).astype("f2")
