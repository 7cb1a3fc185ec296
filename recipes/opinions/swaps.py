"""Synthetic variants of labelled texts, in which the terms are other nouns.

The labelled sets cover few kinds of product. A tagger that has also read "a sturdy <anything>" tells a term
by its context, and so finds those of a kind that it has not met.
"""

import random
import re
from collections import Counter
from collections.abc import Iterable

_AFTER_DETERMINER = re.compile(r"\b(?:this|these|the) ([a-z]{3,}) (?:is|was|are|were|has|had)\b")
_SWAPPED = 0.6  # Of a text's one-word terms.


class Swapper:
    """Draws its nouns from `texts`: the words that stand where "strap" does in "the strap is"."""

    def __init__(self, texts: Iterable[str]) -> None:
        counts = Counter(noun for text in texts for noun in _AFTER_DETERMINER.findall(text.lower()))
        self._nouns = sorted(noun for noun, count in counts.items() if count > 1)
        self._weights = [counts[noun] ** 0.5 for noun in self._nouns]
        self._rng = random.Random(0)

    def swap(self, text: str, aspects: list[dict]) -> tuple[str, list[dict]]:
        """The new text, and its aspects. A swapped word is swapped wherever it stands in the text."""
        words = sorted({term for a in aspects if (term := text[a["start"] : a["end"]].lower()).isalpha()})
        drawn = self._rng.choices(self._nouns, self._weights, k=len(words))
        nouns = {word: noun for word, noun in zip(words, drawn, strict=True) if self._rng.random() < _SWAPPED}
        growth: list[tuple[int, int]] = []

        def replace(word: re.Match[str]) -> str:
            noun = nouns.get(word[0].lower(), word[0])
            growth.append((word.end(), len(noun) - len(word[0])))
            return noun

        def moved(place: int) -> int:
            return place + sum(characters for end, characters in growth if end <= place)

        swapped = re.sub(r"\w+", replace, text)
        return swapped, [{**a, "start": moved(a["start"]), "end": moved(a["end"])} for a in aspects]
