"""The themes of a corpus: clusters of its documents, named by their keyphrases."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import tee

import numpy as np

from hsent_core.clustering import cluster
from hsent_core.encoder import DEFAULT_ENCODER, Encoder, unit
from hsent_core.errors import DataError
from hsent_core.progress import Progress, silent
from keyext.documents import Document, batches
from keyext.extractor import KeyphraseExtractor
from keyext.text.languages import MULTILINGUAL_ENCODER, get_language

_PHRASES, _TYPICAL = 8, 3
_OPENING = 600  # Characters. A document is known by its title, its keyphrases and its opening.
_SAME_THEME = 0.3  # The mean cosine of two clusters' documents, once the corpus's mean is taken out.


@dataclass(frozen=True)
class Theme:
    theme: str
    documents: int
    phrases: list[str]
    typical: list[str]
    """The ids of the documents nearest to its centre."""


def corpus_themes(
    documents: Iterable[Document],
    top: int,
    *,
    lang: str = "en",
    device: str = "auto",
    progress: Progress = silent,
) -> tuple[list[Theme], list[tuple[str, str | None]]]:
    """At most `top` themes, largest first, and each document's id and theme. One without phrases has none."""
    lang = get_language(lang).code
    extractor = KeyphraseExtractor(lang=lang, ranker="light" if lang == "en" else None, device=device)
    encoder = Encoder(DEFAULT_ENCODER if lang == "en" else MULTILINGUAL_ENCODER, device=device)
    documents, copies = tee(documents)
    ranked = extractor.rank_many(copies, 10, progress=progress)
    ids, phrases, parts = [], [], []
    for batch in batches(documents):
        found = [[phrase.text for phrase in next(ranked)] for _ in batch]
        summaries = [
            f"{d.title or ''}. {', '.join(p)}. {d.text[:_OPENING]}"
            for d, p in zip(batch, found, strict=True)
            if p
        ]
        ids += [document.id for document in batch]
        phrases += found
        parts.append(unit(encoder.embed(summaries)))
    rows = np.flatnonzero(list(map(len, phrases)))
    if not len(rows):
        raise DataError("No document has a keyphrase, so there are no themes. Check --text-col.")
    vectors = np.concatenate(parts)
    vectors = unit(vectors - 0.9 * vectors.mean(0))
    labels = cluster(vectors, np.ones(len(rows)), likeness=_SAME_THEME, most=min(top, max(2, len(rows) // 3)))
    key = extractor.key
    keyed = [{key(phrase): phrase for phrase in phrases[row]} for row in rows]
    spelling = {name: phrase for found_in in reversed(keyed) for name, phrase in found_in.items()}
    everywhere = Counter(name for found_in in keyed for name in found_in)
    themes: list[Theme] = []
    for label in range(labels.max() + 1):
        members = np.flatnonzero(labels == label)
        members = members[np.argsort(-vectors[members] @ vectors[members].mean(0), kind="stable")]
        here = Counter(name for member in members for name in keyed[member])
        # A telling phrase is common in this theme, and most of its uses are here.
        best = sorted(here, key=lambda name: -(here[name] ** 2) / (everywhere[name] + 1))
        words = [set(name.split()) for name in best[: 5 * _PHRASES]]
        unlike = [
            spelling[best[i]]
            for i, bag in enumerate(words)
            if not any(bag <= o or o <= bag for o in words[:i])
        ]
        name = ", ".join(unlike[:3])
        name += f" ({label + 1})" * any(theme.theme == name for theme in themes)
        themes.append(
            Theme(name, len(members), unlike[:_PHRASES], [ids[row] for row in rows[members[:_TYPICAL]]])
        )
    theme_of = {row: themes[label].theme for row, label in zip(rows.tolist(), labels, strict=True)}
    return themes, [(id, theme_of.get(row)) for row, id in enumerate(ids)]
