"""A table's mentions with their vectors. They are cached, by offsets alone, so that a second run is quick."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from hetero_sentiment.opinions import LANGUAGES
from hetero_sentiment.opinions.mentions import Opinion, Reading, quoted
from hetero_sentiment.opinions.storage import FILES, SHIPPED, TaggerFolder
from hetero_sentiment.opinions.streaming import tag_batches
from hetero_sentiment.opinions.table import COLUMNS
from hetero_sentiment.opinions.tagger import TEXTS_AT_ONCE, OpinionTagger
from hetero_sentiment.opinions.texts import Answer, Text, plain_texts
from hsent_core.batching import slices
from hsent_core.cache import cache_path, keep_private, sha256
from hsent_core.cache_upkeep import evicting, mark_used
from hsent_core.encoder import Vectors, unit
from hsent_core.encoder.hardware import choose_device, choose_precision
from hsent_core.progress import Progress, silent
from hsent_core.workers import ALONE, Workers

SUBJECT, ISSUE = range(2)
Directions = NDArray[np.int8]
"""(n, 2, d): of a subject, and of an issue."""

_TYPES = {"row": "int64", "sentence_start": "int64", "sentence_end": "int64", "overall": "bool"}
_TYPES |= {name: kind for name, kind in COLUMNS.items() if name in (*Opinion._fields, "stars", "language")}
_CHARACTERS_OF_A_PHRASE = 400
_MOSTLY = 0.8  # If this share of a batch is wanted, all of it is read, for the sake of later runs.


@dataclass(frozen=True)
class Tagged:
    table: pd.DataFrame
    """The table of mentions, numbered from 0, with `overall`, and its sentence's offsets."""
    directions: Directions

    def vectors(self, kind: int, rows: np.ndarray | slice = slice(None)) -> Vectors:
        return unit(self.directions[rows, kind].astype(np.float32))

    def only(self, rows: np.ndarray | slice) -> "Tagged":
        return Tagged(self.table.iloc[rows].reset_index(drop=True), self.directions[rows])


@dataclass(frozen=True)
class Meanings:
    """What phrases say when they stand alone."""

    subjects: Vectors
    issues: Vectors
    tones: NDArray[np.float64]
    """From -1 for a sure complaint to 1 for sure praise."""
    overall: NDArray[np.bool_]


class Tagging:
    """Reads texts and phrases with one tagger. With `keep`, through the cache."""

    def __init__(self, tagger: OpinionTagger, *, keep: bool = True, workers: Workers = ALONE) -> None:
        self._tagger, self._keep, self._workers = tagger, keep, workers
        self._phrases: dict[tuple[str, str], tuple[Directions, float, bool]] = {}

    def mentions(self, texts: Sequence[Text], shown: pd.Series, progress: Progress = silent) -> Tagged:
        """Of the texts at the places that index `shown`, which is each one's `row`.

        Words are quoted from `shown`, which has the same offsets.
        """
        found = self._read(texts, self._workers, progress, shown.index.to_numpy(), wholes=False)
        tagged = replace(found, table=with_words(found.table, dict(shown.items())))
        return tagged if self._lender is self else self._with_lent_vectors(tagged)

    def of_readings(self, readings: Sequence[Reading]) -> Tagged:
        found = _gathered(readings)
        found = found.only(found.table["polarity"].notna().to_numpy())
        said = [(one.term, one.clause, one.sentence) for reading in readings for one in reading.mentions]
        words = pd.DataFrame(said, columns=["term", "clause", "sentence"], dtype="string")
        tagged = replace(found, table=found.table.join(words))
        return tagged if self._lender is self else self._with_lent_vectors(tagged)

    def meanings(self, phrases: Sequence[str], language: str | None = None) -> Meanings:
        """Without a `language`, each phrase is read in its own."""
        if self._lender is not self:
            return self._lender.meanings(phrases, language)
        cut = [phrase[:_CHARACTERS_OF_A_PHRASE] for phrase in phrases]
        texts = [_readable(text) for text in plain_texts(cut, language or self._tagger.lang)]
        keys = [(text.whole, text.language) for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in self._phrases}:
            self._phrases.update(zip(new, _summed_up(self._read([*new.values()])), strict=True))
        if not texts:
            return Meanings(*np.zeros((2, 0, 0), np.float32), np.zeros(0), np.zeros(0, bool))  # type: ignore[call-arg]
        directions, tones, overall = map(np.array, zip(*map(self._phrases.__getitem__, keys), strict=True))
        subjects, issues = (unit(directions[:, kind].astype(np.float32)) for kind in (SUBJECT, ISSUE))
        return Meanings(subjects, issues, tones, overall)

    @cached_property
    def _lender(self) -> "Tagging":
        """Whose vectors count. The shipped taggers lend theirs to one that has none."""
        if self._tagger.folder is None or TaggerFolder.open(self._tagger.folder).has_vectors:
            return self
        return Tagging(OpinionTagger(lang=self._tagger.lang, device=self._tagger.device), keep=self._keep)

    def _with_lent_vectors(self, tagged: Tagged) -> Tagged:
        said = tagged.table[["clause", "language"]].to_numpy()
        texts = [_readable(Text(clause, [Answer(None, 0, len(clause))], code)) for clause, code in said]
        if not texts:
            return tagged
        directions, _, overall = zip(*_summed_up(self._lender._read(texts)), strict=True)
        return Tagged(tagged.table.assign(overall=overall), np.array(directions))

    @evicting()
    def _read(
        self,
        texts: Sequence[Text],
        workers: Workers = ALONE,
        progress: Progress = silent,
        wanted: np.ndarray | None = None,
        *,
        wholes: bool = True,
    ) -> Tagged:
        """With `wholes`, each text's mentions are followed by a row without a polarity, for the whole text.

        A killed run loses one batch's work. A batch that was cached whole serves any part of it.
        """
        is_wanted = np.isin(np.arange(len(texts)), np.arange(len(texts)) if wanted is None else wanted)
        plans = []
        for span in slices(len(texts), TEXTS_AT_ONCE):
            rows, path = np.arange(span.start, span.stop), self._path(texts[span])
            if is_wanted[rows].mean() < _MOSTLY and not (self._keep and path.is_file()):
                rows = rows[is_wanted[rows]]
                path = self._path([texts[row] for row in rows])
            plans += [(rows, path, self._keep and _loaded(path) is not None)] if is_wanted[rows].any() else []
        absent = ([texts[row] for row in rows] for rows, _, is_kept in plans if not is_kept)
        readings, parts = tag_batches(absent, self._tagger, workers), []
        for rows, path, is_kept in plans:
            if not (found := _loaded(path) if is_kept else None):
                found = _gathered(
                    self._tagger.read_texts([texts[row] for row in rows]) if is_kept else next(readings)
                )
                if self._keep:
                    keep_private(path, partial(_save, found))
            found.table["row"] = rows[found.table["row"]]
            parts.append(
                found.only(
                    is_wanted[found.table["row"]] & (wholes | found.table["polarity"].notna().to_numpy())
                )
            )
            progress("Tagging", int(rows[-1]) + 1, len(texts))
        parts = [part for part in parts if len(part.table)] or parts[:1] or [_gathered([])]
        table = pd.concat([part.table for part in parts], ignore_index=True)
        return Tagged(table, np.concatenate([part.directions for part in parts]))

    def _path(self, batch: Sequence[Text]) -> Path:
        precision = choose_precision(self._tagger.precision, choose_device(self._tagger.device))
        folders = [self._tagger.folder] if self._tagger.folder else sorted(SHIPPED.iterdir())
        key = [_code_version(), [sha256(folder / FILES[0]) for folder in folders], precision, batch]
        return cache_path("mentions", f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()[:24]}.parquet")


