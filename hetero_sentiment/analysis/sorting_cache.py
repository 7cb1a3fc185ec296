"""Themes and issues that were found before in the same mentions. A clause is kept as its place among them."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from hetero_sentiment.analysis.tagging import Tagged
from hetero_sentiment.analysis.themes.assignment import CODES
from hetero_sentiment.analysis.themes.codebook import KINDS, Codebook
from hetero_sentiment.analysis.themes.naming import trimmed
from hsent_core.cache import cache_path, keep_private
from hsent_core.cache_upkeep import mark_used

Rename = Callable[[str], str]


def path_for(tagged: Tagged, reviews: pd.DataFrame) -> Path:
    digest = hashlib.sha256(np.ascontiguousarray(tagged.directions).data)
    for table in (tagged.table, reviews[["text", "product", "date", "language"]]):
        digest.update(pd.util.hash_pandas_object(table).to_numpy().tobytes())
    for file in sorted(file for kind in ("*.py", "*.txt") for file in Path(__file__).parent.rglob(kind)):
        digest.update(file.read_bytes())
    return cache_path("mentions", f"{digest.hexdigest()[:24]}.parquet")


def save(path: Path, tagged: Tagged, codebook: Codebook, coded: pd.DataFrame) -> None:
    places = {clause: str(place) for place, clause in enumerate(_quotable(tagged))}
    named = {trimmed(clause): place for clause, place in places.items() if clause}
    table = coded.assign(issue=coded["issue"].map(named))
    table.attrs["codebook"] = _reworded(codebook, places.__getitem__, named.__getitem__).model_dump_json()
    keep_private(path, lambda partial: table.to_parquet(partial, write_page_checksum=True))


def load(path: Path, tagged: Tagged) -> tuple[Codebook, pd.DataFrame] | None:
    said = _quotable(tagged)

    def clause(place: str) -> str:
        return said[int(place)]

    with suppress(OSError, ValueError, KeyError, pa.ArrowException):  # Absent or damaged: find them again.
        coded = pd.read_parquet(path, page_checksum_verification=True)
        stored = Codebook.model_validate_json(coded.attrs.pop("codebook"))
        names = {place: trimmed(clause(place)) for *_, place, _ in stored.issues()}
        mark_used(path)
        return _reworded(stored, clause, names.__getitem__), coded.assign(
            issue=coded["issue"].map(names)
        ).astype(CODES)
    return None


def _quotable(tagged: Tagged) -> list[str]:
    return tagged.table["clause"].tolist() + tagged.table["term"].fillna("").tolist()


def _reworded(codebook: Codebook, example: Rename, name: Rename) -> Codebook:
    codebook = codebook.model_copy(deep=True)
    for *_, issue in codebook.issues():
        issue.examples = list(map(example, issue.examples))
    for theme in codebook.themes.values():
        theme.examples = list(map(example, theme.examples))
        for kind in KINDS:
            setattr(theme, kind, {name(own): issue for own, issue in getattr(theme, kind).items()})
    return codebook
