"""Bytes as text."""

import logging
import math
import sys
from contextlib import nullcontext
from pathlib import Path

from hsent_core.errors import DataError, HsentError, UsageError

MAX_TEXT_BYTES = 256 * 2**20

log = logging.getLogger(__name__)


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
    try:
        return data.decode(encoding := encoding or detect_encoding(data, name)).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise wrong_encoding(name, str(encoding), error) from error


def detect_encoding(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    # Validity alone decides. By plausibility, UTF-8 with a few curly quotes passes for Windows-1252.
    found = from_bytes(data, 1, 1, math.inf, ["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False).best()
    if found is None:
        raise wrong_encoding(name, "UTF-8, UTF-16 or Windows-1252")
    if found.encoding == "cp1252":  # As a UTF-8 file with one damaged byte would be.
        log.warning("%s is not valid UTF-8, so it is read as Windows-1252. Check its accents.", name)
    return found.encoding


def wrong_encoding(name: str, encoding: str, cause: Exception | None = None) -> HsentError:
    if isinstance(cause, LookupError):
        return UsageError(f'"{encoding}" is no known encoding. Try utf-8, cp1252 or shift_jis.')
    return DataError(f"{name} is not {encoding} text. Name its encoding with --encoding, such as cp1252.")


def display_name(path: str | Path) -> str:
    """What to call a file in a message."""
    return "standard input" if str(path) == "-" else str(path)
