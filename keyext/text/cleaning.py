"""A document's text without markup, URLs and citations, with a map back to the original offsets.

In clean text, one space joins words that a phrase may span, even across a wrapped line. Two spaces
stand where debris was removed and a line feed ends a heading or paragraph; no phrase spans those.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from hsent_core.edits import Edits, substitute
from keyext.documents import Document, Span
from keyext.text.repairs import IsWord, repair

PIECE = 10_000  # Characters handled at once: the memory of spaCy and of tokenizers grows with the text.

_AUTHOR = r"[A-Z][\w'’-]{1,30}"
_YEAR = r"(?:19|20)\d\d[a-z]?"
_MARKUP = [
    # HTML
    r"<!--(?s:(?:(?!<!--).){0,5000}?)-->",
    r"<(?P<hidden>script|style)\b[^<>]{0,500}>[^<]{0,20000}</(?P=hidden)>",
    r"</?[a-zA-Z][a-zA-Z0-9]{0,15}(?::\w{1,20})?(?:\s[\w:-]{1,40}=[^<>]{0,2000})?\s{0,3}/?>",
    # BBCode: any tag that is closed, and the usual ones in any case
    r"(?i:\[(?P<verbatim>code|img)\][^\[]{0,20000}\[/(?P=verbatim)\])",
    r"\[(?P<tag>[a-zA-Z]\w{0,19})(?:[= ][^\[\]\n]{0,500})?\](?=(?s:.{0,2000}?)\[/(?P=tag)\])|\[/\w{1,20}\]",
    r"(?i:\[(?:[*bius]|[bh]r|h\d|o?list|spoiler|(?:quote|url|color|size)(?:=[^\[\]\n]{0,500})?)\])",
    # A wiki's templates and link targets; a forum's struck and hidden text, and its names of emoji
    r"\{\{[^{}]{0,2000}\}\}|\[\[[A-Z]{2,20}:\w{1,60}|\[\[[^\[\]|\n]{0,200}\|",
    r"~~|>!|!<|(?<![\w:]):[a-z][a-z_]{1,30}:(?!\w)",
    # TeX's references and commands, and the Penn Treebank's brackets
    r"\\(?:cite\w?|ref|eqref|label|begin|end)\{[^{}]{0,500}\}|(?<![\w:])\\[a-zA-Z]{2,30}\{?",
    r"-(?i:[lr][rsc]b)-",
]
_DEBRIS = re.compile(
    "|".join(
        [
            r"\A---\r?\n(?s:\w{1,40}:.{0,5000}?)\n---",  # Markdown's front matter
            r"```(?s:[^`]{0,20000})```",
            r"(?<=  )>>> [^\r\n]{0,200}",  # An indented line of a Python session
            *_MARKUP,
            r"\]\([^\s()]{0,2000}(?: \"[^\"\n]{0,200}\")?\)",  # The target of a Markdown link
            r"\b(?:https?://|ftp://|www\.|doi:|arXiv:)[^\s<>\"]*",
            r"(?<!\S)\S{80,}",  # No word is this long, and spaCy's tokenizer is quadratic in them.
            r"\[\^?\d[\d,;\s–-]{0,60}\]",
            rf"\((?:e\.g\.,? |see |cf\. )?{_AUTHOR}[^()]{{0,200}}?[,.] {_YEAR}(?:, pp?\. [\d–-]+)?\)",
            rf"\b{_AUTHOR}\set\.?\sal\b\.?(?:,?\s\(?{_YEAR}\)?)?",
            r"\b(?:Fig(?:ure|s?\.)|Table|Eq(?:uation|\.)|[Vv]ol\.|pp?\.)\s?\d[\d.]{0,8}(?<=\d)",
            r"\b(?:Section|Chapter)\s?\d(?:\.\d\d?){0,4}(?!\d)",  # But Section 230 and Chapter 11 are names.
            r"[*`|]+|(?<!\w)[_#]+|_+(?!\w)|[=~-]{3,}",
            r"\x1b\[[\d;]{0,20}[A-Za-z]",  # A terminal's colours
            r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u200b\u200e\u200f\u202a-\u202e\ud800-\udfff\ufeff\ufffd]",
        ]
    )
)
_GAP = re.compile(r"[\s\0]{2,}|[^\S ]|\0|\A ")
_LINE_END = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_FIRST_LINES = re.compile(r"[\s\0]*([^\r\n]{1,200})(?:\r\n|\n|\r)(?=[\s\0]*[^\s\0])([^\r\n]*)")


@dataclass(frozen=True)
class CleanText:
    text: str
    has_title: bool = False
    """Whether the first line is a title, given or found."""
    _title_length: int = 0
    _edits: dict[str, list[Edits]] = field(default_factory=dict)
    """What was changed in the `title`, in the `text`, and then in `both` together."""

    def span(self, start: int, end: int) -> Span:
        """Where `text[start:end]` stands in the document."""
        start, end = self._undo("both", start, end)
        if start < self._title_length:
            return Span("title", *self._undo("title", start, end))
        return Span("text", *self._undo("text", start - self._title_length, end - self._title_length))

    def _undo(self, part: str, start: int, end: int) -> tuple[int, int]:
        for edits in reversed(self._edits.get(part, ())):
            start, end = edits.original(start, end)
        return start, end


def clean(document: Document, is_word: IsWord = lambda word: False) -> CleanText:
    """Join title and text, repair their words, blank out URLs, citations and markup, and even out spaces.

    `is_word` looks a lower-case word up, to tell "treat-/ment" at a line's end from "well-/known".
    """
    title, title_repairs = repair(document.title or "", is_word)
    body, body_repairs = repair(document.text, is_word)
    title, body = _blank_debris(title), _blank_debris(body)
    has_title = any(map(str.isalnum, title))
    title = re.sub(r"\s", " ", title) + "\n\n"
    title_line_end = None if has_title else _title_line_end(body)
    forced = -1 if title_line_end is None else len(title) + title_line_end

    def fill(gap: re.Match[str]) -> str:
        start, end = gap.span()
        if start == 0 or end == len(gap.string):
            return ""
        return "\n" if start <= forced < end else _filler(gap.string, start, end)

    text, gaps = substitute(_GAP, fill, title + body)
    edits = {"title": title_repairs, "text": body_repairs, "both": [gaps]}
    return CleanText(text.rstrip(), has_title or forced >= 0, len(title), edits)


def unwrap(text: str) -> str:
    """The same text, of the same length, with spaces where a line ended only because it was full."""

    def join(gap: re.Match[str]) -> str:
        inside = gap.start() > 0 and gap.end() < len(text)
        return " " * len(gap[0]) if inside and _filler(text, *gap.span()) == " " else gap[0]

    return _GAP.sub(join, text)


def pieces(text: str) -> Iterator[tuple[int, str]]:
    """The offset and text of parts of at most `PIECE` characters, cut after a paragraph if possible."""
    start = 0
    while len(text) - start > PIECE:
        low, high = start + PIECE // 2, start + PIECE
        ends = (text.rfind(mark, low, high) + len(mark) for mark in ("\n", ". ", "  ", " "))
        end = next((end for end in ends if end > low), high)
        yield start, text[start:end]
        start = end
    yield start, text[start:]


def _blank_debris(text: str) -> str:
    return _DEBRIS.sub(lambda match: "\0" * len(match[0]), text)


def _title_line_end(text: str) -> int | None:
    """Where the first line ends, if it looks like a title and not like the start of a wrapped sentence."""
    if not (match := _FIRST_LINES.match(text)):
        return None
    first, second = match[1].strip(" \t\0"), match[2].strip(" \t\0")
    if first.endswith((".", ",", ";")):
        return None
    capitalised = all(not word.islower() for word in first.split() if len(word) > 4)
    stands_apart = not second[:1].islower() and (capitalised or len(first) < 0.8 * len(second))
    return match.end(1) if not second or stands_apart else None


def _filler(source: str, start: int, end: int) -> str:
    gap = source[start:end]
    line_ends = len(_LINE_END.findall(gap))
    if line_ends > 1 or (line_ends and not _is_wrapped(source, start, end)):
        return "\n"
    return "  " if "\0" in gap or ("\t" in gap and not line_ends) else " "


def _is_wrapped(source: str, start: int, end: int) -> bool:
    """Whether a line ended because it was full, unlike a heading or an item of a list."""
    width = len(_LINE_END.split(source[max(0, start - 140) : start])[-1])
    return width >= 25 if source[end].islower() else 45 <= width < 140
