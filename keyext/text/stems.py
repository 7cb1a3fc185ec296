"""A word's key: the form that all its cases and inflections share.

The table of frequencies and the features of stored rankers are counted by key, so these rules cannot change.
"""

import re
import unicodedata
from collections.abc import Callable

_PARTS = re.compile(r"[-\u2010\u2011\s]+")
_PLURAL = re.compile(r"(?<=[a-z]{2}[^sui])s$")
_SOFT_ENDING = re.compile(r"(?:(?<=[sxzo])|(?<=[cs]h))e$|(?<=[a-z]{3}s)is$")
_IRREGULAR = {
    **{"children": "child", "feet": "foot", "geese": "goose", "men": "man", "mice": "mouse"},
    **{"teeth": "tooth", "women": "woman", "criteria": "criterion", "phenomena": "phenomenon"},
    **{"indices": "index", "matrices": "matrix", "vertices": "vertex", "corpora": "corpus"},
    **{"leaves": "leaf", "wolves": "wolf", "knives": "knife", "wives": "wife", "shelves": "shelf"},
}


def singular(word: str) -> str:
    """One key for an English noun and its plural. A stemmer would also merge "organ" and "organization"."""
    word = _PLURAL.sub("", _IRREGULAR.get(word, word))
    return word[:-2] + "y" if word.endswith("ie") else _SOFT_ENDING.sub("", word)


def word_key(word: str, stem: Callable[[str], str]) -> str:
    """The word in lower case, with spaces for its hyphens and each part stemmed."""
    plain = unicodedata.normalize("NFKC", word).casefold().replace("’", "'").replace("\u00ad", "")
    return " ".join(stem(part) for part in _PARTS.split(plain) if part) or "-"
