"""Documents from the rows of a table."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import IO, Any

import numpy as np

from hsent_core.errors import DataError
from hsent_core.files import display_name
from hsent_core.tables import Request, cell_text, iter_stream, iter_table, name_key, name_keys
from keyext.documents import Document

# The first name of each role wins over the others.
_NAMES = {
    "text": "text body content abstract document article fulltext review reviewtext description comment",
    "title": "title headline",
    "id": "id docid documentid",
    "keyphrases": "keyphrases keywords",
    "stemmed": "stemmed",
}
_ROWS = 500
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")


def read_records(
    path: str,
    stream: IO[bytes] | None,
    columns: dict[str, str | None],
    encoding: str | None,
    on_error: Callable[[DataError], None],
) -> Iterator[Document]:
    """A document for every row, even one without text. A row without an id is named `path:number`.

    `columns` holds the user's choice for `text`, `title` and `id`, or None to find the column by name.
    """
    name = display_name(path)
    named = {role: column for role, column in columns.items() if column}
    expect = [*named.values(), *" ".join(_NAMES.values()).split()]
    if stream is None:
        frames = iter_table(path, expect=expect, encoding=encoding, rows=_ROWS, on_bad_row=on_error)
    else:
        frames = iter_stream(stream, Request(name, expect, encoding, _ROWS, on_error))
    number = 0
    for frame in frames:
        found = {role: _find_column(role, named.get(role), list(frame.columns), name) for role in _NAMES}
        cells = {role: frame[column].tolist() for role, column in found.items() if column is not None}
        for place, *values in zip(frame.index, *cells.values(), strict=True):
            number += 1
            try:
                yield _document(dict(zip(cells, values, strict=True)), f"{path}:{number}")
            except DataError as error:
                on_error(DataError(f"{name}, {frame.index.name} {place}: {error}"))


def _find_column(role: str, named: str | None, columns: Sequence[Any], file: str) -> Any:
    wanted = [named] if named else _NAMES[role].split()
    matches = (
        [column for column in columns if column == wanted[0]]
        or [column for column in columns if name_key(column) == name_key(wanted[0])]
        or [column for column in columns if name_keys(column) & set(wanted)]
    )
    if len(matches) > 1 and role == "text":
        raise DataError(f'{file}: "{matches[0]}" and "{matches[1]}" could each be the text. Pass --text-col.')
    if not matches and (named or role == "text"):
        listed = ", ".join(str(column)[:40] for column in columns[:12])
        raise DataError(f'{file} has no column "{wanted[0]}", only {listed}. Name one with --{role}-col.')
    return matches[0] if matches else None


def _document(cells: dict[str, Any], default_id: str) -> Document:
    if isinstance(cells["text"], list | dict | np.ndarray):
        raise DataError("the text is a list or an object. Join it into one string.")
    return Document(
        cell_text(cells["text"]),
        cell_text(cells.get("title")) or None,
        cell_text(cells.get("id")) or default_id,
        _phrases(cells.get("keyphrases")),
        cell_text(cells.get("stemmed")).strip().lower() in ("true", "yes", "1"),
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
