"""The model folder: JSON, safetensors and Parquet only, so that opening a stranger's runs no code.

docs/formats.md describes it. A released format must open for good: to change it, raise `FORMAT`
and read the old one too.
"""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from safetensors import SafetensorError, safe_open
from scipy import sparse

from hetero_sentiment.graph.edges import ANONYMOUS, SIDES, Edges, node_ids
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.ratings.aspects.opinions import ASPECTS, MENTIONS
from hetero_sentiment.ratings.aspects.tagged import TaggedOpinions
from hetero_sentiment.ratings.features.ngrams import Ngrams
from hetero_sentiment.ratings.features.ridge import Ridge
from hetero_sentiment.ratings.features.text_scores import TextScorer
from hetero_sentiment.ratings.inference.predictor import Predictor
from hetero_sentiment.ratings.inference.record import Record
from hetero_sentiment.ratings.storage.array_file import read_arrays, write_arrays
from hetero_sentiment.ratings.storage.format1_opinions import LEXICON, LexiconOpinions
from hetero_sentiment.ratings.storage.manifest import FORMAT, Manifest
from hsent_core.atomic import atomic
from hsent_core.cache import sha256
from hsent_core.encoder import Encoder
from hsent_core.encoder.checkpoint import FILES
from hsent_core.encoder.hardware import choose_device
from hsent_core.errors import DataError, UsageError, first_line

_MANIFEST = "model.json"
_CHECKED = (
    "ids.json",
    "arrays.safetensors",
    ASPECTS,
    MENTIONS,
    LEXICON,
    *(f"encoder/{file}" for file in FILES),
)
_OURS = {_MANIFEST, "metrics.json", "encoder", *_CHECKED}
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
        if path.relative_to(folder).as_posix() not in _OURS or not (folder / "arrays.safetensors").exists():
            raise UsageError(f"Saving a model as {folder} would delete {path}. Choose another folder.")


def added_reviews_lost(folder: Path, base: Predictor, updated: Predictor) -> int:
    """If `folder` holds another update of `base`, how many of the reviews that it added `updated` lacks."""
    try:
        with safe_open(folder / "arrays.safetensors", "np") as arrays:
            stored = arrays.get_tensor("graph/fingerprint")
    except (OSError, SafetensorError):
        return 0
    is_sibling = np.isin(base.graph.edges.fingerprint, stored).all()
    return int(is_sibling and (~np.isin(stored, updated.graph.edges.fingerprint)).sum())


def save(predictor: Predictor, record: Record, folder: Path) -> None:
    check_destination(folder)
    ids, graph = _flatten(predictor.graph)
    groups = {
        "graph": graph,
        "splits": record.splits,
        "network": {name: part.cpu().numpy() for name, part in predictor.network.state_dict().items()},
        **{name: asdict(channel) for name in _CHANNELS if (channel := getattr(predictor.scorer, name))},
    }
    if not record.conventions.first_release:
        _ = predictor.sampler  # It fills `derived`.
        groups["derived"] = predictor.graph.derived
    with atomic(folder) as new:
        new.mkdir()
        write_arrays(new / "arrays.safetensors", groups)
        _write_json(new / "ids.json", ids, indent=None)
        _write_json(new / "metrics.json", record.summary | {"history": record.history})
        if predictor.encoder:
            predictor.encoder.checkpoint.copy_to(new / "encoder")
        if record.opinions:
            record.opinions.save(new)
        digests = {name: sha256(new / name) for name in _CHECKED if (new / name).exists()}
        precision = predictor.encoder.precision if predictor.encoder else None
        parts = predictor.scale, predictor.calibration, record.conventions, digests
        _write_json(new / _MANIFEST, Manifest(predictor.family, precision, *parts).to_json())


