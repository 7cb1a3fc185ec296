"""Terms that a number, an ampersand or a possessive would cut: "type 2 diabetes", "Birch & Alder"."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from keyext.text.words import Range, Words

# A number after one of the first words labels it, and a number before one of the second counts it.
_LABELS = {"type", "stage", "phase", "grade", "class", "level", "tier", "category", "omega", "generation"}
_UNITS = {"time", "second", "minute", "hour", "day", "night", "week", "month", "year", "star", "percent"}
_JOINT = re.compile(r"&|'s|\d{1,4}(?:\.\d{1,2}){0,2}[a-z]?|ii|iii|iv")


@dataclass(frozen=True)
class Name:
    """A stretch of words that holds together. If `whole`, no phrase may take only a part of it."""

    start: int
    end: int
    whole: bool

    def phrases(self, words: Words) -> Iterator[Range]:
        """The name, alone and with the nouns that follow it."""
        yield self.start, self.end
        for length in (1, 2, 3):
            if re.fullmatch("[JNP]*[NP]", words.kinds[self.end : self.end + length].ljust(length)):
                yield self.start, self.end + length


def find_names(words: Words) -> Iterator[Name]:
    joints = [at for at, key in enumerate(words.keys) if at and _JOINT.fullmatch(key)]
    triples = Counter(words.key(at - 1, at + 2) for at in joints)
    pairs = Counter(words.key(at - 1, at + 1) for at in joints)
    for at in joints:
        joint, kinds = words.keys[at], words.kinds[at - 1 : at + 2]
        repeats = triples[words.key(at - 1, at + 2)] > 1
        if joint == "&":
            if _is_capitalised(words, at - 1) and _is_capitalised(words, at + 1) and kinds != "J,J":
                yield _company(words, at)
            elif repeats and re.fullmatch("[NP].[NP]", kinds):
                yield Name(at - 1, at + 2, whole=False)  # fish & chips
        elif joint == "'s":
            if repeats and kinds == "NSN":
                yield Name(at - 1, at + 2, whole=True)  # children's menu
        elif words.key(at + 1, at + 2) not in _UNITS and kinds[1] != "N":
            before = words.spelling(at - 1, at)
            is_name = kinds[0] == "P" or (kinds[0] == "N" and not before[1:].islower())
            if before.lower() in _LABELS or (is_name and re.fullmatch(r"[1-9]\d?\.[\d.]+", joint)):
                yield Name(at - 1, at + 1, whole=True)  # type 2, USB 3.0. The grammar has "Apollo 11".
            elif kinds.startswith("NC") and pairs[words.key(at - 1, at + 1)] > 1:
                yield Name(at - 1, at + 1, whole=False)  # chromosome 21


def _company(words: Words, ampersand: int) -> Name:
    """The ampersand with up to three proper nouns on each side, as in "Bath & Body Works"."""
    start, end = ampersand - 1, ampersand + 2
    while (
        start
        and ampersand - start < 3
        and words.kinds[start - 1] == "P"
        and _is_capitalised(words, start - 1)
    ):
        start -= 1
    while end - ampersand < 4 and words.kinds[end : end + 1] == "P" and _is_capitalised(words, end):
        end += 1
    return Name(start, end, whole=True)


def _is_capitalised(words: Words, index: int) -> bool:
    return index < len(words.keys) and words.cased[words.offsets.item(index, 0)].isupper()
