"""`train` and `RatingModel`: the public face of ratings."""

import copy
import logging
import shutil
import tempfile
import time
import weakref
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from hetero_sentiment.analysis.themes.codebook import read_codebook
from hetero_sentiment.graph.edges import SIDES
from hetero_sentiment.ratings.aspects.effects import aspect_effects
from hetero_sentiment.ratings.evaluation.held_out import rows_of_split
from hetero_sentiment.ratings.evaluation.metrics import evaluation
from hetero_sentiment.ratings.families.family import Family
from hetero_sentiment.ratings.families.presets import OWN, checked_family, family_for
from hetero_sentiment.ratings.inference.erasure import forgotten
from hetero_sentiment.ratings.inference.explanations import explanation
from hetero_sentiment.ratings.inference.node_vectors import nearest, node_vectors
from hetero_sentiment.ratings.inference.predictor import Predictor
from hetero_sentiment.ratings.inference.record import Record
from hetero_sentiment.ratings.inference.updates import updated
from hetero_sentiment.ratings.report.page import report_page
from hetero_sentiment.ratings.settings import chosen_settings
from hetero_sentiment.ratings.storage import model_folder
from hetero_sentiment.ratings.streaming import chunks_to_predict, predictions, with_predictions
from hetero_sentiment.ratings.training.checkpoints import checkpoint_path
from hetero_sentiment.ratings.training.pipeline import Run, train_model
from hetero_sentiment.ratings.training.processes import processes
from hetero_sentiment.reviews.cells import from_records
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.in_memory import Data, as_source
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.side_tables import Asked, Names
from hetero_sentiment.reviews.sources import Source
from hetero_sentiment.reviews.suggestions import as_flags
from hetero_sentiment.reviews.table import Reviews, load_reviews
from hsent_core.atomic import atomic
from hsent_core.encoder.hardware import choose_device
from hsent_core.errors import UsageError
from hsent_core.locks import claimed
from hsent_core.outputs import opens_with, refuse_other_kind, refuse_overwrite
from hsent_core.progress import Progress, silent
from hsent_core.workers import Workers

log = logging.getLogger(__name__)


