"""Naming a theme by the phrases that most of its documents have, and few of the others."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

_PHRASES, _NAMED, _DOCUMENTS_READ = 8, 3, 300
_SHARED = 0.4  # Of a theme's documents. A phrase in fewer belongs to one story, and not to the theme.


class Digest(NamedTuple):
    """What is kept of a document."""

    id: str
    title: str
    phrases: list[str]
    opening: str


class Namer:
    def __init__(self, documents: Sequence[Digest], key: Callable[[str], str]) -> None:
        self._key = cache(key)
        self._stems = cache(lambda opening: f" {key(opening)} ")
        self._sample = documents[:: len(documents) // _DOCUMENTS_READ + 1]

    def describe(self, members: Sequence[Digest]) -> tuple[str, list[str]]:
        """A name, and the most telling phrases. Where nothing is shared, the name says so."""
        members = members[:_DOCUMENTS_READ]
        spelt = Counter(part for one in members for phrase in one.phrases for part in _parts(phrase))
        spelling = {self._key(phrase): phrase for phrase, _ in spelt.most_common()[::-1]}
        uses = Counter(self._key(phrase) for phrase in spelt.elements())
        shares, merits = {}, {}
        for key, count in uses.most_common(40 * _PHRASES):
            shares[key], usual = (self._share(key, some) for some in (members, self._sample))
            ranked = min(1, count / len(members)) ** 0.5
            merits[key] = shares[key] * ranked * (shares[key] - 0.9 * usual) * len(key.split()) ** 0.5
        best: list[str] = []
        for key in sorted(merits, key=lambda key: (shares[key] < _SHARED, -merits[key])):
            best += [key] if all(set(key.split()).isdisjoint(other.split()) for other in best) else []
        shared = [
            key for key in best[:_NAMED] if shares[key] >= _SHARED and merits[key] >= merits[best[0]] / 3
        ]
        name = ", ".join(spelling[key] for key in shared or best[:_NAMED])
        return name if shared else f"Mixed: {name}", [spelling[key] for key in best[:_PHRASES]]

    def _share(self, key: str, documents: Sequence[Digest]) -> float:
        texts = (self._stems(f"{one.title} {' '.join(one.phrases)} {one.opening}") for one in documents)
        return sum(f" {key} " in text for text in texts) / len(documents)


def _parts(phrase: str) -> list[str]:
    """The phrase and its last word, which documents share more often."""
    return list(dict.fromkeys([phrase, phrase.split()[-1]]))
