"""Fitting a ranker to a user's own labelled documents."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hsent_core.encoder import Encoder
from hsent_core.errors import DataError, UsageError
from hsent_core.language import AUTO, languages_of
from hsent_core.outputs import refuse_overwrite
from hsent_core.progress import Progress, silent
from keyext.documents import Document, batches
from keyext.evaluation.gold import Data, load_gold
from keyext.evaluation.matching import CUTS, f1_scores, gold_keys, match_key
from keyext.extractor import KeyphraseExtractor
from keyext.ranker.features import WINDOW, PhraseFeatures
from keyext.ranker.ranker import Design, Ranker, fingerprint
from keyext.ranker.storage import load_ranker, save_ranker
from keyext.ranker.training import Example, random_network, train
from keyext.selection import Selector
from keyext.text.candidates import Candidate, CandidateFinder
from keyext.text.languages import LANGUAGES, get_language
from keyext.text.token_vectors import analyse_and_encode

FEWEST_DOCUMENTS = 10
_FOLDS = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Labelled:
    """A document with its candidates' features and labels (n,), to train on or to rank again."""

    document: Document
    features: PhraseFeatures
    labels: NDArray[np.bool_]
    candidates: list[Candidate]
    spellings: dict[str, str]

    def example(self, names: list[str]) -> Example:
        return Example(
            self.features.matrix(names), self.features.vectors, self.features.document, self.labels
        )

    def predict(self, ranker: Ranker, selector: Selector) -> list[str]:
        scores = ranker.score(self.features)
        chosen = selector.select(self.candidates, scores, max(CUTS), lambda c: self.spellings[c.key])
        return [self.spellings[candidate.key] for candidate, _ in chosen]


