"""The aspects of a model, and finding their names in a text, which is far quicker than tagging it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

_TOKEN = re.compile(r"\d+(?:[.,]\d+)+|\w+(?:'t\b)?|--+|(?<!\w)-|-(?!\w)|[^\w\s-]|\n")


def tokens(text: str) -> list[str]:
    """Words in lower case, punctuation marks and line ends. A hyphen parts words as a space does."""
    # U+0092 is the apostrophe of Windows-1252 read as Latin-1. İ is the one letter that lower() lengthens.
    return _TOKEN.findall(text.replace("’", "'").replace("\x92", "'").replace("İ", "I").lower())


class Naming(NamedTuple):
    """A place where a text names an aspect."""

    aspect: int
    start: int  # In tokens.
    end: int


@dataclass(frozen=True)
class Vocabulary:
    variants: dict[str, list[str]]
    """Each aspect's name, and its spellings: one token, or two with a space between."""

    def __len__(self) -> int:
        return len(self.variants)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {variant: number for number, group in enumerate(self.variants.values()) for variant in group}

    @cached_property
    def _first_words(self) -> set[str]:
        return {variant.split()[0] for variant in self._numbers}

    def find(self, words: Sequence[str]) -> Iterator[Naming]:
        """Where a text's tokens name aspects, in order. A pair of words wins over either one."""
        numbers, first_words, free = self._numbers, self._first_words, 0
        for start in [at for at, word in enumerate(words) if word in first_words]:
            for end in (min(start + 2, len(words)), start + 1):
                if start >= free and (variant := " ".join(words[start:end])) in numbers:
                    free = end
                    yield Naming(numbers[variant], start, end)

    def matrix(self, texts: Iterable[str]) -> sparse.csr_array:
        """(texts, aspects): 1 where a text names an aspect."""
        found = [sorted({mention.aspect for mention in self.find(tokens(text))}) for text in texts]
        columns = np.fromiter(chain.from_iterable(found), np.int32)
        starts = np.cumsum([0, *map(len, found)])
        return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(found), len(self)))
