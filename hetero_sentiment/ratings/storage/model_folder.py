"""The model folder: JSON, safetensors and Parquet only, so that opening a stranger's runs no code.

docs/formats.md describes it. A released format must open for good: to change it, raise `FORMAT`
and add a step to `migrations.py`.
"""

import json
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from scipy import sparse

from hetero_sentiment.graph.edges import ANONYMOUS, SIDES, Edges, node_ids
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.ratings.aspects.opinions import Opinions
from hetero_sentiment.ratings.aspects.vocabulary import Vocabulary
from hetero_sentiment.ratings.families.family import Family
from hetero_sentiment.ratings.families.presets import WrongFamily, stored_family
from hetero_sentiment.ratings.features.ngrams import Ngrams
from hetero_sentiment.ratings.features.ridge import Ridge
from hetero_sentiment.ratings.features.text_scores import TextScorer
from hetero_sentiment.ratings.inference.calibration import Calibration
from hetero_sentiment.ratings.inference.predictor import Predictor
from hetero_sentiment.ratings.inference.record import Record
from hetero_sentiment.ratings.storage.array_file import read_arrays, write_arrays
from hetero_sentiment.ratings.storage.manifest import FORMAT, Manifest
from hetero_sentiment.ratings.storage.migrations import RETIRED_FILES, Contents, migrate
from hetero_sentiment.reviews.attributes import Attribute
from hetero_sentiment.reviews.scale import Scale
from hsent_core.atomic import atomic
from hsent_core.cache import sha256
from hsent_core.encoder import Encoder
from hsent_core.encoder.checkpoint import FILES
from hsent_core.encoder.hardware import choose_device
from hsent_core.errors import DataError, UsageError, first_line
from hsent_core.locks import claimed

_MANIFEST, _ARRAYS, _ASPECTS, _MENTIONS = (
    "model.json",
    "arrays.safetensors",
    "aspects.json",
    "mentions.parquet",
)
_ATTRIBUTES = "attributes.json"
_ENCODER = [f"encoder/{file}" for file in FILES]
_CHECKED = ("ids.json", _ATTRIBUTES, _ARRAYS, _ASPECTS, _MENTIONS, *_ENCODER)
_OURS = {_MANIFEST, "metrics.json", "encoder", *_CHECKED, *RETIRED_FILES}
_CHANNELS = {"ngrams": Ngrams, "of_ngrams": Ridge, "of_vectors": Ridge}
_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError, SafetensorError)

Arrays = dict[str, np.ndarray]


def check_destination(folder: Path) -> None:
    """A model replaces another model, and nothing else."""
    if not folder.exists():
        parent = next(parent for parent in folder.resolve().parents if parent.exists())
        if not parent.is_dir():
            raise UsageError(f"Cannot make {folder}, since {parent} is a file. Choose another folder.")
        return
    if folder.samefile(Path.cwd()):
        raise UsageError("A model cannot replace the current folder. Name one in it, such as model.")
    if not folder.is_dir():
        raise UsageError(f"{folder} is a file, and a model is a folder. Choose another name.")
    for path in folder.rglob("*"):
        if path.relative_to(folder).as_posix() not in _OURS or not (folder / _ARRAYS).exists():
            raise UsageError(f"Saving a model as {folder} would delete {path}. Choose another folder.")


def _refuse_lost_update(folder: Path, base: np.ndarray, graph: ReviewGraph) -> None:
    """`folder` may hold another update of the same `base`, whose reviews must not vanish."""
    try:
        with safe_open(folder / _ARRAYS, "np") as arrays:
            stored = arrays.get_tensor("graph/fingerprint")
    except (OSError, SafetensorError):
        return
    if np.isin(base, stored).all() and (
        lost := (~np.isin(stored, np.r_[base, graph.edges.fingerprint])).sum()
    ):
        raise UsageError(
            f"{folder} holds an earlier update, with {lost:,} reviews that this one lacks. "
            f"To keep them, update {folder} itself into a new folder. To drop them, delete it first."
        )


