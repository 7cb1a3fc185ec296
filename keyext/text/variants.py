"""Deciding, within one document, which spellings are one term and which are two."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from keyext.text.repairs import IsWord
from keyext.text.words import Words

# Rules that give British and American keys one form, which need not be a word.
_REGIONAL = [
    (re.compile(pattern), form)
    for pattern, form in {
        r"(?<=[a-z]{3}[iy])z(?=$|e|ing|ation|able)": "s",
        r"(?<=[a-z]{2})our(?=$|[aefihl]|s$)": "or",
        r"(?<=[a-z]{2}[bt])re$": "er",
        r"(?<=[a-z]{3})ogue$": "og",
        r"(?<=[a-z]{3}[aeo])ll(?=ed|ing|er|or)": "l",
        r"(?<=[a-z]{3})ence$": "ens",
        r"[ao]e(?=[a-z]{3})": "e",
        r"(?<=gram)me$": "",
        r"(?<=dg)e(?=ment)": "",
        r"^grey": "gray",
        r"^tyre$": "tire",
        r"^aluminium$": "aluminum",
        r"sulph": "sulf",
    }.items()
]
_CAPITALS = re.compile(r"[A-Z]{2,8}s?")
_NOMINAL = "NPJGD"


def merge_spellings(words: Words, lang: str) -> Words:
    """Give one key to "e-mail" and "email", "health care" and "healthcare", "colour" and "color"."""
    nominal = dict.fromkeys(
        key for key, kind in zip(words.keys, words.kinds, strict=True) if kind in _NOMINAL
    )
    groups = defaultdict(list)
    for key in nominal:
        groups[_plain(key, lang)].append(key)
    shared = {key: max(keys, key=_count_parts) for keys in groups.values() if len(keys) > 1 for key in keys}
    for pair in re.finditer("(?=[NPJ][NP])", words.kinds):
        first, second = (shared.get(key, key) for key in words.keys[pair.start() : pair.start() + 2])
        for key in groups.get(_plain(first, lang) + _plain(second, lang), ()):
            shared[key] = f"{first} {second}"
    return replace(words, keys=[shared.get(key, key) for key in words.keys]) if shared else words


def separate_acronyms(words: Words, is_word: IsWord) -> Words:
    """Give "AIDS" a key of its own, in capitals, if the text also has the ordinary word "aids".

    Capitals used once are taken for emphasis, unless they stand in brackets or were tagged as a name.
    """
    capitals = defaultdict(list)
    for match in _CAPITALS.finditer(words.text):
        index = int(words.offsets[:, 0].searchsorted(match.start()))
        is_whole = index < len(words.keys) and words.characters(index, index + 1) == match.span()
        if is_whole and words.kinds[index] in _NOMINAL and not _is_shouted(words, index):
            capitals[words.keys[index]].append(index)
    places = [index for index, key in enumerate(words.keys) if key in capitals]
    plain = {words.keys[i] for i in places if (word := words.spelling(i, i + 1)).islower() and is_word(word)}
    keys = list(words.keys) if plain else words.keys
    for key in plain:
        kinds = "".join(words.kinds[index] for index in capitals[key])
        if "P" in kinds or ("N" in kinds and len(kinds) > 1) or words.keys[capitals[key][0] - 1] == "(":
            for index in capitals[key]:
                keys[index] = key.upper()
    return replace(words, keys=keys)


def _is_shouted(words: Words, index: int) -> bool:
    """Whether the word's capitals were undone as part of a headline or a shouted sentence."""
    start, end = words.characters(index, index + 1)
    return words.cased[start:end].islower() and not re.search(
        "[a-z]", words.text[max(0, start - 3) : end + 3]
    )


def _count_parts(key: str) -> int:
    return key.count(" ")


@lru_cache(2**17)
def _plain(key: str, lang: str) -> str:
    """A key without spaces between its letters; in English, also without accents or regional spelling."""
    parts = key.split(" ")
    if lang == "en":
        parts = [re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", part)) for part in parts]
        for pattern, form in _REGIONAL:
            parts = [pattern.sub(form, part) for part in parts]
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(parts))
