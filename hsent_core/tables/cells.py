"""Cells and column names as text, the same whichever format they came from."""

import json
import re
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

_REMARK = re.compile(r"(?<=\S)\s*[(\[（].*[)\]）]\s*$")  # "Rating (1-5)", or a repeated name's "[7]".
_WORD = re.compile(
    r"(?<![\w/:.=@-])[^\W\d_]+(?![\w/@]|[-.]\d|://)|[\u3040-\u9fff\u2600-\u27bf\U0001f300-\U0001faff]"
)
_FLAGS = {"true", "false", "yes", "no", "y", "n"}
_NESTED = list | tuple | dict | np.ndarray


def is_missing(value: object) -> bool:
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or value is pd.NA or value is pd.NaT


def cell_text(value: Any) -> str:
    """A cell as a CSV file would hold it: nothing for a missing value, and `7` for 7.0."""
    if isinstance(value, str):
        return value
    if is_missing(value):
        return ""
    if isinstance(value, float | np.floating | Decimal) and abs(float(value)) < 1e21 and value == int(value):
        return str(int(value))
    if isinstance(value, datetime | date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, _NESTED):
        return to_json(value)
    return str(value)


def to_json(value: object) -> str:
    return json.dumps(_plain(value), ensure_ascii=False, default=cell_text)


def _plain(value: Any) -> Any:
    """Without NumPy's types, and without NaN and infinity, which JSON lacks."""
    if isinstance(value, np.ndarray | np.number | np.bool_):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and np.isinf(value):
        return str(value)
    return None if is_missing(value) else value


def holds_words(cells: Iterable[object]) -> bool:
    """Whether a column could be free text: some of its cells are filled, and most of those hold words.

    Numbers, dates, codes such as `B00X4`, links, nested values and yes-or-no flags are not words.
    """
    filled = [text for cell in cells if not isinstance(cell, _NESTED) and (text := cell_text(cell).strip())]
    worded = sum(bool(_WORD.search(text[:500])) and text.casefold() not in _FLAGS for text in filled)
    return 2 * worded > len(filled)


def name_key(name: object) -> str:
    """A column's name without case, spaces or punctuation: `User ID` and `user_id` give `userid`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", str(name)).casefold()))


def name_keys(name: object) -> set[str]:
    """The keys that a column answers to: with and without a remark in brackets."""
    return {name_key(name), name_key(_REMARK.sub("", str(name)[:200]))}


def count_expected(cells: Iterable[object], expect: Iterable[str]) -> int:
    """How many of the `expect`ed column names are among `cells`."""
    names = {key for cell in cells if isinstance(cell, str) and len(cell) < 200 for key in name_keys(cell)}
    return len(names & set(map(name_key, expect)))
