"""Terms and clauses as stems, to match them by, and as vectors, to compare them by."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
import Stemmer

from hsent_core import DEFAULT_ENCODER
from hsent_core.encoder import Encoder, Vectors, unit
from keyext.text.languages import MULTILINGUAL_ENCODER

Stems = tuple[str, ...]

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_CHARACTERS_READ = 200


def words(text: str) -> list[str]:
    """In lower case, without digits. A hyphen parts words as a space does."""
    return _WORD.findall(text.lower())


class Wording:
    """Knows one language. The plain encoder compares subjects better than the tagger's, which heeds tone."""

    def __init__(self, lang: str = "en", device: str = "auto") -> None:
        self.lang, self._device = lang, device
        self.stem = lru_cache(2**17)(Stemmer.Stemmer(lang).stemWord)

    def stems(self, text: str) -> Stems:
        return tuple(map(self.stem, words(text)))

    def parts(self, term: Stems) -> list[Stems]:
        """The ways to look a term up, the most telling first: whole, by pairs, then by words from
        its head."""
        places = range(len(term)) if self.lang in ("es", "fr", "pt") else range(len(term) - 1, -1, -1)
        return [
            term,
            *(term[at : at + 2] for at in places if at + 1 < len(term)),
            *(term[at : at + 1] for at in places),
        ]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """(texts, d), each of length 1. Repeats are encoded once."""
        distinct, rows = np.unique(
            np.array([text[:_CHARACTERS_READ].lower() for text in texts], object), return_inverse=True
        )
        return unit(self._encoder.embed(distinct.tolist()))[rows]

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(DEFAULT_ENCODER if self.lang == "en" else MULTILINGUAL_ENCODER, device=self._device)
