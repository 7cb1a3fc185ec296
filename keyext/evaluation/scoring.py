"""Scoring methods against labelled documents."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from hsent_core.encoder import DEFAULT_ENCODER, Encoder
from hsent_core.errors import DataError, UsageError
from hsent_core.progress import Progress, silent
from keyext.documents import Document
from keyext.evaluation import paper
from keyext.evaluation.gold import Data, load_gold
from keyext.evaluation.matching import CUTS, f1_scores
from keyext.extractor import KeyphraseExtractor

log = logging.getLogger(__name__)


def evaluate(
    data: Data,
    methods: str | Iterable[str] = "fitted",
    *,
    protocol: str = "strict",
    text_col: str | Sequence[str] | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> dict[str, Any]:
    """The count of `documents`, and under `methods` each one's precision, recall, F1 and `seconds`.

    `data` is `inspec`, `semeval2010`, a path, or documents with `keyphrases`. `options` go to
    `KeyphraseExtractor`. The seconds leave out loading. The `strict` protocol scores what `rank` gives;
    `paper` prepares and scores documents as the code behind HGUKE's published table does.
    """
    if protocol not in ("strict", "paper"):
        raise UsageError(f'"{protocol}" is no known protocol. Choose strict or paper.')
    if protocol == "paper":
        _refuse_steering(options)
    strict = protocol == "strict"
    documents = load_gold(data, text_col=text_col, encoding=encoding, split_titles=strict, progress=progress)
    if not strict and any(document.title for document in documents):
        log.warning(
            "The paper's protocol leaves out a title that stands apart from its text, as JointGL does with "
            "headlines. To read a table's titles too, pass --text-col title --text-col text."
        )
    methods = [methods] if isinstance(methods, str) else list(methods)
    without_ranker = {**options, "ranker": None, "style": None} if "fitted" in methods else options
    extractors = {m: KeyphraseExtractor(m, **(options if m == "fitted" else without_ranker)) for m in methods}
    rankers = [extractor.ranker for extractor in extractors.values() if extractor.ranker]
    given, results = len(documents), {}
    documents = [d for d in documents if d.keyphrases and not any(ranker.has_seen(d) for ranker in rankers)]
    if not documents:
        raise DataError(f"The ranker was fitted on all {given:,} documents. Score it on others.")
    if len(documents) < given:
        log.warning(
            "Left out %d documents without labels, or that the ranker was fitted on.", given - len(documents)
        )
    for method, extractor in extractors.items():
        started = time.perf_counter()
        if strict:
            ranked = extractor.rank_many(documents, max(CUTS), progress=progress)
            predictions = [[phrase.text for phrase in phrases] for phrases in ranked]
        else:
            predictions = list(_rank_as_the_paper(extractor, documents, options.get("encoder"), progress))
        seconds = time.perf_counter() - started
        scores = (f1_scores if strict else paper.f1_scores)(documents, predictions)
        results[method] = {**scores, "seconds": round(seconds, 3)}
    return {
        "documents": len(documents),
        "left_out": given - len(documents),
        "protocol": protocol,
        "methods": results,
    }


def _refuse_steering(options: dict[str, Any]) -> None:
    unsteered = {"min_words": 1, "lang": "en", "candidates": "pattern"}
    for name, value in options.items():
        if (
            value
            and name not in ("ranker", "style", "encoder", "device")
            and value not in (unsteered.get(name), "auto")
        ):
            raise UsageError(
                f"The paper's protocol is for English and fixes the candidates, so it takes no {name}. "
                "Leave that out, or pass --protocol strict."
            )


def _rank_as_the_paper(
    extractor: KeyphraseExtractor, documents: list[Document], encoder_name: str | None, progress: Progress
) -> Iterator[list[str]]:
    # A method without an encoder still reads only as far as the others do, which a tokenizer decides.
    encoder = extractor.encoder or Encoder(encoder_name or DEFAULT_ENCODER, device="cpu")
    method = extractor.method
    prepared = paper.prepare(documents, encoder, vectors=bool(method.window))
    for done, (analysis, windows) in enumerate(prepared, 1):
        yield paper.ranking(method, analysis, windows)
        progress("Ranking", done, len(documents))
