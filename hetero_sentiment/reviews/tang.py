"""The format of Tang, Qin and Liu (2015): `user⇥⇥product⇥⇥rating⇥⇥text`, in Penn Treebank tokens."""

import re
from collections.abc import Iterator
from typing import IO

import pandas as pd

from hsent_core.archives import decompressed
from hsent_core.tables import Request
from hsent_core.tables.grid import Row, frames
from hsent_core.tables.lines import Lines

_NAME = re.compile(r"\.ss(\.(gz|bz2|xz))?$", re.I)
_COLUMNS = ["user", "product", "rating", "text"]

_SPACE_BEFORE = re.compile(r" (?=(?:[.,;:!?]+|n't|'(?:s|m|d|re|ve|ll|')?|%|-r[rsc]b-) )")
_SPACE_AFTER = re.compile(r"(``?|[$#£€]|-l[rsc]b-) ")
_SPELLINGS = {
    **{"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"},
    **{"``": '"', "''": '"', "`": "'", "\\/": "/", "\\*": "*"},
}
_SPLIT_WORDS = ("gon na", "wan na", "got ta", "gim me", "lem me")


def is_tang(name: str) -> bool:
    return bool(_NAME.search(name))


def tang_frames(stream: IO[bytes], request: Request) -> Iterator[pd.DataFrame]:
    with decompressed(stream, request.name) as stream:
        yield from frames(_rows(Lines(stream, request), request), _COLUMNS, request, "line")


def _rows(lines: Lines, request: Request) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        cells = line.rstrip("\r\n").split("\t\t", 3)
        if len(cells) == len(_COLUMNS):
            yield number, [*cells[:3], natural_text(cells[3])]
        elif line.strip():
            advice = "a line needs a user, a product, a rating and a text, with two tabs between them."
            request.reject(f"line {number}", "too few fields", advice)


def natural_text(tokens: str) -> str:
    """Undo the tokenisation, since encoders were trained on `didn't (really)`, not `did n't -lrb- ...`."""
    text = f" {' '.join(tokens.split())} ".replace(" <sssss>", "")
    for word in _SPLIT_WORDS:
        text = text.replace(f" {word} ", f" {word.replace(' ', '')} ")
    text = _SPACE_AFTER.sub(r"\1", _SPACE_BEFORE.sub("", text))
    for token, spelling in _SPELLINGS.items():
        text = text.replace(token, spelling)
    return text.strip()
