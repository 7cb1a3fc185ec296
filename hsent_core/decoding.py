"""Bytes as text."""

import math
import re
import sys
from contextlib import nullcontext
from pathlib import Path

from hsent_core.errors import DataError, UsageError

MAX_TEXT_BYTES = 256 * 2**20

# Damaged UTF-8, and the words of another alphabet, are valid Windows-1252 too.
_NOT_WESTERN = re.compile(rb"\xc3[\x80-\x84\xa0-\xbf]|\xe2\x80[\x93-\xa6]|[\xc0-\xff]{5}")


def read_text(path: str | Path, *, encoding: str | None = None) -> str:
    """The text of a file, or of standard input for `-`, with its line ends as they are."""
    name = display_name(path)
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb") as stream:
            data = stream.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    if len(data) > MAX_TEXT_BYTES:
        raise DataError(f"{name} is larger than the limit of {MAX_TEXT_BYTES >> 20} MB. Split it.")
    return decode(data, name=name, encoding=encoding)


def decode(data: bytes, *, name: str, encoding: str | None = None) -> str:
    """Bytes as text, without a byte-order mark. `name` is for the error."""
    return data.decode(choose_encoding(data, name, encoding), "replace").removeprefix("\ufeff")


def choose_encoding(data: bytes, name: str, given: str | None) -> str:
    """A `given` encoding may fail on a few stray bytes, but not on most of what is not ASCII."""
    if given:
        try:
            text = data.decode(given, "replace")
        except LookupError:
            raise UsageError(f'"{given}" is no known encoding. Try utf-8, cp1252 or shift_jis.') from None
        if text.count("\ufffd") > max(3, (len(text) - len(text.encode("ascii", "ignore"))) / 2):
            raise wrong_encoding(name, given)
        return given
    from charset_normalizer import from_bytes

    # Validity alone decides. By plausibility, UTF-8 with a few curly quotes passes for Windows-1252.
    found = from_bytes(data, 1, 1, math.inf, ["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False).best()
    if found is None or (found.encoding == "cp1252" and _NOT_WESTERN.search(data)):
        raise wrong_encoding(name, "plain UTF-8, UTF-16 or Windows-1252")
    return found.encoding


def wrong_encoding(name: str, encoding: str) -> DataError:
    advice = "Save it as UTF-8, or name its encoding with --encoding: utf-8, cp1252, cp1251 and so on."
    return DataError(f"{name} is not {encoding} text. {advice}")


def display_name(path: str | Path) -> str:
    """What to call a file in a message."""
    return "standard input" if str(path) == "-" else str(path)