def save(predictor: Predictor, record: Record, folder: Path) -> None:
    check_destination(folder)
    ids, graph = _flatten(predictor.graph)
    _ = predictor.sampler  # It fills `derived`.
    groups = {
        "graph": graph,
        "derived": predictor.graph.derived,
        "splits": record.splits,
        "network": {name: part.cpu().numpy() for name, part in predictor.network.state_dict().items()},
        **{name: asdict(channel) for name in _CHANNELS if (channel := getattr(predictor.scorer, name))},
    }
    with nullcontext() if record.base is None else claimed(folder), atomic(folder) as new:
        if record.base is not None:
            _refuse_lost_update(folder, record.base, predictor.graph)
        new.mkdir()
        write_arrays(new / _ARRAYS, groups)
        _write_json(new / "ids.json", ids, indent=None)
        _write_json(new / "metrics.json", record.summary | {"history": record.history})
        if attributes := predictor.graph.attributes:
            _write_json(new / _ATTRIBUTES, list(map(asdict, attributes)), indent=None)
        if predictor.encoder:
            predictor.encoder.checkpoint.copy_to(new / "encoder")
        if opinions := record.opinions:
            aspects = {
                "points": opinions.points,
                "aspects": opinions.vocabulary.variants,
            }
            _write_json(new / _ASPECTS, aspects)
            (new / _MENTIONS).write_bytes(opinions.packed)
        manifest = {
            "format": FORMAT,
            "config": predictor.family.settings.model_dump(),
            "precision": predictor.encoder and predictor.encoder.precision,
            "scale": asdict(predictor.scale),
            "calibration": asdict(predictor.calibration),
            "reading": asdict(record.conventions),
            "sha256": {name: sha256(new / name) for name in _CHECKED if (new / name).exists()},
        }
        _write_json(new / _MANIFEST, manifest)


def load(folder: Path, device: str, family: type[Family] | None = None) -> tuple[Predictor, Record]:
    device = choose_device(device)
    if not (folder / _MANIFEST).is_file():
        raise DataError(f"{folder} is not a model folder: it has no {_MANIFEST}. Make one with hsent train.")
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] <= FORMAT:
            return _load(folder, _contents(folder, manifest), device, family)
    except WrongFamily:
        raise
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else first_line(error)
        raise DataError(f"The model {folder} is damaged ({cause}). Copy or train it again.") from error
    raise DataError(
        f"The model {folder} has format {manifest['format']}, and this version reads up to {FORMAT}. "
        "Upgrade hetero-sentiment."
    )


def _contents(folder: Path, manifest: dict[str, Any]) -> Contents:
    """The checked files, in today's format."""
    for name in _CHECKED:
        if manifest["sha256"].get(name) != (sha256(folder / name) if (folder / name).is_file() else None):
            raise ValueError(f"{name} is missing or has changed")
    contents = Contents(manifest, read_arrays(folder / _ARRAYS))
    if manifest["config"]["aspects"]:
        contents.aspects = json.loads((folder / _ASPECTS).read_bytes())
        contents.mentions = pd.read_parquet(folder / _MENTIONS) if manifest["format"] < FORMAT else None
    migrate(contents)
    return contents


