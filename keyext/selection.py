"""From scored candidates to the final list: seed terms, near-duplicates and diversity."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import Stemmer

from hsent_core.encoder import Vectors, unit
from keyext.methods.method import Scores
from keyext.text.candidates import Candidate

Embed = Callable[[Sequence[str]], Vectors]
Spell = Callable[[Candidate], str]

_SEED_PULL = 0.6
_UNRELATED = 0.25  # The cosine of phrases that have nothing in common is about this.
_POOL = 200
_EMBEDDED_FOR_SEEDS = 1000


class Selector:
    """Picks phrases one by one, each time lowering the scores of those that resemble the pick.

    Args:
        nested: Whether candidates may be parts of one another, which calls for a penalty on overlap.
        crowding: The share of its score that a phrase loses for each pick, past the first, that has the
            commonest of its words. It keeps the variants of one name from filling the list.
        nesting: The most that a phrase loses for containing a pick, or lying within one.
        seeds: The spelling of each seed term, by its key.
        embed: An encoder of phrases. Without one, resemblance is shared words alone.
    """

    def __init__(
        self,
        lang: str,
        *,
        nested: bool,
        crowding: float = 0.0,
        nesting: float = 0.4,
        diversity: float = 0.0,
        seeds: dict[str, str] | None = None,
        embed: Embed | None = None,
    ) -> None:
        self._stemmer = Stemmer.Stemmer(lang)
        self._nested, self._diversity, self._embed = nested, diversity, embed
        self._crowding, self._nesting = crowding, nesting
        self._seed_stems = [self._stems(key) for key in seeds or ()]
        self._seed_vectors = unit(embed(list(seeds.values()))) if embed and seeds else None

    def select(
        self,
        candidates: list[Candidate],
        scores: Scores,
        top: int,
        spell: Spell,
        aliases: dict[int, int] | None = None,
    ) -> list[tuple[Candidate, float]]:
        """Up to `top` phrases with their final scores, which never rise down the list.

        A candidate among `aliases` gives its score to the one that stands for it, and is not picked.
        """
        if aliases:
            scores = scores.copy()
            np.maximum.at(scores, list(aliases.values()), scores[list(aliases)])
            left = np.delete(np.arange(len(scores)), list(aliases))
            candidates, scores = [candidates[index] for index in left], scores[left]
        if self._seed_stems:
            scores = scores + (1 - scores) * _SEED_PULL * self._closeness_to_seeds(candidates, scores, spell)
        best = np.argsort(-scores, kind="stable")[: max(_POOL, 8 * top)]
        pool, relevance = [candidates[index] for index in best], scores[best]
        bags = [self._stems(candidate.key) for candidate in pool]
        sizes = np.array([len(bag) for bag in bags])
        holders = defaultdict(list)
        for place, bag in enumerate(bags):
            for stem in bag:
                holders[stem].append(place)
        vectors = unit(self._embed(list(map(spell, pool)))) if self._embed and self._diversity else None

        kept, available = np.ones(len(pool)), np.ones(len(pool), dtype=bool)
        uses: Counter[str] = Counter()
        room = np.ones(len(pool))
        chosen: list[tuple[Candidate, float]] = []
        while len(chosen) < top and available.any():
            left = np.where(available, relevance * kept * room, -1)
            pick = int(left.argmax())
            chosen.append((pool[pick], float(left[pick])))
            uses.update(bags[pick])
            for stem in bags[pick] if self._crowding else ():
                if uses[stem] > 1:
                    crowded = holders[stem]
                    room[crowded] = np.minimum(room[crowded], (1 - self._crowding) ** (uses[stem] - 1))
            shared = np.bincount([p for stem in bags[pick] for p in holders[stem]], minlength=len(pool))
            overlap = 2 * shared / (sizes + sizes[pick])
            available &= overlap < 1  # The same stems, in any order, rank once.
            likeness = overlap if vectors is None else np.maximum(overlap, _related(vectors @ vectors[pick]))
            factor = (1 - self._diversity * np.sqrt(likeness)) ** 2
            if self._nested:
                available[[p for p in shared.nonzero()[0] if pool[p].coincides_with(pool[pick])]] = False
                factor *= 1 - self._nesting * overlap * (shared == np.minimum(sizes, sizes[pick]))
            kept = np.minimum(kept, factor)
        return chosen

    def _closeness_to_seeds(self, candidates: list[Candidate], scores: Scores, spell: Spell) -> Scores:
        bags = (self._stems(candidate.key) for candidate in candidates)
        closeness = np.array(
            [max(2 * len(a & b) / (len(a) + len(b)) for b in self._seed_stems) for a in bags]
        )
        if self._embed and self._seed_vectors is not None:
            best = np.argsort(-scores, kind="stable")[:_EMBEDDED_FOR_SEEDS]
            cosines = unit(self._embed([spell(candidates[index]) for index in best])) @ self._seed_vectors.T
            closeness[best] = np.maximum(closeness[best], _related(cosines).max(axis=1))
        return closeness

    def _stems(self, key: str) -> frozenset[str]:
        words = [word for word in key.split(" ") if word not in ("of", "'s")]
        return frozenset(self._stemmer.stemWords(words or [key]))


def _related(cosines: Vectors) -> Scores:
    return np.clip((cosines.astype(np.float64) - _UNRELATED) / (1 - _UNRELATED), 0, 1)
