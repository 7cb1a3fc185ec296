"""What an indexer would do to a text's terms: keep names whole, and pass over its genre's furniture."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from keyext.text.names import find_names
from keyext.text.readable import is_date
from keyext.text.words import Range, Words

_SIGNED = re.compile(r"[+#]\d{1,2}|\.[A-Z]{2,}|\d{1,3}/\d{1,3}|[A-Z][+#]{1,2}|\d{1,3}[A-Z]{1,2}")
_COUNTED = re.compile(r"%|percent|per|time|second|minute|hour|day|week|month|year|.*illion")
# Cleaning has left a gap in place of a Markdown link's target.
_LINK_LABEL = re.compile(r"\[[^\[\]\n]{1,100}?(?=  |\n|\Z|\]\[|\]:)|(?<=\]\[)[^\[\]\n]{1,100}")
_CODE = re.compile(r"\.\. |>>> |\$ |import \w|from [\w.]+ import ")
_SENTENCES = 5
# Who spoke and where, how a work is laid out, and the formulas of contracts.
_FURNITURE = re.compile(
    r"\b(?:spokes\w+|statement|reporter|correspondent|interview|comment|(?:press|news) (?:release|conference)"
    r"|official|anonymity|editing|reporting|reuter|associated press|\Aap|\Aafp"
    r"|\A(?:introduction|overview|usage|installation|getting started|quick ?start|contributing|contribution"
    r"|acknowledge?ment|changelog|readme|pull request|detail|note|content|appendix|section|paragraph|case"
    r"|term|condition|purpose|event|respect|accordance|extent|subject matter|person|people|company))\Z"
)


def with_signed_names(words: Words) -> Words:
    """Tags as a name what repeats and has a sign or a number for its body: "+1", "C++", ".NET", "9/11"."""
    places = [
        at
        for at, key in enumerate(words.keys)
        if not key.isalpha() and words.kinds[at] not in "NP" and _SIGNED.fullmatch(words.spelling(at, at + 1))
    ]
    # A number after "the", or a letter with a sign, is a thing. Any other may be a score or a date.
    as_things = Counter(
        words.keys[at] for at in places if words.kinds[at - 1] == "T" or re.search("[a-z]", words.keys[at])
    )
    kinds = list(words.kinds)
    for at in places:
        if as_things[words.keys[at]] > 1:
            kinds[at] = "P"
    return replace(words, kinds="".join(kinds))


def indexed(words: Words, ranges: Iterable[Range], lang: str) -> Iterator[Range]:
    """`ranges` and the names with numbers, less their stumps, the furniture, and what is never in prose."""
    names = list(_numbered_names(words, lang))
    cuts = {at for start, end in names for at in range(start + 1, end)}
    found = [(start, end) for start, end in {*ranges, *names} if start not in cuts and end not in cuts]
    keys = [words.key(*place) for place in found]
    labels = {
        at
        for label in _LINK_LABEL.finditer(words.text)
        for at in range(*words.offsets[:, 0].searchsorted(label.span()))
    }
    labels |= _outside_prose(words)
    runs = re.finditer("(?=[JNP][JNP][NP])" if lang != "de" else "(?=PPP)", words.kinds)
    capitals = [words.cased[start].isupper() for start in words.offsets[:, 0].tolist()]
    in_names = {run.start() + 2 for run in runs if all(capitals[run.start() : run.start() + 3])}
    # Such an occurrence counts only if its phrase has others: "GNU General Public" has none.
    doubtful = [start in labels or (end - start > 1 and end in in_names) for start, end in found]
    counts = Counter(key for key, is_doubtful in zip(keys, doubtful, strict=True) if not is_doubtful)
    titled = {key for key, (start, _) in zip(keys, found, strict=True) if start < words.highlight}
    kept = {key for key in counts if lang != "en" or not _is_furniture(key, counts[key], key in titled)}
    return (place for key, place in zip(keys, found, strict=True) if key in kept)


def _outside_prose(words: Words) -> set[int]:
    """In a text of sentences, the words of headings, rows of badges and lines of code, but for the title."""
    found: set[int] = set()
    for line in re.finditer("[^/]+", words.kinds) if words.kinds.count(".") >= _SENTENCES else ():
        is_code = _CODE.match(words.text, words.offsets.item(line.start(), 0))
        if line.start() and (is_code or not re.search("[TIO&]", line[0])) and not line[0].endswith("."):
            found.update(range(*line.span()))
    return found


def _is_furniture(key: str, count: int, is_titled: bool) -> bool:
    """What repeats is spared if it is in the title, or is a longer phrase such as "financial statement"."""
    match = _FURNITURE.search(key)
    if not match or (is_titled and count > 1):
        return False
    return not match.start() or count < 3 or match[0].startswith("spokes")


def _numbered_names(words: Words, lang: str) -> Iterator[Range]:
    """A name with its version, as "Windows 11", and a label with its noun, as "type 2 diabetes"."""
    for name in find_names(words):
        if name.whole and words.kinds[name.end - 1 : name.end + 1] == "CN":
            yield name.start, name.end + 1
    pairs = [pair.span() for pair in re.finditer("[NP]C(?!C)" if lang != "de" else "PC(?!C)", words.kinds)]
    names = {words.key(*pair) for pair in pairs if _is_numbered_name(words, *pair, lang)}
    yield from (pair for pair in pairs if words.key(*pair) in names)


def _is_numbered_name(words: Words, start: int, end: int, lang: str) -> bool:
    word, opens = words.spelling(start, start + 1), not start or words.kinds[start - 1] in "./"
    is_name = not word.islower() and (words.kinds[start] == "P" or not opens) and not is_date(word, lang)
    counts = words.kinds[end : end + 1] == "N" or _COUNTED.fullmatch(words.key(end, end + 1))
    return is_name and len(words.keys[start + 1]) < 4 and not counts
