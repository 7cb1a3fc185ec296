"""Truecasing. The tagger would take every word of a headline or a shouted sentence for a proper noun."""

import re
from collections import Counter

from keyext.text.cleaning import PIECE, CleanText

_SHOUTING = re.compile(r"\b(?:[A-ZÀ-Þ'’-]{1,30}[ ,.;:\"()]{1,3}){3,}[A-ZÀ-Þ'’-]{1,30}\b")
_STRESSED = re.compile(r"(?<![\w-])[A-Z]{5,30}(?![\w-])")
_WORD = re.compile(r"[\w\u0300-\u036f]+")  # With accents that stand apart.


def recase(source: CleanText, *, headlines: bool = True) -> str:
    """The same text, with a Capitalised Title and SHOUTED SENTENCES in the case that it uses elsewhere."""
    text = source.text
    stretches = [m.span() for m in _SHOUTING.finditer(text) if re.search(r"\w{6}", m[0])]
    title = text.partition("\n")[0]
    if headlines and source.has_title and not re.search(r"\b[a-z]{5}", title):
        stretches = [(0, len(title)), *(span for span in stretches if span[0] > len(title))]
    if not stretches:
        return _without_stress(text)

    parts, done = [], 0
    for start, end in stretches:
        parts += [text[done:start], text[start:end]]
        done = end
    parts.append(text[done:])
    known = set(re.findall(r"(?<=[\w,(]) ?\b([\w\u0300-\u036f]+)", "\n".join(parts[::2])[: 5 * PIECE]))
    parts[1::2] = [_in_usual_case(part, known) for part in parts[1::2]]
    return _without_stress("".join(parts))


def _without_stress(text: str) -> str:
    """A word in CAPITALS is no acronym if the text has it as often in small letters."""
    if not _STRESSED.search(text):
        return text
    counts = Counter(match[0] for match in _WORD.finditer(text))
    return _STRESSED.sub(lambda m: m[0].lower() if counts[m[0].lower()] >= counts[m[0]] else m[0], text)


def _in_usual_case(stretch: str, known: set[str]) -> str:
    shouted = stretch.isupper()

    def usual(match: re.Match[str]) -> str:
        word = match[0]
        seen = next((form for form in (word.lower(), word, word.title()) if form in known), None)
        recased = seen or (word.lower() if shouted or word.istitle() else word)
        return recased if len(recased) == len(word) else word  # "İ".lower() is two characters.

    return _WORD.sub(usual, stretch)
