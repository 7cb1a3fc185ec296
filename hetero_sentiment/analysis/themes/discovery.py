"""Finding themes: clusters of what mentions are about, each listed by its name and typical clauses."""

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.tagging import SUBJECT, Tagged, Tagging
from hetero_sentiment.analysis.themes.assignment import shares_its_clause
from hetero_sentiment.analysis.themes.codebook import OVERALL, Codebook, Theme
from hetero_sentiment.analysis.themes.naming import ThemeNamer, is_quotable
from hetero_sentiment.analysis.themes.wording import Stems, stems
from hsent_core.clustering import cluster, typical
from hsent_core.encoder import Vectors, unit

MOST_THEMES = 30

_MOST_MENTIONS = 20_000
_LIKENESS = 0.27  # The mean cosine of two clusters that are one, with what all mentions share taken out.
_SHARED = 0.8
_LARGE, _SMALL, _TIGHT = 1.1, 0.4, 0.75  # Sizes over the root of the mentions; a small theme must be tight.
_LARGE_SHARE = 0.025
_ROUNDS, _CANDIDATES, _EXAMPLES = 8, 30, 8


def discover_themes(tagged: Tagged, tagging: Tagging, products: pd.Series) -> Codebook:
    """The themes, largest first, and last the one for the whole product. `products` name no theme."""
    sample = tagged.only(shuffled(tagged.table)[:_MOST_MENTIONS])
    table, themes = sample.table, dict[str, Theme]()
    rows = np.flatnonzero(~table["overall"] & ((table["polarity"] != "neutral") | table["intent"].notna()))
    vectors = sample.vectors(SUBJECT)
    groups = [rows[members] for members in _clusters(vectors[rows])] if len(rows) else []
    merged, spelt = dict[str, np.ndarray](), dict[Stems, str]()
    for name, members in zip(
        ThemeNamer(table, tagging, products).names(groups, vectors), groups, strict=True
    ):
        if name := name and spelt.setdefault(stems(name, "en"), name):
            merged[name] = np.sort(np.r_[merged.get(name, members[:0]), members])
    merged |= {OVERALL: np.flatnonzero(table["overall"])} if table["overall"].any() else {}
    pools, words = {}, table["clause"].mask(shares_its_clause(table) & table["term"].notna(), table["term"])
    for name, members in merged.items():
        fit = vectors[members] @ unit(vectors[members].mean(0))
        said = words.iloc[members[fit >= np.quantile(fit, 0.3)]].drop_duplicates()
        pools[name] = said[is_quotable(said)].iloc[:_CANDIDATES].tolist()
    tagging.meanings([clause for pool in pools.values() for clause in pool])  # All in one batch.
    for name, members in sorted(merged.items(), key=lambda item: -len(item[1])):
        chosen = typical(tagging.meanings(pools[name]).subjects, vectors[members].mean(0), _EXAMPLES)
        themes[name] = Theme(examples=[pools[name][number] for number in chosen], automatic=True)
    overall = themes.pop(OVERALL, Theme()).model_copy(update={"overall": True})
    return Codebook(themes=themes | {OVERALL: overall})


def shuffled(mentions: pd.DataFrame) -> np.ndarray:
    """An order of their own, so that the file's plays no part. Copies of a sentence are spread over it."""
    keys = pd.util.hash_pandas_object(mentions[["term", "clause", "sentence", "clause_start"]], index=False)
    return np.argsort(keys.to_numpy(), kind="stable")


def _clusters(vectors: Vectors) -> list[np.ndarray]:
    """The members of each. Average linkage finds them, and rounds of k-means settle their borders."""
    count = len(vectors)
    shared = _SHARED * count / (count + 50) * vectors.mean(0)
    labels = cluster(vectors - shared, np.ones(count), likeness=_LIKENESS)
    sizes, centres = np.bincount(labels), list[Vectors]()
    for label, size in enumerate(sizes):
        mean = vectors[labels == label].mean(0)
        least = min(_LARGE_SHARE * count, _LARGE * count**0.5)
        least *= _SMALL / _LARGE if np.linalg.norm(mean) >= _TIGHT else 1
        centres += [mean] if size >= max(least, 1 + (count > 20)) and len(centres) < MOST_THEMES else []
    if not centres:
        return []
    for _ in range(_ROUNDS):
        likeness = vectors @ unit(np.array(centres)).T
        labels = np.where(likeness.max(1) >= 0.5, likeness.argmax(1), -1)
        groups = [np.flatnonzero(labels == label) for label in np.unique(labels[labels >= 0])]
        centres = [vectors[members].mean(0) for members in groups] or centres
    return groups
