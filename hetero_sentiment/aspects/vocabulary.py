"""The aspects of a model, and finding them in a text with no tagger."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

# U+0092 is the apostrophe of Windows-1252 text that was once read as Latin-1.
_TOKEN = re.compile(r"\d+(?:[.,]\d+)+|\w+(?:['’\x92]t\b)?|--+|(?<!\w)-|-(?!\w)|[^\w\s-]|\n")
_APOSTROPHES = str.maketrans("’\x92İ", "''I")  # İ is the one letter that grows in lower case.


def tokens(text: str) -> list[str]:
    """Words in lower case, punctuation marks and line ends. A hyphen parts words as a space does."""
    return _TOKEN.findall(text.translate(_APOSTROPHES).lower())


def token_spans(text: str) -> list[tuple[int, int]]:
    """Where each of `tokens(text)` is."""
    return [match.span() for match in _TOKEN.finditer(text.translate(_APOSTROPHES).lower())]


class Mention(NamedTuple):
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

    def find(self, words: Sequence[str]) -> Iterator[Mention]:
        """The mentions in a text's tokens, in order. A pair of words wins over either one."""
        numbers, free = self._numbers, 0
        for start, (word, following) in enumerate(zip(words, [*words[1:], ""], strict=False)):
            if start < free:
                continue
            if (pair := f"{word} {following}") in numbers:
                free = start + 2
                yield Mention(numbers[pair], start, free)
            elif word in numbers:
                yield Mention(numbers[word], start, start + 1)

    def matrix(self, texts: Sequence[str]) -> sparse.csr_array:
        """(texts, aspects): 1 where a text mentions an aspect."""
        found = [sorted({mention.aspect for mention in self.find(tokens(text))}) for text in texts]
        columns = np.fromiter(chain.from_iterable(found), np.int32)
        starts = np.cumsum([0, *map(len, found)])
        return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(texts), len(self)))
