"""Emoji as their words, and a text without what is left of its HTML."""

import html
import re
from functools import cache

from hsent_core.edits import Edits, substitute

_BREAK = r"</?(?:br|p|div|li|ul|ol|h\d|tr|td|hr|blockquote)\b[^<>]{0,300}>"
_TAG = r"</?(?:a|b|i|u|em|strong|span|font|img|input|sup|sub|video)\b(?:\s[^<>]{0,2000})?/?>"
_HTML = re.compile(rf"(?P<break>{_BREAK})|{_TAG}|(?P<entity>&(?:amp;)?#?\w{{2,8}};)", re.IGNORECASE)
_PICTURES = re.compile(
    "[\u203c-\u2b55\U0001f000-\U0001faff][\u200d\u203c-\u2b55\ufe0f\U0001f000-\U0001faff]*"
)
_VARIANTS = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]")  # Skin tones say nothing of an opinion.


def readable(text: str) -> tuple[str, list[Edits]]:
    """The text as the encoder should read it, and the edits in the order made."""
    text, tags = substitute(_HTML, _plain, text)
    text, pictures = substitute(_PICTURES, lambda run: _in_words(run[0][:40]), text)
    return text, [edits for edits in (tags, pictures) if edits.stretches[1:]]


def without_html(text: str) -> str:
    return _HTML.sub(_plain, text)


def _plain(found: re.Match[str]) -> str:
    return html.unescape(html.unescape(found[0])) if found["entity"] else "\n\n" if found["break"] else ""


def _in_words(run: str) -> str:
    names = _names()
    words = dict.fromkeys(names[sign] for sign in _VARIANTS.sub("", run) if sign in names)
    return f" {' '.join(list(words)[:3])} " if words else run


@cache
def _names() -> dict[str, str]:
    from emoji import EMOJI_DATA

    single = {sign: data["en"] for sign, data in EMOJI_DATA.items() if len(sign) == 1}
    return {sign: " ".join(re.findall(r"[^\W_]+", name)) for sign, name in single.items()}
