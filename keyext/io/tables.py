"""Documents from the rows of a table."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

import numpy as np
import pandas as pd

from hsent_core.decoding import display_name
from hsent_core.errors import DataError
from hsent_core.tables import Request, cell_text, flatten, iter_table
from hsent_core.tables.columns import Chooser, Columns, Role
from hsent_core.tables.reading import iter_stream
from keyext.documents import Document

Named = Mapping[str, Sequence[str]]
"""The columns that the user named for `text`, `title` and `id`, and any `sheet`."""

_TEXT_NAMES = "body content abstract document article fulltext review reviewtext description comment"
_ROLES = (
    Role("title", ("title", "headline")),
    Role("id", ("id", "docid documentid")),
    Role("keyphrases", ("keyphrases", "keywords"), flag=False),
    Role("stemmed", ("stemmed",), flag=False),
    Role("text", ("text", _TEXT_NAMES), (f".* (text|{_TEXT_NAMES.replace(' ', '|')})",)),
)
_ROWS = 500
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")


def read_records(
    path: str,
    stream: IO[bytes] | None,
    named: Named,
    encoding: str | None,
    on_error: Callable[[DataError], None],
) -> Iterator[Document]:
    """A document for every row, even one without text. A row without an id is named `path:number`."""
    name = display_name(path)
    expect = [column for columns in named.values() for column in columns]
    expect += " ".join(group for role in _ROLES for group in role.usual_names).split()
    if stream is None:
        frames = iter_table(
            path, expect=expect, encoding=encoding, rows=_ROWS, on_bad_row=on_error, sheets=named["sheet"]
        )
    else:
        frames = iter_stream(stream, Request(name, expect, encoding, _ROWS, on_error, named["sheet"]))
    number, columns = 0, None
    for frame in map(_with_dotted_columns, frames):
        columns = columns or _find_columns(frame, named, name)
        for place, *values in frame.itertuples(name=None):
            number += 1
            try:
                yield _document(dict(zip(frame.columns, values, strict=True)), columns, f"{path}:{number}")
            except DataError as error:
                on_error(DataError(f"{name}, {frame.index.name} {place}: {error}"))


def _find_columns(frame: pd.DataFrame, named: Named, source: str) -> Columns:
    chooser = Chooser(frame, source)
    for role in sorted(_ROLES, key=lambda role: not named.get(role.name)):
        chooser.take(role, named[role.name]) if named.get(role.name) else chooser.choose(role)
    chooser.require(_ROLES[-1])
    return chooser.report()


def _with_dotted_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """A column of both strings and objects also stays whole, so that an object among texts is reported."""
    flat = flatten(frame)
    mixed = [c for c in frame if c not in flat and any(isinstance(cell, str) for cell in frame[c])]
    return pd.concat([flat, frame[mixed]], axis=1) if mixed else flat


def _document(row: dict[Any, Any], columns: Columns, default_id: str) -> Document:
    texts = columns["text"]
    if any(isinstance(row.get(column), list | dict | np.ndarray) for column in texts):
        raise DataError("the text is a list or an object. Join it into one string.")
    cells = {role: row.get(found[0]) for role, found in columns.items()}
    return Document(
        "\n\n".join(filter(None, (cell_text(row.get(column)) for column in texts))),
        cell_text(cells.get("title")) or None,
        cell_text(cells.get("id")) or default_id,
        _phrases(cells.get("keyphrases")),
        cell_text(cells.get("stemmed")).strip().lower() in ("true", "yes", "1"),
        {str(column): cell for column, cell in row.items() if column not in (*texts, *columns.get("id", ()))},
    )


def _phrases(cell: Any) -> tuple[str, ...]:
    """A list, or a cell such as `a; b`, `a, b` or `['a', 'b']`."""
    if isinstance(cell, list | tuple | np.ndarray):
        phrases = [cell_text(item.get("text") if isinstance(item, dict) else item) for item in cell]
    elif (text := cell_text(cell).strip()).startswith("[") and text.endswith("]"):
        with suppress(ValueError, RecursionError):
            return _phrases(json.loads(text))
        phrases = [double or single for double, single in _QUOTED.findall(text)]
    else:
        phrases = re.split(r"[;|\r\n]" if re.search(r"[;|\r\n]", text) else ",", text)
    return tuple(phrase.strip() for phrase in phrases if phrase.strip())
