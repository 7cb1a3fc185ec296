"""Scoring methods against labelled documents."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from hsent_core.progress import Progress, silent
from keyext.evaluation.gold import Data, load_gold
from keyext.evaluation.matching import CUTS, f1_scores
from keyext.extractor import KeyphraseExtractor


def evaluate(
    data: Data,
    methods: str | Iterable[str] = "fitted",
    *,
    text_col: str | Sequence[str] | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> dict[str, Any]:
    """The count of `documents`, and under `methods` each one's precision, recall, F1 and `seconds`.

    `data` is `inspec`, `semeval2010`, a path, or documents with `keyphrases`. `options` go to
    `KeyphraseExtractor`. The seconds leave out loading.
    """
    documents = load_gold(data, text_col=text_col, encoding=encoding, progress=progress)
    methods = [methods] if isinstance(methods, str) else list(methods)
    without_ranker = {**options, "ranker": None} if "fitted" in methods else options
    extractors = {m: KeyphraseExtractor(m, **(options if m == "fitted" else without_ranker)) for m in methods}
    results = {}
    for method, extractor in extractors.items():
        if extractor._ranker:
            extractor._ranker.warn_if_fitted_on(documents)
        started = time.perf_counter()
        ranked = extractor.rank_many(documents, max(CUTS), progress=progress)
        predictions = [[phrase.text for phrase in phrases] for phrases in ranked]
        seconds = time.perf_counter() - started
        results[method] = {**f1_scores(documents, predictions), "seconds": round(seconds, 3)}
    return {"documents": len(documents), "methods": results}