def with_words(table: pd.DataFrame, texts: Mapping[int, str]) -> pd.DataFrame:
    """With each mention's `term`, `clause` and `sentence`, cut from the text of its `row`."""

    def cut(prefix: str) -> pd.api.extensions.ExtensionArray:
        spans = zip(
            *(table[name].tolist() for name in ("row", f"{prefix}start", f"{prefix}end")), strict=True
        )
        return pd.array([None if a is pd.NA else quoted(texts[row], a, b) for row, a, b in spans], "string")

    return table.assign(term=cut(""), clause=cut("clause_"), sentence=cut("sentence_"))


def _readable(text: Text) -> Text:
    return text if text.language in LANGUAGES else text._replace(language="en")


def _summed_up(read: Tagged) -> list[tuple[Directions, float, bool]]:
    """For each text: the mean of its mentions, or else the whole text."""
    polarity = read.table["polarity"].map({"positive": 1.0, "negative": -1.0}).astype(float).fillna(0)
    tones, overall = (polarity * read.table["confidence"]).to_numpy(), read.table["overall"].to_numpy()
    ends = np.flatnonzero(read.table["polarity"].isna())
    own = [slice(first, max(end, first + 1)) for first, end in zip([0, *ends[:-1] + 1], ends, strict=True)]
    return [
        (read.directions[rows].mean(0).round().astype(np.int8), tones[rows].mean(), overall[rows].all())
        for rows in own
    ]


def _gathered(readings: Sequence[Reading]) -> Tagged:
    whole = Opinion(None, None, 0, 0, 0, 0, None, 0)  # type: ignore[arg-type]
    read = [(row, reading) for row, reading in enumerate(readings) if len(reading.vectors)]
    rows = [(row, *one, r.stars, r.language) for row, r in read for one in (*r.opinions, whole)]
    table = pd.DataFrame(rows, columns=["row", *Opinion._fields, "stars", "language"]).astype(_TYPES)
    return Tagged(table, np.concatenate([r.vectors for _, r in read] or [np.zeros((0, 2, 0), np.int8)]))


def _save(found: Tagged, path: Path) -> None:
    table = found.table.assign(directions=[one.tobytes() for one in found.directions])
    table.to_parquet(path, index=False, write_page_checksum=True)


def _loaded(path: Path) -> Tagged | None:
    with suppress(OSError, ValueError, KeyError, pa.ArrowException):  # Absent or damaged: make it again.
        table = pq.read_table(path, page_checksum_verification=True).to_pandas()
        directions = np.frombuffer(b"".join(table.pop("directions")), np.int8).reshape(len(table), 2, -1)
        mark_used(path)
        return Tagged(table.astype(_TYPES), directions)
    return None


@cache
def _code_version() -> list[str]:
    return [sha256(file) for file in [*sorted(SHIPPED.parent.glob("*.py")), Path(__file__)]]
