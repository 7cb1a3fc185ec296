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

# Each token's natural spelling, and whether it joins the token before it and the one after it.
_TOKENS = {
    **{token: (mark, False, True) for token, mark in {"-lrb-": "(", "-lsb-": "[", "-lcb-": "{"}.items()},
    **{token: (mark, True, False) for token, mark in {"-rrb-": ")", "-rsb-": "]", "-rcb-": "}"}.items()},
    **{token: (token, True, False) for token in ("n't", "'s", "'m", "'d", "'re", "'ve", "'ll", "'", "%")},
    **{token: (token, False, True) for token in "$#£€"},
    "``": ('"', False, True),
    "''": ('"', True, False),
    "`": ("'", False, True),
}
_SPLIT_WORDS = re.compile(r"\b(gon|wan) (na)\b|\b(got) (ta)\b|\b(gim|lem) (me)\b")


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
    pieces, joins_next = [], True
    for token in tokens.replace("<sssss>", " ").replace("\\/", "/").replace("\\*", "*").split():
        text, joins_last, joins = _TOKENS.get(token.lower()) or (token, not token.strip(".,;:!?"), False)
        if token.endswith(("-rrb-", "-lrb-")) and not joins_last and not joins:  # An emoticon.
            text = token.replace("-rrb-", ")").replace("-lrb-", "(")
        pieces.append(text if joins_last or joins_next else f" {text}")
        joins_next = joins
    return _SPLIT_WORDS.sub(lambda match: match[0].replace(" ", ""), "".join(pieces))
