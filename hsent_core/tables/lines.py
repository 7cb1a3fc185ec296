"""A text file's lines, read in bounded memory and as often as a reader needs."""

import io
import re
from collections.abc import Iterator
from typing import IO

from hsent_core.decoding import choose_encoding, wrong_encoding
from hsent_core.errors import DataError
from hsent_core.tables.request import MAX_ROW_CHARS, Request

_SAMPLE_BYTES = 2**25


class Lines:
    """The lines of a seekable stream, each with its end. Every iteration starts from the top.

    A bare carriage return ends a line only in a file whose first line ends that way; in any
    other, it is part of a review.
    """

    def __init__(self, stream: IO[bytes], request: Request) -> None:
        sample = bytearray(stream.read(_SAMPLE_BYTES))
        while not sample[-2:].isascii() and len(sample) < 2 * _SAMPLE_BYTES and (more := stream.read(2)):
            sample += more  # A sample must not end in the middle of a character.
        self._stream = stream
        self._request = request
        self._encoding = choose_encoding(bytes(sample), request.name, request.encoding)
        self._errors = "replace" if request.encoding else "strict"
        self._newline = "" if re.match(r"[^\r\n]*\r(?!\n)", self.read(2**20)) else "\n"

    def __iter__(self) -> Iterator[str]:
        self._stream.seek(0)
        text = _Borrowed(self._stream, self._encoding, self._errors, newline=self._newline)
        try:
            for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARS + 1), ""), 1):
                if len(line) > MAX_ROW_CHARS:
                    raise DataError(
                        f"{self._request.name}, line {number}: the line is longer than the limit of "
                        f"{MAX_ROW_CHARS:,} characters. Shorten it, or put each record on its own line."
                    )
                yield line.removeprefix("\ufeff")  # On any line, since files get joined with `cat`.
        except UnicodeError as error:
            raise wrong_encoding(self._request.name, self._encoding) from error

    def read(self, limit: int) -> str:
        """The first `limit` characters, however long the lines."""
        self._stream.seek(0)
        try:
            return (
                _Borrowed(self._stream, self._encoding, self._errors, newline="")
                .read(limit)
                .removeprefix("\ufeff")
            )
        except UnicodeError as error:
            raise wrong_encoding(self._request.name, self._encoding) from error


class _Borrowed(io.TextIOWrapper):
    def close(self) -> None:
        """Leave the stream open for the next pass."""