def _load(
    folder: Path, contents: Contents, device: str, own: type[Family] | None
) -> tuple[Predictor, Record]:
    manifest, groups = Manifest(**contents.manifest), contents.arrays
    kind = stored_family(manifest.config["preset"], own)
    family = kind(
        kind.Settings(**{k: v for k, v in manifest.config.items() if k in kind.Settings.model_fields})
    )
    scale = Scale(np.array(manifest.scale.ratings), np.array(manifest.scale.shares))
    calibration = Calibration(manifest.calibration.sharpness, np.array(manifest.calibration.shifts))
    encoder = opinions = None
    if family.has("text"):
        # int8 shifts vectors a little, so only a model that was fitted on them gets it, where it is safe.
        precision = "float32" if device == "cpu" and manifest.precision != "int8" else "auto"
        if not manifest.sha256.keys() >= set(_ENCODER):
            raise ValueError("its encoder is missing")
        encoder = Encoder((folder / "encoder").resolve(), device=device, precision=precision)
        _ = encoder.checkpoint.digest  # Taken now, so that a later change to the folder shows.
    scorer = TextScorer(**{name: part(**groups[name]) for name, part in _CHANNELS.items() if name in groups})
    stored = (folder / _ATTRIBUTES).read_bytes() if _ATTRIBUTES in manifest.sha256 else b"[]"
    attributes = TypeAdapter(tuple[Attribute, ...]).validate_json(stored)
    graph = _graph(json.loads((folder / "ids.json").read_bytes()), groups["graph"], attributes)
    graph.derived = groups.get("derived", {})
    network = family.network(graph, scale, encoder.dimension if encoder and family.reads_encoder else 0)
    weights = {name: torch.tensor(part) for name, part in groups["network"].items()}
    for name, buffer in network.named_buffers():
        buffer.resize_(weights.get(name, buffer).shape)  # The graph may have gained or lost its dates.
    if own and {name: part.shape for name, part in network.state_dict().items()} != {
        name: part.shape for name, part in weights.items()
    }:
        raise WrongFamily(
            f"{folder} was trained with another network than {own.__name__} now makes. Train it again."
        )
    network.load_state_dict(weights)
    summary = json.loads((folder / "metrics.json").read_bytes())
    history = summary.pop("history")
    summary = {name: summary[name] for name in ("data", "synthetic", "seconds", "dev", "test")} | summary
    if aspects := contents.aspects:
        packed = (folder / _MENTIONS).read_bytes()
        opinions = Opinions(Vocabulary(aspects["aspects"]), float(aspects["points"]), packed)
        opinions = opinions if contents.mentions is None else opinions.holding(contents.mentions)
    vocabulary = opinions.vocabulary if opinions else None
    predictor = Predictor(family, scale, encoder, scorer, graph, network, calibration, vocabulary)
    return predictor, Record(summary, history, groups["splits"], manifest.reading, opinions)


def _flatten(graph: ReviewGraph) -> tuple[dict[str, list[str]], Arrays]:
    """The ids, with one empty id for all anonymous nodes, and the edges' arrays with codes into them."""
    arrays, ids = dict(vars(graph.edges)), {}
    for side in SIDES:
        codes, distinct = pd.factorize(graph.ids[side].where(~graph.ids[side].str.startswith(ANONYMOUS), ""))
        arrays[side], ids[side] = codes[arrays[side] - 1], distinct.tolist()
    aspects, polarity = arrays.pop("aspects"), arrays.pop("polarity")
    del arrays["attributes"]
    mentions = {"mention_starts": aspects.indptr, "mentions": aspects.indices}
    if polarity.shape[1]:
        mentions["polarities"] = polarity[aspects.tocoo().coords]
    return ids, arrays | mentions | {"aspect_count": np.array([aspects.shape[1]])}


def _graph(
    stored_ids: dict[str, list[str]], arrays: Arrays, attributes: tuple[Attribute, ...]
) -> ReviewGraph:
    starts, mentions, count = (arrays.pop(name) for name in ("mention_starts", "mentions", "aspect_count"))
    shape = (len(starts) - 1, count[0])
    aspects = sparse.csr_array((np.ones(len(mentions), np.float32), mentions, starts), shape)
    aspects.check_format()  # SciPy would otherwise follow a bad index out of bounds.
    polarity = aspects[:, :0]
    if "polarities" in arrays:
        polarity = sparse.csr_array((arrays.pop("polarities"), mentions, starts), shape)
    ids = {}
    for side in SIDES:
        codes, ids[side] = node_ids(
            pd.Categorical.from_codes(arrays[side], stored_ids[side]), arrays["fingerprint"]
        )
        arrays[side] = codes + 1
    edges = Edges(aspects=aspects, polarity=polarity, attributes=np.zeros((shape[0], 0), np.int32), **arrays)
    return ReviewGraph.build(edges, ids, attributes)


def _write_json(path: Path, value: object, indent: int | None = 1) -> None:
    path.write_text(json.dumps(value, indent=indent, default=np.ndarray.tolist) + "\n")
