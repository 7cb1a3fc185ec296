"""Documents from the rows of a table."""

import json
import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

import numpy as np
import pandas as pd

from hsent_core.decoding import display_name
from hsent_core.errors import DataError
from hsent_core.tables import (
    Request,
    cell_text,
    flatten,
    holds_words,
    iter_stream,
    iter_table,
    name_key,
    name_keys,
)
from keyext.documents import Document

Named = Mapping[str, Sequence[str]]
"""The columns that the user named for `text`, `title` and `id`."""

# The first name of each role wins over the others.
_NAMES = {
    "text": "text body content abstract document article fulltext review reviewtext description comment",
    "title": "title headline",
    "id": "id docid documentid",
    "keyphrases": "keyphrases keywords",
    "stemmed": "stemmed",
}
_ROWS = 500
_PROSE_WORDS = 3
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")

log = logging.getLogger(__name__)


def read_records(
    path: str,
    stream: IO[bytes] | None,
    named: Named,
    encoding: str | None,
    on_error: Callable[[DataError], None],
) -> Iterator[Document]:
    """A document for every row, even one without text. A row without an id is named `path:number`."""
    name = display_name(path)
    expect = [
        *(column for columns in named.values() for column in columns),
        *" ".join(_NAMES.values()).split(),
    ]
    if stream is None:
        frames = iter_table(path, expect=expect, encoding=encoding, rows=_ROWS, on_bad_row=on_error)
    else:
        frames = iter_stream(stream, Request(name, expect, encoding, _ROWS, on_error))
    number = 0
    texts: list[Any] = []
    roles: dict[str, Any] = {}
    for frame in map(_with_dotted_columns, frames):
        texts = texts or [_named_column(frame, column, "text", name) for column in named["text"]]
        for role in _NAMES.keys() - {"text", *roles}:  # A nested field may first appear in a late record.
            if named.get(role):
                roles[role] = _named_column(frame, named[role][0], role, name)
            elif (matches := _matches(frame, _NAMES[role].split())) and matches[0] not in texts:
                roles[role] = matches[0]
        texts = texts or [_text_column(frame, roles, name)]
        for place, *values in frame.itertuples(name=None):
            number += 1
            try:
                yield _document(
                    dict(zip(frame.columns, values, strict=True)), texts, roles, f"{path}:{number}"
                )
            except DataError as error:
                on_error(DataError(f"{name}, {frame.index.name} {place}: {error}"))


def _with_dotted_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """A column of both strings and objects also stays whole, so that an object among texts is reported."""
    flat = flatten(frame)
    mixed = [c for c in frame if c not in flat and any(isinstance(cell, str) for cell in frame[c])]
    return pd.concat([flat, frame[mixed]], axis=1) if mixed else flat


def _matches(frame: pd.DataFrame, names: list[str]) -> list[Any]:
    """The columns called `names[0]`, exactly or in another case; or else those with any of the names."""
    return (
        [column for column in frame if column == names[0]]
        or [column for column in frame if name_key(column) == name_key(names[0])]
        or [column for column in frame if name_keys(column) & set(names)]
    )


def _named_column(frame: pd.DataFrame, wanted: str, role: str, file: str) -> Any:
    if not (matches := _matches(frame, [wanted])):
        raise _no_column(frame, wanted, role, file)
    if role == "text" and _is_filled(frame[matches[0]]) and not holds_words(frame[matches[0]]):
        log.warning('%s: the column "%s" holds few words. Check --text-col.', file, matches[0])
    return matches[0]


def _text_column(frame: pd.DataFrame, roles: dict[str, Any], file: str) -> Any:
    """The column with a usual name, unless it holds no words and another column does."""
    names = _NAMES["text"].split()
    by_name = _matches(frame, names)
    worded = frame[
        [column for column in frame if column not in roles.values() and holds_words(frame[column])]
    ]
    prose = [column for column in worded if _is_prose(frame[column])]
    nested = [column for column in prose if name_key(str(column).rpartition(".")[2]) in names]
    is_misnamed = any(_is_filled(frame[column]) for column in by_name)
    found = _matches(worded, names) or nested or prose or (list(worded) if is_misnamed else []) or by_name
    if not found:
        raise _no_column(frame, "text", "text", file)
    if len(found) > 1:
        raise DataError(
            f'{file}: "{found[0]}" and "{found[1]}" could each be the text. '
            "Pass --text-col with one, or once for each to join them."
        )
    chosen, others = found[0], [column for column in prose if column != found[0]]
    if by_name and chosen not in by_name:
        message = '%s: "%s" holds no words, so the text is read from "%s". Name another with --text-col.'
        log.warning(message, file, by_name[0], chosen)
    elif others:
        message = '%s: the text is read from "%s", not "%s". Repeat --text-col to join columns.'
        log.info(message, file, chosen, '", "'.join(map(str, others[:5])))
    elif not by_name:
        log.info('%s: the text is read from "%s".', file, chosen)
    elif chosen not in worded and is_misnamed:
        log.warning('%s: the column "%s" holds few words. Name another with --text-col.', file, chosen)
    return chosen


def _is_filled(cells: pd.Series) -> bool:
    return any(cell_text(cell).strip() for cell in cells)


def _is_prose(cells: pd.Series) -> bool:
    """Whether the filled cells hold sentences or clauses, as opposed to names and categories."""
    lengths = [len(words) for cell in cells if isinstance(cell, str) and (words := cell[:200].split())]
    return bool(lengths) and sum(lengths) >= _PROSE_WORDS * len(lengths)


def _no_column(frame: pd.DataFrame, wanted: str, role: str, file: str) -> DataError:
    listed = ", ".join(str(column)[:40] for column in frame.columns[:12])
    return DataError(f'{file} has no column "{wanted}", only {listed}. Name one with --{role}-col.')


def _document(row: dict[Any, Any], texts: list[Any], roles: dict[str, Any], default_id: str) -> Document:
    if any(isinstance(row.get(column), list | dict | np.ndarray) for column in texts):
        raise DataError("the text is a list or an object. Join it into one string.")
    cells = {role: row.get(column) for role, column in roles.items()}
    return Document(
        "\n\n".join(filter(None, (cell_text(row.get(column)) for column in texts))),
        cell_text(cells.get("title")) or None,
        cell_text(cells.get("id")) or default_id,
        _phrases(cells.get("keyphrases")),
        cell_text(cells.get("stemmed")).strip().lower() in ("true", "yes", "1"),
        {str(column): cell for column, cell in row.items() if column not in (*texts, roles.get("id"))},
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
