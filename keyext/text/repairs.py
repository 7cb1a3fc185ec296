"""Repairs of what exports and page layouts do to words: escapes, entities, split words and apostrophes.

Each repair is a regular expression's substitution that remembers where its changes stand.
"""

import html
import re
from collections.abc import Callable
from functools import partial
from html.entities import html5

from hsent_core.edits import Edits, substitute

IsWord = Callable[[str], bool]

_ENTITY = re.compile(r"&(?:amp;){0,3}(?:(?:#|&#35;)(\d{1,7}|[xX][\da-fA-F]{1,6})|([a-zA-Z\d]{2,30}));")
_ESCAPE = re.compile(r"""\\(?:\\?[nrt]|u[\da-fA-F]{4}|['"/])""")
_NO_ESCAPE = re.compile(r"\\[a-mo-qsv-zA-Z]|\b[A-Z]:\\[a-z]{2}\S*\\")  # TeX, or a path on Windows.
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_MARK = "[ \u00a0]?['’‘´`ʼ′][ \u00a0]?"
_APOSTROPHE = re.compile(
    rf"""(?P<negation>(?<=[adeiostADEIOST][nN])(?:{_MARK}|[ ])(?=[tT]\b(?!['’-]|\.\w)))  # didn 't, didn t
    | (?<=[^\W\d_]){_MARK}(?=(?:s|d|m|re|ve|ll)\b(?![.-]\w|['’`]))  # children 's, but not the 's' key
    # l 'eau, O 'Brien
    | (?:(?<=(?<!\S)[cdjlmnostLO])|(?<=qu))(?:[ ]['’][ ]?|['’][ ](?=[aeiouhàâéèêîô]))(?=[^\W\d_]{{2}})
    """,
    re.VERBOSE,
)
_NEGATED = re.compile(
    r"(?i)\b(?:do|does|did|is|are|was|were|ha(?:s|ve|d)|(?:c|w|sh)ould|wo|ca|ai|must|need)n$"
)
_SPLIT = re.compile(r"(?<=\w)[-\u00ad\u2010](?:[ \t]*(?:\r\n|[\n\r])[ \t]*|[ ])(?=(\w{1,40}))")
_LAST_WORD = re.compile(r"(-?)(\w+)$")
_CONJUNCTIONS = {"and", "or", "to", "nor", "but", "und", "oder", "bis", "en", "of", "et", "ou", "y", "e", "o"}


def repair(text: str, is_word: IsWord) -> tuple[str, list[Edits]]:
    """The text as its author wrote it, and each repair's edits in the order made."""
    unescape = partial(_unescape, cautious=bool("\\" in text and _NO_ESCAPE.search(text)))
    text, escapes = substitute(_ESCAPE, unescape, text)
    text, entities = substitute(_ENTITY, _decode, text)
    text, apostrophes = substitute(_APOSTROPHE, _tighten, text)
    seen = set(re.findall(r"\w+(?:-\w+)*", text.lower())) if _SPLIT.search(text) else set()
    text, hyphens = substitute(_SPLIT, partial(_rejoin, seen=seen, is_word=is_word), text)
    return text, [edits for edits in (escapes, entities, apostrophes, hyphens) if edits.stretches[1:]]


def _unescape(match: re.Match[str], cautious: bool) -> str:
    """Where backslashes have another use, `\\new` and `\\theta` hold no escapes."""
    escape = match[0].lstrip("\\")
    if escape[0] == "u":
        return chr(int(escape[1:], 16))
    if cautious and match.string[match.end() : match.end() + 1].islower():
        return match[0]
    return _ESCAPED.get(escape, escape)


def _decode(match: re.Match[str]) -> str:
    number, name = match.groups()
    return html.unescape(f"&#{number};") if number else html5.get(f"{name};", f"&{name};")


def _tighten(match: re.Match[str]) -> str:
    if match["negation"] and not _NEGATED.search(match.string[max(0, match.start() - 9) : match.start()]):
        return match[0]
    return "’" if "’" in match[0] else "'"


def _rejoin(match: re.Match[str], seen: set[str], is_word: IsWord) -> str:
    """Nothing for a hyphen that only splits a word, and a hyphen for one that belongs to it.

    The text's own spelling elsewhere decides; then whether the whole or both parts are words.
    """
    before = _LAST_WORD.search(match.string[max(0, match.start() - 40) : match.start()])
    assert before
    left, right = before[2].lower(), match[1].lower()
    if match[0][0] == "\u00ad" or (left + right in seen and right not in _CONJUNCTIONS):
        return ""
    if f"{left}-{right}" in seen:
        return "-"
    is_one_word = (match[1].islower() or before[2].isupper()) and is_word(left + right)
    are_two_words = is_word(left) and is_word(right)
    if not match[0][1:].strip(" "):  # Without a line end, "good- but dear" is a dash.
        return "" if is_one_word and not are_two_words else match[0]
    if is_one_word:
        return ""
    if right in _CONJUNCTIONS and not before[1]:  # pre- and post-war
        return match[0]
    is_compound = are_two_words or before[1] or not (left + right).isalpha() or not match[1].islower()
    return "-" if is_compound else ""
