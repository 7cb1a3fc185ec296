"""Finding a corpus's themes, and sorting its documents into them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import tee

import numpy as np

from hsent_core import MULTILINGUAL_ENCODER
from hsent_core.clustering import cluster, typical
from hsent_core.encoder import DEFAULT_ENCODER, Encoder, Vectors, unit
from hsent_core.errors import DataError
from hsent_core.language import AUTO, languages_of
from hsent_core.progress import Progress, silent
from keyext.documents import Document
from keyext.extractor import KeyphraseExtractor
from keyext.text.languages import LANGUAGES
from keyext.themes.naming import Digest, Namer
from keyext.themes.storage import Examples

OTHER = "Other"

_TYPICAL, _EXAMPLES, _CANDIDATES = 3, 8, 100
_OPENING, _SUMMARY, _TITLE = 2000, 400, 80  # Characters.
_SAME_THEME = 0.3  # The mean cosine of two clusters' documents, once the corpus's mean is taken out.
_NEAR = {True: 0.25, False: 0.1}  # The least likeness to a theme with examples, and to a bare name.


@dataclass(frozen=True)
class Theme:
    theme: str
    documents: int
    phrases: list[str]
    typical: list[str]
    """The ids of the documents nearest to its centre."""
    titles: list[str]
    """Their titles, or else their first words."""


@dataclass(frozen=True)
class Grouping:
    themes: list[Theme]
    """Largest first."""
    assigned: list[tuple[str, str | None]]
    """Each document's id and theme. One without phrases has none."""
    examples: Examples


def group_documents(
    documents: Iterable[Document],
    top: int,
    given: Examples | None = None,
    *,
    lang: str = AUTO,
    device: str = "auto",
    progress: Progress = silent,
) -> Grouping:
    """Into the `given` themes, or else into at most `top` that are found."""
    ranker = "light" if lang.lower() in (AUTO, "en") else None
    extractor, (documents, copies) = (
        KeyphraseExtractor(lang=lang, ranker=ranker, device=device),
        tee(documents),
    )
    every = [
        Digest(one.id, one.title or "", [phrase.text for phrase in phrases], one.text[:_OPENING])
        for one, phrases in zip(documents, extractor.rank_many(copies, 10, progress=progress), strict=True)
    ]
    if not (digests := [one for one in every if one.phrases]):
        raise DataError("No document has a keyphrase, so there are no themes. Check --text-col.")
    summaries = [
        " ".join(f"{one.title}. {', '.join(one.phrases)}. {one.opening[:_SUMMARY]}".split()).lstrip(". ")
        for one in digests
    ]
    languages = (
        languages_of([one.opening for one in digests], LANGUAGES) if lang == AUTO else [extractor.lang]
    )
    encoder = Encoder(DEFAULT_ENCODER if set(languages) == {"en"} else MULTILINGUAL_ENCODER, device=device)
    vectors, namer = unit(encoder.embed(summaries, progress=progress)), Namer(digests, extractor.key)
    examples = given or _found(vectors, top, digests, summaries, namer)
    names = [*examples, OTHER]
    labels = _nearest(
        vectors, [unit(encoder.embed(texts or [name])) for name, texts in examples.items()], examples
    )
    themes = []
    for label in np.unique(labels):
        members = [digests[row] for row in _central_first(vectors, np.flatnonzero(labels == label))]
        titles = [" ".join((one.title or one.opening).split())[:_TITLE] for one in members[:_TYPICAL]]
        ids = [one.id for one in members[:_TYPICAL]]
        themes.append(Theme(names[label], len(members), namer.describe(members)[1], ids, titles))
    found = (names[label] for label in labels)
    assigned = [(one.id, next(found) if one.phrases else None) for one in every]
    return Grouping(sorted(themes, key=lambda one: (one.theme == OTHER, -one.documents)), assigned, examples)


def _found(vectors: Vectors, top: int, digests: list[Digest], summaries: list[str], namer: Namer) -> Examples:
    most, examples = min(top, max(2, len(vectors) // 6)), dict[str, list[str]]()
    labels = cluster(vectors - 0.9 * vectors.mean(0), np.ones(len(vectors)), likeness=_SAME_THEME, most=most)
    for label in range(labels.max() + 1):
        members = _central_first(vectors, np.flatnonzero(labels == label))
        pool = members[:: len(members) // _CANDIDATES + 1]
        name = namer.describe([digests[row] for row in pool])[0]
        chosen = pool[typical(vectors[pool], vectors[members].mean(0), _EXAMPLES)]
        examples[name + f" ({label + 1})" * (name in (*examples, OTHER))] = [summaries[row] for row in chosen]
    return examples


def _nearest(vectors: Vectors, themes: list[Vectors], examples: Examples) -> np.ndarray:
    """The number of each document's theme, or the one after the last."""
    likeness = np.column_stack(
        [((vectors @ own.T).max(1) + vectors @ unit(own.mean(0))) / 2 for own in themes]
    )
    least = np.array([_NEAR[bool(texts)] for texts in examples.values()])[likeness.argmax(1)]
    return np.where(likeness.max(1) >= least, likeness.argmax(1), len(themes))


def _central_first(vectors: Vectors, members: np.ndarray) -> np.ndarray:
    return members[np.argsort(-vectors[members] @ vectors[members].mean(0), kind="stable")]