def load(folder: Path, device: str) -> tuple[Predictor, Record]:
    device = choose_device(device)
    if not (folder / _MANIFEST).is_file():
        raise DataError(f"{folder} is not a model folder: it has no {_MANIFEST}. Make one with hsent train.")
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        newer = manifest["format"] > FORMAT
        if not newer:
            return _load(folder, Manifest.from_json(manifest), device)
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else first_line(error)
        raise DataError(f"The model {folder} is damaged ({cause}). Copy or train it again.") from error
    raise DataError(
        f"The model {folder} has format {manifest['format']}, and this version reads up to {FORMAT}. "
        "Upgrade hetero-sentiment."
    )


def _load(folder: Path, manifest: Manifest, device: str) -> tuple[Predictor, Record]:
    family, config, scale = manifest.family, manifest.family.config, manifest.scale
    by_lexicon = LEXICON in manifest.sha256  # Trained in format 1, though it may have been saved again since.
    for name in [name for name in _CHECKED if family.has("text") or not name.startswith("encoder/")]:
        if (name in (ASPECTS, MENTIONS) and not config.aspects) or (name == LEXICON and not by_lexicon):
            continue
        if not (folder / name).is_file() or sha256(folder / name) != manifest.sha256[name]:
            raise ValueError(f"{name} is missing or has changed")
    groups = read_arrays(folder / "arrays.safetensors")
    encoder = None
    if family.has("text"):
        # int8 shifts vectors a little, so only a model that was fitted on them gets it, where it is safe.
        exact = device == "cpu" and manifest.precision != "int8"
        encoder = Encoder(
            (folder / "encoder").resolve(), device=device, precision="float32" if exact else "auto"
        )
        _ = encoder.checkpoint.digest  # Taken now, so that a later change to the folder shows.
    scorer = TextScorer(**{name: kind(**groups[name]) for name, kind in _CHANNELS.items() if name in groups})
    graph = _graph(json.loads((folder / "ids.json").read_bytes()), groups["graph"])
    graph.derived = groups.get("derived", {})
    network = family.network(graph, scale, encoder.dimension if encoder and family.reads_encoder else 0)
    weights = {name: torch.tensor(part) for name, part in groups["network"].items()}
    for (
        name,
        buffer,
    ) in network.named_buffers():  # The graph may have gained or lost its dates since training.
        buffer.resize_(weights.get(name, buffer).shape)
    network.load_state_dict(weights)
    summary = json.loads((folder / "metrics.json").read_bytes())
    history = summary.pop("history")
    summary = {name: summary[name] for name in ("data", "synthetic", "seconds", "dev", "test")} | summary
    opinions = (LexiconOpinions if by_lexicon else TaggedOpinions).load(folder) if config.aspects else None
    vocabulary = opinions.vocabulary if opinions else None
    predictor = Predictor(family, scale, encoder, scorer, graph, network, manifest.calibration, vocabulary)
    return predictor, Record(summary, history, groups["splits"], manifest.conventions, opinions)


def _flatten(graph: ReviewGraph) -> tuple[dict[str, list[str]], Arrays]:
    """The ids, with one empty id for all anonymous nodes, and the edges' arrays with codes into them."""
    arrays, ids = dict(vars(graph.edges)), {}
    for side in SIDES:
        codes, distinct = pd.factorize(graph.ids[side].where(~graph.ids[side].str.startswith(ANONYMOUS), ""))
        arrays[side], ids[side] = codes[arrays[side] - 1], distinct.tolist()
    aspects, polarity = arrays.pop("aspects"), arrays.pop("polarity")
    mentions = {"mention_starts": aspects.indptr, "mentions": aspects.indices}
    if polarity.shape[1]:
        mentions["polarities"] = polarity[aspects.tocoo().coords]
    return ids, arrays | mentions | {"aspect_count": np.array([aspects.shape[1]])}


def _graph(stored_ids: dict[str, list[str]], arrays: Arrays) -> ReviewGraph:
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
    return ReviewGraph.build(Edges(aspects=aspects, polarity=polarity, **arrays), ids)


def _write_json(path: Path, value: object, indent: int | None = 1) -> None:
    path.write_text(json.dumps(value, indent=indent, default=np.ndarray.tolist) + "\n")
