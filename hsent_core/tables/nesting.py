"""Nested data: finding the records inside a JSON value, and spreading objects over dotted columns."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from hsent_core.tables.cells import count_expected

Path = tuple[str, ...]
ANY_KEY = "\0"
"""In a path, every key of an object that is keyed by ids."""
_SAMPLE, _MAX_STEPS = 50, 6


def flatten(frame: pd.DataFrame) -> pd.DataFrame:
    """`frame` with each column of objects replaced by columns such as `author.id`."""
    parts = []
    for position, dtype in enumerate(frame.dtypes):
        if dtype == object or str(dtype).startswith("struct"):  # noqa: E721
            cells = frame.iloc[:, position].tolist()
            if any(isinstance(cell, dict) for cell in cells):
                name = frame.columns[position]
                parts.append((position, _spread([{str(name): cell} for cell in cells]).set_axis(frame.index)))
    if not parts:
        return frame
    plain = frame.iloc[:, sorted(set(range(frame.shape[1])) - {position for position, _ in parts})]
    return pd.concat(
        [plain, *(part.drop(columns=plain.columns, errors="ignore") for _, part in parts)], axis=1
    )


def _spread(records: list[dict[str, Any]]) -> pd.DataFrame:
    # The last record has text for every key, or a column of 19-digit ids with a gap would become floats.
    keys = pd.json_normalize(records).dropna(axis=1, how="all").columns
    spread = pd.json_normalize([*records, dict.fromkeys(keys, "")]).iloc[:-1]
    merged: dict[str, pd.Series] = {}
    for key in keys:
        # MongoDB writes {"$numberInt": "4"}, and an author may be text here and an object there.
        inner = [other for other in keys if other.startswith(f"{key}.")]
        name = re.sub(r"\.\$\w+", "", f"{key}.name" if f"{key}.name" in inner else next(iter(inner), key))
        merged[name] = (
            merged[name].where(merged[name].notna(), spread[key]) if name in merged else spread[key]
        )
    return pd.DataFrame(merged, index=spread.index)


def find_records(values: list[Any], expect: Collection[str]) -> Path:
    """The keys that lead from each of `values` to the real records, as in an envelope or under each product.

    A nested list wins if it has more of the `expect`ed names than what holds it, or is called reviews.
    """
    path: Path = ()
    while (level := [value for value in values[:_SAMPLE] if isinstance(value, dict)]) and len(
        path
    ) < _MAX_STEPS:
        lists: dict[Path, list[Any]] = {}
        for value in level:
            for steps, items in _lists(value, expect):
                lists.setdefault(steps, []).extend(items[:_SAMPLE])
        merits = {
            steps: (
                "reviews" in steps[-1].casefold(),
                steps[-1] == ANY_KEY,
                _named(items, expect),
                len(items),
            )
            for steps, items in lists.items()
        }
        if not merits:
            break
        best, own = max(merits, key=merits.__getitem__), _named(level, expect)
        called_reviews, keyed, named, _ = merits[best]
        wraps = not own and (len(level) == 1 or find_records(lists[best], expect))
        if not (named > own or (called_reviews and named) or keyed or wraps):
            break
        path, values = path + best, lists[best]
    return path


def records_at(value: Any, path: Path, *, keep_outer: bool, owner: str = "") -> Iterator[Any]:
    """The records under `value`, each with the fields of what holds it, named as in `products.id`."""
    if not path or not isinstance(value, dict):
        yield value
        return
    key, rest = path[0], path[1:]
    outer = {name: item for name, item in value.items() if name != key and keep_outer and key != ANY_KEY}
    for name, inner in value.items() if key == ANY_KEY else [(key, value.get(key))]:
        fields = {"key": name} if key == ANY_KEY else outer
        for item in inner if isinstance(inner, list) else [] if inner is None else [inner]:
            listed = isinstance(inner, list) or key == ANY_KEY
            for record in records_at(item, rest, keep_outer=listed, owner=owner if key == ANY_KEY else key):
                if isinstance(record, dict):
                    prefixed = (owner or ("parent" if field in record else "") for field in fields)
                    names = (
                        f"{prefix}.{field}" if prefix else field
                        for prefix, field in zip(prefixed, fields, strict=True)
                    )
                    record = record | dict(zip(names, fields.values(), strict=True))
                yield record


def _lists(
    value: dict[str, Any], expect: Collection[str], depth: int = 0
) -> Iterator[tuple[Path, list[Any]]]:
    """Each list of objects in `value`, with its path."""
    inner = [item[0] if isinstance(item, list) and item else item for item in list(value.values())[:_SAMPLE]]
    alike = len(inner) > 1 and all(
        isinstance(item, dict) and item.keys() == inner[0].keys() for item in inner
    )
    if alike and _named(inner, expect) > max(count_expected(value, expect), 1):
        yield (ANY_KEY,), inner
    for key, item in value.items():
        if _is_table(item):
            yield (key,), item
        elif isinstance(item, dict) and depth < _MAX_STEPS:
            yield from (((key, *steps), items) for steps, items in _lists(item, expect, depth + 1))


def _is_table(item: object) -> bool:
    return isinstance(item, list) and bool(item) and isinstance(item[0], dict)


def _named(records: list[Any], expect: Collection[str]) -> int:
    """How many of the `expect`ed names the records have, as a dotted path or as a part of one."""

    def names(record: dict[str, Any], prefix: str, depth: int) -> Iterator[str]:
        for key, item in record.items():
            if isinstance(item, dict) and depth:
                inner = list(names(item, f"{prefix}{key}.", depth - 1))
                yield from (key, *inner) if inner else ()
            elif not _is_table(item):
                yield from (key, prefix + key)

    found = {
        name for record in records[:_SAMPLE] if isinstance(record, dict) for name in names(record, "", 3)
    }
    return count_expected(found, expect)
