"""JSON Lines, and a JSON array of objects."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import pandas as pd

from hsent_core.decoding import MAX_TEXT_BYTES
from hsent_core.errors import DataError
from hsent_core.tables.grid import frames
from hsent_core.tables.lines import Lines
from hsent_core.tables.nesting import Path, find_records, records_at
from hsent_core.tables.request import MAX_ROW_CHARS, Request

MAX_DEPTH = 100
_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_SPACE = re.compile(r"\S")
_DECODER = json.JSONDecoder(strict=False)  # A raw tab or line break in a string is still that string.

Records = Iterator[tuple[int, dict[str, Any]]]


def json_frames(lines: Lines, request: Request) -> Iterator[pd.DataFrame]:
    """Every frame has a column for each key in the file, so the file is read twice."""
    if _has_one_a_line(lines.read(2**20), request.name):
        records, unit = partial(_line_records, lines), "line"
    else:
        records, unit = partial(_array_records, _whole_document(lines, request)), "record"
    quiet = replace(request, on_bad_row=lambda row: None)  # Only one pass reports bad rows.
    head = [record for _, record in islice(records(quiet), 50)]
    if path := find_records(head, request.expect):  # As in {"reviews": [...]}, or under each product.
        records, unit = partial(_nested_records, records, path, len(head) > 1), "record"
    elif len(head) == 1 and head[0] and _are_columns(head[0].values()):
        raise DataError(f'{request.name} holds columns, not records. Save it with orient="records".')
    names: dict[str, None] = {}
    for _, record in records(request):
        names.update(dict.fromkeys(record))
        request.check_width(len(names))
    if not names:
        raise DataError(f"{request.name} is empty, or has no record that can be read. It needs one.")
    rows = ((number, [_mended(record.get(name)) for name in names]) for number, record in records(quiet))
    return frames(rows, list(map(_mended, names)), request, unit)


def _has_one_a_line(start: str, name: str) -> bool:
    if re.match(r"\s*(\[|\{ *[\r\n])", start):
        return False
    return bool(re.search(r"(?i)\.(jsonl|ndjson)\b", name) or re.match(r"\s*\{.*\}[ \t\r]*\n\s*\S", start))


def _line_records(lines: Lines, request: Request) -> Records:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                value = _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                request.reject(f"line {number}", "not JSON", f"{_fault(error)}. Put one object on each line.")
                continue
            if _is_record(value, f"line {number}", request):
                yield number, value


def _whole_document(lines: Lines, request: Request) -> list[Any]:
    text = lines.read(MAX_TEXT_BYTES + 1)
    if len(text) > MAX_TEXT_BYTES:
        raise DataError(
            f"{request.name} is larger than the limit of {MAX_TEXT_BYTES >> 20} MB for one JSON value. "
            "Save it as JSON Lines, which has no such limit."
        )
    values, position = [], 0
    try:
        while start := _NOT_SPACE.search(text, position):
            value, position = _DECODER.raw_decode(text, start.start())
            values.append(value)
    except (ValueError, RecursionError) as error:
        place = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise DataError(f"{request.name}{place}: {_fault(error)}. Fix it, or export it again.") from error
    return [record for value in values for record in (value if isinstance(value, list) else [value])]


def _nested_records(
    records: Callable[[Request], Records], path: Path, keep_outer: bool, request: Request
) -> Records:
    inner = (records_at(record, path, keep_outer=keep_outer) for _, record in records(request))
    return _array_records(chain.from_iterable(inner), request)


def _are_columns(values: Collection[Any]) -> bool:
    return all(
        isinstance(item, list) or (isinstance(item, dict) and all(map(str.isdigit, item))) for item in values
    )


def _array_records(values: Iterable[Any], request: Request) -> Records:
    for number, value in enumerate(values, 1):
        if _is_record(value, f"record {number}", request):
            yield number, value


def _is_record(value: object, place: str, request: Request) -> bool:
    if not isinstance(value, dict):
        request.reject(place, "not a JSON object", 'this is not an object. Write it as {"text": "...", ...}.')
    elif _too_deep(value, MAX_DEPTH):
        request.reject(place, "nested too deeply", f"{_fault(RecursionError())}. Flatten it.")
    elif any(isinstance(item, str) and len(item) > MAX_ROW_CHARS for item in value.values()):
        advice = f"a field is longer than the limit of {MAX_ROW_CHARS:,} characters. Shorten it."
        request.reject(place, "too long", advice)
    else:
        return True
    return False


def _too_deep(value: dict[str, Any] | list[Any], levels: int) -> bool:
    items = value.values() if isinstance(value, dict) else value
    return not levels or any(_too_deep(item, levels - 1) for item in items if isinstance(item, dict | list))


def _fault(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return f"the JSON is nested deeper than the limit of {MAX_DEPTH} levels"
    if isinstance(error, json.JSONDecodeError):
        return f"this is not valid JSON ({error.msg.removesuffix(' at')} at character {error.colno})"
    return "a number has too many digits"


def _mended(value: Any) -> Any:
    """An export that cuts a text in the middle of an emoji leaves an escape that nothing can encode."""
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) and not value.isascii() else value
