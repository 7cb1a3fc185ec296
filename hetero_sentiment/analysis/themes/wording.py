"""Terms and clauses as words and stems, to match them by."""

import re
from functools import cache, lru_cache

import Stemmer

from hetero_sentiment.opinions import LANGUAGES

Stems = tuple[str, ...]

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_TOKEN = re.compile(r"[^\W_]+")

_stemmer = cache(Stemmer.Stemmer)


def words(text: str) -> list[str]:
    """As written, without digits. A hyphen parts words as a space does."""
    return _WORD.findall(text)


@lru_cache(2**16)
def stems(text: str, language: str) -> Stems:
    return tuple(_stemmer(language if language in LANGUAGES else "en").stemWords(words(text.lower())))


def verbatim(text: str) -> str:
    """The same for two spellings of a sentence that differ only in case, spaces and punctuation."""
    return " ".join(_TOKEN.findall(text.casefold())) or text.strip()
