"""`RatingModel`: what a user does with a trained model."""

import copy
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from hetero_sentiment import storage
from hetero_sentiment.aspects.effects import aspect_effects
from hetero_sentiment.data import ReadOptions, Reviews, iter_unrated, load_reviews
from hetero_sentiment.evaluation.held_out import rows_of_split
from hetero_sentiment.evaluation.metrics import evaluation
from hetero_sentiment.explanation import explanation
from hetero_sentiment.models.predictor import Predictor
from hetero_sentiment.predicting import with_predictions
from hetero_sentiment.report.page import report_page
from hetero_sentiment.updating import updated
from hsent_core.errors import UsageError
from hsent_core.files import atomic, refuse_overwrite
from hsent_core.progress import Progress, silent

Data: TypeAlias = pd.DataFrame | str | Path


class RatingModel:
    """Predicts a review's rating from its text, user and product. Get one from `train` or `load`."""

    def __init__(self, predictor: Predictor, record: storage.Record) -> None:
        self._predictor, self._record = predictor, record

    def __repr__(self) -> str:
        predictor = self._predictor
        return (
            f"<RatingModel: {predictor.config.preset}, {len(predictor.graph.edges):,} reviews in its graph>"
        )

    @classmethod
    def load(cls, folder: str | Path, *, device: str = "auto") -> "RatingModel":
        """Open a model folder. This needs no network, and runs no code from the folder."""
        return cls(*storage.load(Path(folder), device))

    def save(self, folder: str | Path) -> None:
        """Write a self-contained folder. It may replace another model, and does so whole or not at all."""
        storage.save(self._predictor, self._record, Path(folder))

    @property
    def metrics(self) -> dict[str, Any]:
        """From training: `dev` and `test` as `evaluate` gives them, `seconds`, and each epoch's `history`."""
        return copy.deepcopy(self._record.summary | {"history": self._record.history})

    def predict(self, data: Data, *, read: ReadOptions | None = None) -> pd.DataFrame:
        """Every row of `data`, in order, with `predicted`, `expected` and a `p_<rating>` for each class."""
        pieces = iter_unrated(data, read or ReadOptions())
        return pd.concat([with_predictions(self._predictor, rows) for rows in pieces])

    def evaluate(
        self, data: Data, *, split: str = "test", read: ReadOptions | None = None, progress: Progress = silent
    ) -> dict[str, Any]:
        """Scores on one split of `data`. A review that the model learnt from never counts as a test."""
        reviews = self._read(data, read, progress)
        rows, predictor = rows_of_split(reviews, split, self._record.splits), self._predictor
        return evaluation(predictor.probabilities(rows, progress), rows, predictor.graph, predictor.scale)

    def explain(
        self, text: str, *, user: str = "", product: str = "", date: str | None = None
    ) -> dict[str, Any]:
        """One prediction as a `base` and `parts` that add up to `expected`, and the `words` that move it."""
        return explanation(self._predictor, {"user": user, "product": product, "text": text, "date": date})

    def aspects(self, *, product: str | None = None, user: str | None = None, top: int = 10) -> pd.DataFrame:
        """What training reviews praise and blame: `aspect`, `mentions`, `effect`, `interval`, `examples`."""
        graph = self._predictor.graph
        return aspect_effects(self._record.opinions, graph, product=product, user=user, top=top)

    def report(
        self,
        data: Data,
        *,
        out: str | Path | None = None,
        split: str = "test",
        read: ReadOptions | None = None,
        progress: Progress = silent,
    ) -> str:
        """A self-contained HTML page on this model and `data`. With `out`, it is also written there."""
        if out is not None and Path(out).is_dir():
            raise UsageError(f"{out} is a folder, and a report is a file. Name one, such as report.html.")
        if not isinstance(data, pd.DataFrame):  # An earlier report may lie among a folder's splits.
            refuse_overwrite(
                out, [path for path in Path(data).rglob("*.*") if path.suffix != ".html"] or [data]
            )
        reviews = self._read(data, read, progress)
        page = report_page(self._predictor, self._record, reviews, split, progress)
        if out is not None:
            with atomic(out) as new:
                new.write_text(page, encoding="utf-8")
        return page

    def update(
        self, data: Data, *, read: ReadOptions | None = None, progress: Progress = silent
    ) -> "RatingModel":
        """A new model whose graph also has the rated reviews of `data`. Nothing is retrained."""
        reviews = self._read(data, read, progress)
        return RatingModel(*updated(self._predictor, self._record, reviews, progress))

    def _read(self, data: Data, read: ReadOptions | None, progress: Progress) -> Reviews:
        need_ids = self._predictor.config.has("graph")
        return load_reviews(data, read or ReadOptions(), need_ids=need_ids, progress=progress)