class RatingModel:
    """Predicts a review's rating from its text, user and product. Get one from `train` or `load`."""

    def __init__(self, predictor: Predictor, record: Record) -> None:
        self._predictor, self._record = predictor, record
        self._warned: set[str] = set()
        self._vectors = cache(partial(node_vectors, predictor))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the files of the model's folder, so that it works on any machine."""
        with tempfile.TemporaryDirectory() as scratch:
            self.save(folder := Path(scratch, "model"))
            files = {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.*")}
        encoder, family = self._predictor.encoder, self._predictor.family
        own = type(family) if family.settings.preset.startswith(OWN) else None
        return _unpickled, (files, "auto" if encoder and encoder.device == "cuda" else "cpu", own)

    def __deepcopy__(self, memo: object = None) -> "RatingModel":
        """No method changes a model, so a copy shares its parts."""
        return RatingModel(self._predictor, self._record)

    __copy__ = __deepcopy__

    def __repr__(self) -> str:
        preset, reviews = self._predictor.family.settings.preset, len(self._predictor.graph.edges)
        return f"<RatingModel: {preset}, {reviews:,} reviews in its graph>"

    @classmethod
    def load(
        cls, folder: str | Path, *, device: str = "auto", family: type[Family] | None = None
    ) -> "RatingModel":
        """Open a model folder, offline. It runs no code but that of the `family` that it was trained with."""
        return cls(*model_folder.load(Path(folder), device, family))

    def save(self, folder: str | Path) -> None:
        """Write a self-contained folder. It may replace a model, whole or not at all, but no rival update."""
        model_folder.save(self._predictor, self._record, Path(folder))

    @property
    def metrics(self) -> dict[str, Any]:
        """From training: `dev` and `test` as `evaluate` gives them, `text_only`, `seconds` and `history`."""
        return copy.deepcopy(self._record.summary | {"history": self._record.history})

    @property
    def attributes(self) -> dict[str, str]:
        """The further columns that it reads, each with what it describes: `user`, `product` or `review`."""
        return {one.name: one.owner for one in self._predictor.graph.attributes}

    def predict(self, data: Data, *, read: ReadOptions | None = None) -> pd.DataFrame:
        """Every row of `data`, in order, with `predicted`, `expected` and a `p_<rating>` for each class.

        `data` is a DataFrame, a file, a list or Series of texts, or records with `text`, `user` and so on.
        A row without a text says how its user would rate its product.
        """
        source, read = as_source(data), read or ReadOptions()
        chunks = chunks_to_predict(self._predictor, source, read, self._record.conventions, self._warned)
        found = [with_predictions(self._predictor, chunk) for chunk in chunks]
        return found[0] if len(found) == 1 else pd.concat(found)

    def predict_records(self, records: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """`predicted`, `expected` and `probabilities` for records with a `text`, `user` and so on.

        For a few reviews this is quicker than `predict`, since it builds no table around them.
        """
        reviews = from_records(records, self._record.conventions)
        columns = predictions(self._predictor, reviews)
        ratings = [name.removeprefix("p_") for name in list(columns)[2:]]
        return [
            {
                "predicted": predicted,
                "expected": expected,
                "probabilities": dict(zip(ratings, rest, strict=True)),
            }
            for predicted, expected, *rest in zip(
                *(column.tolist() for column in columns.values()), strict=True
            )
        ]

    def evaluate(
        self,
        data: Source,
        *,
        split: str = "test",
        read: ReadOptions | None = None,
        progress: Progress = silent,
    ) -> dict[str, Any]:
        """Scores on one split of `data`. A review that the model learnt from never counts as a test."""
        reviews = self._read(data, read, progress)
        rows, predictor = rows_of_split(reviews, split, self._record.splits), self._predictor
        return evaluation(predictor.probabilities(rows, progress), rows, predictor.graph, predictor.scale)

    def explain(
        self,
        text: str,
        *,
        user: str = "",
        product: str = "",
        date: str | None = None,
        attributes: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """One prediction as a `base` and `parts` that add up to `expected`, and the `words` that move it."""
        cells = {"user": user, "product": product, "text": text, "date": date}
        if unknown := set(attributes or ()) - set(self.attributes):
            known = ", ".join(self.attributes) or "none"
            raise UsageError(f'The model has no attribute "{min(unknown)}". It has {known}.')
        return explanation(self._predictor, {**(attributes or {}), **cells}, self._record.conventions)

    def embed(self, side: str) -> pd.DataFrame:
        """A vector of length 1 for each "user" or each "product", indexed by its id."""
        return self._vectors(side).copy()

    def similar(self, *, user: str | None = None, product: str | None = None, top: int = 10) -> pd.DataFrame:
        """The `id` and `similarity` of the users most like a user, or the products most like a product."""
        if (user is None) == (product is None):
            raise UsageError("Name one user (--user) or one product (--product).")
        return nearest(
            self._vectors("product" if user is None else "user"), str(product if user is None else user), top
        )

    def aspects(self, *, product: str | None = None, user: str | None = None, top: int = 10) -> pd.DataFrame:
        """What training reviews praise and blame: `aspect`, `mentions`, `effect`, `interval`, `examples`."""
        ids = self._predictor.graph.ids
        return aspect_effects(self._record.opinions, ids, product=product, user=user, top=top)

    def report(
        self,
        data: Source,
        *,
        out: str | Path | None = None,
        force: bool = False,
        split: str = "test",
        read: ReadOptions | None = None,
        progress: Progress = silent,
    ) -> str:
        """A self-contained HTML page on this model and `data`. With `out`, it is also written there.

        Only with `force` does it replace a file that is no such report.
        """
        if out is not None and Path(out).is_dir():
            raise UsageError(f"{out} is a folder, and a report is a file. Name one, such as report.html.")
        if not isinstance(data, pd.DataFrame):  # An earlier report may lie among a folder's splits.
            refuse_overwrite(
                out, [path for path in Path(data).rglob("*.*") if path.suffix != ".html"] or [data]
            )
        refuse_other_kind(None if force else out, "a model's report", opens_with("<title>Ratings report"))
        reviews = self._read(data, read, progress)
        page = report_page(self._predictor, self._record, reviews, split, progress)
        if out is not None:
            with atomic(out) as new:
                new.write_text(page, encoding="utf-8")
        return page

    def update(
        self,
        data: Source,
        *,
        products: Source | None = None,
        users: Source | None = None,
        read: ReadOptions | None = None,
        progress: Progress = silent,
    ) -> "RatingModel":
        """A new model whose graph also has the rated reviews of `data`. Nothing is retrained."""
        names: dict = {side: [n for n, owner in self.attributes.items() if owner == side] for side in SIDES}
        asked = Asked.of(names, {"product": products, "user": users})
        reviews = self._read(data, read, progress)
        return RatingModel(*updated(self._predictor, self._record, reviews, asked, progress))

    def forget(self, *, user: str | None = None, product: str | None = None) -> "RatingModel":
        """A new model without one user's or one product's id, reviews, mentions and quotations."""
        return RatingModel(*forgotten(self._predictor, self._record, user=user, product=product))

    def _read(self, data: Source, read: ReadOptions | None, progress: Progress) -> Reviews:
        need_ids = "" if self._predictor.family.has("graph") else None
        read, conventions = read or ReadOptions(), self._record.conventions
        return load_reviews(
            data,
            read,
            need_ids=need_ids,
            need_text=self._predictor.family.has("text"),
            conventions=conventions,
            scale=self._predictor.scale.ratings.tolist(),
            progress=progress,
        )


def _unpickled(files: dict[str, bytes], device: str, family: type[Family] | None = None) -> RatingModel:
    folder = Path(tempfile.mkdtemp(prefix="hsent-model-"))
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    model = RatingModel.load(folder, device=device, family=family)
    # The encoder reads its files on first use, so they last as long as it does.
    weakref.finalize(model._predictor.encoder or model, shutil.rmtree, folder, ignore_errors=True)
    return model


def train(
    data: Source,
    *,
    preset: str | None = None,
    family: type[Family] | None = None,
    out: str | Path | None = None,
    product_attributes: Names = None,
    user_attributes: Names = None,
    features: Names = None,
    products: Source | None = None,
    users: Source | None = None,
    without: Iterable[str] | None = None,
    aspects: bool | None = None,
    themes: str | Path | None = None,
    encoder: str | Path | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    split_by: str | None = None,
    config: str | Path | Mapping[str, Any] | None = None,
    resume: bool = False,
    device: str = "auto",
    ray: bool = False,
    ray_address: str | None = None,
    read: ReadOptions | None = None,
    progress: Progress = silent,
) -> RatingModel:
    """Train on the train split of `data`, choose and calibrate on dev, and score dev and test.

    `data` is a DataFrame, a file, a folder of splits, or "demo", "imdb", "yelp13" or "yelp14". The
    arguments are the flags of `hsent train`; one left as None comes from `config` (a TOML file or
    a mapping), or else from the preset. With `out`, the model is saved there, and checkpoints for
    `resume` are kept beside it meanwhile. A `family` of your own takes the place of a preset.
    """
    began, device = time.monotonic(), choose_device(device)
    without = without if without is None or isinstance(without, str) else tuple(without)
    codebook, aspects = (None, aspects) if themes is None else (read_codebook(themes), True)
    if family and preset:
        raise UsageError("Pass a preset or a family, not both.")
    preset = OWN + checked_family(family).__name__ if family else preset
    flags = {"preset": preset, "without": without, "aspects": aspects, "epochs": epochs, "seed": seed}
    encoder = encoder and str(encoder)
    kind = family_for(chosen_settings(config, device, **flags, encoder=encoder, split_by=split_by), family)
    asked = Asked.of(
        {"product": product_attributes, "user": user_attributes, "review": features},
        {"product": products, "user": users},
    )
    if asked.owners and not kind.has("attributes"):
        raise UsageError(f"The preset {kind.settings.preset} reads no attributes. Choose fast or best.")
    if set(asked.owners.values()) - {"review"} and not kind.has("graph"):
        raise UsageError("Attributes are nodes of the graph. Without it, pass their columns as --feature.")
    if out is not None:
        model_folder.check_destination(Path(out))
    elif resume:
        raise UsageError("Resuming needs the unfinished run's --out.")
    checkpoint = None if out is None else checkpoint_path(Path(out))
    with processes(device) as team, nullcontext() if out is None or team.rank else claimed(out):
        advice = ", or train --without graph" if kind.has("text") else ""
        need_ids = advice if kind.has("graph") else None
        reviews = load_reviews(
            data,
            read or ReadOptions(),
            need_ids=need_ids,
            need_text=kind.has("text"),
            conventions=Conventions(attributes=asked.columns),
            required=asked.columns,
            spool=True,
            progress=progress,
        )
        if reviews.suggested and kind.has("attributes") and kind.has("graph"):
            log.info("Training could also read: %s", as_flags(reviews.suggested))
        run = Run(device, team, Workers(ray, ray_address), progress)
        with run.workers.connected():
            predictor, record = train_model(
                reviews, kind, run, asked=asked, codebook=codebook, checkpoint=checkpoint, resume=resume
            )
        record.summary["seconds"] = time.monotonic() - began
        model = RatingModel(predictor, record)
        if out is not None and checkpoint and not team.rank:
            model.save(out)
            checkpoint.unlink(missing_ok=True)
    return model
