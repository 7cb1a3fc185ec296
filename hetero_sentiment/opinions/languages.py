"""The languages that a shipped tagger reads, and which one some texts are in."""

import logging
from collections.abc import Iterable

from hsent_core.errors import UsageError

LANGUAGES = ("en", "de", "es", "fr", "nl", "pt")

_CHARACTERS_OF_A_TEXT, _ENOUGH_CHARACTERS = 300, 150

log = logging.getLogger(__name__)


def shipped_name(lang: str) -> str:
    if lang not in LANGUAGES:
        raise UsageError(f'There is no tagger for the language "{lang}". Choose {", ".join(LANGUAGES)}.')
    return "english" if lang == "en" else "multilingual"


def warn_of_language(texts: Iterable[str], lang: str) -> None:
    if lang == "en" and (found := main_language(texts)) != "en":
        remedy = f"Pass --lang {found}" if found in LANGUAGES else "No tagger was trained on it"
        log.warning('These texts seem to be in the language "%s", not in English. %s.', found, remedy)


def main_language(texts: Iterable[str]) -> str:
    """A code such as `de`, not always one of `LANGUAGES`. Where there is too little to tell, `en`."""
    import pycld2

    sample = " ".join(text[:_CHARACTERS_OF_A_TEXT] for text in texts)
    letters = "".join(sign if sign.isalpha() else " " for sign in sample)  # It refuses control characters.
    reliable, size, found = pycld2.detect(letters, isPlainText=True)
    return found[0][1] if reliable and size >= _ENOUGH_CHARACTERS and found[0][1] != "un" else "en"