def fit(
    data: Data,
    output: str | Path,
    *,
    style: str | None = None,
    ranker: str | Path | None = None,
    lang: str = AUTO,
    encoder: str | Path | None = None,
    device: str = "auto",
    text_col: str | Sequence[str] | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Fit a ranker to documents with `keyphrases`, starting from `ranker`, and write it to `output`.

    Returns the count of `documents` and `folds`, the `baseline`'s name, and precision, recall and F1
    `before`, `after` (cross-validated) and as the `gain`. Without a gain, the ranker that it started from is
    written, and `kept` is true.
    """
    refuse_overwrite(output, [path for path in (data, ranker) if isinstance(path, str | Path)])
    if Path(output).is_dir():
        raise UsageError(f"{output} is a folder. Name a file, such as {Path(output, 'ranker.json')}.")
    name = Path(data).name if isinstance(data, str | Path) else "documents"
    gold = load_gold(data, text_col=text_col, encoding=encoding, progress=progress)
    documents = [document for document in gold if document.keyphrases]
    _require_enough(len(documents), name, "with keyphrases")
    if lang == AUTO:  # A ranker is for one language.
        codes = languages_of([document.text for document in documents], LANGUAGES)
        lang = max(codes, key=codes.count)
        documents = [document for document, code in zip(documents, codes, strict=True) if code == lang]
    base = load_ranker(ranker, lang := get_language(lang).code).in_style(style)
    base.check(lang, None if base.encoder or encoder is None else str(encoder))
    _require_enough(sum(not base.has_seen(d) for d in documents), name, f"that {base.name} was not fitted on")

    local = str(Path(encoder).resolve() if Path(encoder).is_dir() else encoder) if encoder else None
    chosen = base.encoder if local is None or base.was_fitted_with(local) else local
    source = base.encoder_source(local or chosen) if chosen and chosen == base.encoder else chosen
    model = Encoder(source, device=device) if source else None
    labelled = list(label(documents, lang, model, base.design, progress))
    _require_enough(sum(True in item.labels for item in labelled), name, "with a keyphrase in their text")
    documents = [item.document for item in labelled]
    selector = Selector(lang, nested=True, crowding=base.design.crowding, nesting=base.design.nesting)
    if chosen == base.encoder:
        start, before = base, [item.predict(base, selector) for item in labelled]
    else:
        start = _for_another_encoder(base, labelled)
        ranked = KeyphraseExtractor(ranker=base, lang=lang, device=device).rank_many(
            documents, progress=progress
        )
        before = [[phrase.text for phrase in phrases] for phrases in ranked]

    after = _cross_validate(start, labelled, selector, progress)
    new = [not base.has_seen(document) for document in documents]
    scores = {
        name: f1_scores(list(compress(documents, new)), compress(found, new))
        for name, found in (("before", before), ("after", after))
    }
    gain = {key: value - scores["before"][key] for key, value in scores["after"].items()}
    if kept := gain["f1@5"] + gain["f1@10"] <= 0 and chosen == base.encoder:
        log.info("Fitting did no better than %s, so that is kept. More documents may help.", base.name)
        save_ranker(base, output)
    else:
        fitted_on = [*base.fitted_on, f"{name} ({len(documents):,} documents)"]
        seen, fitted = base.fingerprints | set(map(fingerprint, documents)), _adapt(start, labelled)
        save_ranker(
            replace(fitted, language=lang, encoder=chosen, fitted_on=fitted_on, fingerprints=seen), output
        )
    counts = {"documents": len(documents), "folds": _FOLDS}
    return {**counts, "baseline": base.name, **scores, "gain": gain, "kept": kept}


def label(
    documents: Sequence[Document],
    lang: str,
    encoder: Encoder | None,
    design: Design,
    progress: Progress = silent,
) -> Iterator[Labelled]:
    """Describe each document that has candidates, and mark those that are its keyphrases."""
    finder, done = CandidateFinder(lang, design.grammar), 0
    for batch in batches(documents):
        for document, (analysis, windows) in zip(
            batch, analyse_and_encode(batch, finder, encoder, WINDOW, design.opening), strict=True
        ):
            if analysis.candidates:
                described = design.describe(analysis, windows, encoder)
                candidates = [analysis.candidates[index] for index in described.shortlist]
                spellings, gold = {c.key: analysis.spelling(c) for c in candidates}, gold_keys(document)
                labels = np.array([match_key(spelling) in gold for spelling in spellings.values()])
                yield Labelled(document, described, labels, candidates, spellings)
        progress("Describing", done := done + len(batch), len(documents))


def _require_enough(count: int, name: str, condition: str) -> None:
    if count < FEWEST_DOCUMENTS:
        raise DataError(
            f"Fitting needs {FEWEST_DOCUMENTS} documents {condition}, and {name} has {count}. Add more."
        )


def _for_another_encoder(base: Ranker, labelled: list[Labelled]) -> Ranker:
    """`base`, with the features' scales and the vectors' projection initialised for a new encoder."""
    examples = [item.example(base.features) for item in labelled]
    fresh = random_network(examples, hidden=1, projected=base.network.projection.shape[1])
    network = replace(
        base.network,
        mean=fresh.mean,
        scale=fresh.scale,
        projection=fresh.projection / np.float32(10),
        context=fresh.context,
    )
    return replace(base, network=network, layers=None)


def _adapt(start: Ranker, labelled: list[Labelled]) -> Ranker:
    start = max(map(start.in_style, [None, *start.styles]), key=lambda one: _likelihood(one, labelled[:200]))
    examples = [item.example(start.features) for item in labelled]
    steps = min(10 + len(labelled) // 2, 1000)  # Few documents leave it close to where it started.
    # The user's own labels now say whether a part of a noun phrase will do.
    network, _ = train(start.network, examples, steps=steps, rate=2e-3)
    return replace(start, network=network, part_discount=0.0)


def _likelihood(ranker: Ranker, labelled: list[Labelled]) -> float:
    """Of the keyphrases, among their documents' candidates, whatever their number."""
    scores = (ranker.score(item.features) + 1e-9 for item in labelled)
    return sum(np.log(own[item.labels] / own.sum()).sum() for own, item in zip(scores, labelled, strict=True))


def _cross_validate(
    start: Ranker, labelled: list[Labelled], selector: Selector, progress: Progress
) -> list[list[str]]:
    # Copies of a document share a fold, or each would be scored by a ranker that had learnt the other.
    prints = [fingerprint(item.document) for item in labelled]
    folds = np.unique(prints, return_inverse=True)[1] % _FOLDS
    rankers = []
    for fold in range(_FOLDS):
        others = [item for item, its_fold in zip(labelled, folds, strict=True) if its_fold != fold]
        rankers.append(_adapt(start, others) if others else start)
        progress("Cross-validating", fold + 1, _FOLDS)
    return [item.predict(rankers[fold], selector) for item, fold in zip(labelled, folds, strict=True)]
