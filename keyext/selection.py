"""From scored candidates to the final list: seed terms, near-duplicates and diversity."""

from collections.abc import Callable, Sequence

import numpy as np
import Stemmer

from hsent_core.encoder import Vectors
from keyext.rankers.method import Scores

Embed = Callable[[Sequence[int]], Vectors | None]
"""Vectors of length 1 for the candidates at some indices, or None if there is no encoder."""

_SEED_PULL = 0.6
_UNRELATED = 0.25  # The cosine of phrases that have nothing in common is about this.
_EMBEDDED = 200


class Selector:
    """Picks phrases one by one, each time lowering the scores of those that resemble the pick."""

    def __init__(self, lang: str, *, overlap_penalty: float, diversity: float) -> None:
        self._stemmer = Stemmer.Stemmer(lang)
        self._overlap_penalty = overlap_penalty
        self._diversity = diversity

    def select(self, keys: list[str], scores: Scores, top: int, embed: Embed) -> list[tuple[int, float]]:
        """The index and final score of up to `top` phrases. Scores never rise down the list."""
        pool = np.argsort(-scores, kind="stable")[: max(_EMBEDDED, 4 * top)]
        bags = [self._bag(keys[index]) for index in pool]
        holders: dict[str, list[int]] = {}
        for place, bag in enumerate(bags):
            for stem in bag:
                holders.setdefault(stem, []).append(place)
        sizes = np.array([len(bag) for bag in bags])
        vectors = embed(pool.tolist()) if self._diversity else None

        relevance, kept, open_ = scores[pool], np.ones(len(pool)), np.ones(len(pool), dtype=bool)
        chosen = []
        while len(chosen) < top and open_.any():
            pick = int(np.where(open_, relevance * kept, -1).argmax())
            chosen.append((int(pool[pick]), float(relevance[pick] * kept[pick])))
            shared = np.bincount([p for stem in bags[pick] for p in holders[stem]], minlength=len(pool))
            open_ &= (shared < sizes) | (shared < sizes[pick])  # The same stems, in any order, rank once.
            overlap = 2 * shared / (sizes + sizes[pick])
            likeness = overlap if vectors is None else np.maximum(overlap, _related(vectors @ vectors[pick]))
            nested = shared == np.minimum(sizes, sizes[pick])
            penalty = 1 - self._overlap_penalty * overlap * nested
            kept = np.minimum(kept, penalty * (1 - self._diversity * np.sqrt(likeness)) ** 2)
        return chosen

    def toward_seeds(
        self, keys: list[str], scores: Scores, seeds: list[str], seed_vectors: Vectors | None, embed: Embed
    ) -> Scores:
        """Move each score toward 1, as far as its phrase shares words or meaning with a seed term."""
        seed_bags = [self._bag(seed) for seed in seeds]
        closeness = np.array(
            [max(2 * len(bag & s) / (len(bag) + len(s)) for s in seed_bags) for bag in map(self._bag, keys)]
        )
        best = np.argsort(-scores, kind="stable")[: 5 * _EMBEDDED]
        if seed_vectors is not None and (vectors := embed(best.tolist())) is not None:
            closeness[best] = np.maximum(closeness[best], _related(vectors @ seed_vectors.T).max(axis=1))
        return scores + (1 - scores) * _SEED_PULL * closeness

    def _bag(self, key: str) -> frozenset[str]:
        return frozenset(
            self._stemmer.stemWords([word for word in key.split(" ") if word not in ("of", "'s")] or [key])
        )


def _related(cosines: Vectors) -> Scores:
    return np.clip((cosines.astype(np.float64) - _UNRELATED) / (1 - _UNRELATED), 0, 1)
