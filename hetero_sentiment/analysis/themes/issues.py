"""Finding issues and strengths: crowds of clauses that say the same thing."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

from hetero_sentiment.analysis.tagging import ISSUE, Tagged, Tagging
from hetero_sentiment.analysis.themes.assignment import SAME_ISSUE, shares_its_clause
from hetero_sentiment.analysis.themes.codebook import Codebook, Issue, Kind, Theme
from hetero_sentiment.analysis.themes.discovery import shuffled
from hetero_sentiment.analysis.themes.naming import is_quotable, trimmed
from hetero_sentiment.analysis.themes.wording import stems
from hsent_core.batching import slices
from hsent_core.clustering import typical
from hsent_core.encoder import Vectors, unit

Rising = Callable[[list[np.ndarray]], list[int]]
"""Given the rows of the reviews in each crowd, it says which crowds are new, or have grown steeply."""

_MOST = {"issues": 80, "strengths": 30, "requests": 15, "rising": 20}
_MOST_CLAUSES, _TIGHT_CROWDS = 100_000, 1500
_SEEDS, _TIGHT_SEEDS = 3000, 12_000  # A small crowd needs a seed of its own too.
_NEIGHBOUR, _TIGHT, _TWINS = 0.72, 0.82, 0.84  # Cosines.
_STARS = 0.03  # An unhappy review is less likely to have had its praise misread.
_CANDIDATES, _EXAMPLES, _NAME_LENGTH = 14, 5, 30


def with_issues(
    codebook: Codebook, tagged: Tagged, coded: pd.DataFrame, tagging: Tagging, rising: Rising
) -> Codebook:
    """With the issues of the mentions that have none in `coded`, if as large as those that it has."""
    order = shuffled(tagged.table)
    table = tagged.table.assign(**coded, shared=shares_its_clause(tagged.table)).iloc[order]
    specific = ~table["theme"].isin(codebook.set_apart()[:-1]) & ~table["overall"]
    praises, asks = table["polarity"] == "positive", (table["intent"] == "request").fillna(False)
    found: list[tuple[Kind, np.ndarray]] = []
    sides: dict[Kind, pd.Series] = {"issues": ~praises & (asks | (table["polarity"] == "negative"))}
    sides["strengths"] = praises
    for kind, side in sides.items():
        own = table[specific & side].iloc[:_MOST_CLAUSES]
        sizes, free = own.groupby(["theme", "issue"]).size(), own.index[own["issue"].isna()].to_numpy()
        least = max(1 + (len(own) > 30) + (len(own) > 300), len(own) ** 0.5 / 12)
        least = max(least, 2, sizes.median() if len(sizes) >= 10 else 0) if len(sizes) else least
        crowds = _Crowds(tagged.vectors(ISSUE, free), table["row"][free].to_numpy())
        if kind == "issues" and len(free):
            tight = crowds.largest(_TIGHT, _TIGHT_CROWDS, 5)
            crowds.keep(
                crowds.joined([tight[n] for n in rising([crowds.rows[one] for one in tight])])[
                    : _MOST["rising"]
                ]
            )
        crowds.keep(crowds.largest(_NEIGHBOUR, _MOST[kind], least))
        if kind == "issues" and not len(sizes):
            wishes = asks[free].to_numpy(bool)
            crowds.keep(crowds.largest(_NEIGHBOUR, _MOST["requests"], 1 + (wishes.sum() > 30), wishes))
        found += [(kind, free[members]) for members in crowds.kept]
    return _listed(codebook.model_copy(deep=True), found, tagged, table, tagging)


class _Crowds:
    def __init__(self, vectors: Vectors, rows: np.ndarray) -> None:
        self._vectors, self.rows = vectors, rows
        self._free = np.ones(len(rows), bool)
        self._centres = np.zeros((0, vectors.shape[1]), np.float32)
        self.kept: list[np.ndarray] = []

    def largest(
        self, near: float, most: int, least: float, among: np.ndarray | bool = True
    ) -> list[np.ndarray]:
        """Greedily: the clause with the most neighbours that are still free starts the next crowd."""
        rows = np.flatnonzero(self._free & among)
        vectors, found = self._vectors[rows], list[np.ndarray]()
        if not len(rows):
            return found
        seeds = vectors[: _SEEDS if near < _TIGHT else _TIGHT_SEEDS]
        parts = [sparse.csr_array(seeds[some] @ vectors.T >= near) for some in slices(len(seeds), 200)]
        neighbours = sparse.vstack(parts, "csr")
        seeds_of, counts, free = neighbours.T.tocsr(), np.diff(neighbours.indptr), np.ones(len(rows), bool)
        while len(found) < most and counts[seed := counts.argmax()] >= least:
            members = neighbours.indices[neighbours.indptr[seed] : neighbours.indptr[seed + 1]]
            members = members[free[members]]
            if near < _TIGHT:
                for _ in range(2):  # Move to where they are densest.
                    likeness = vectors @ unit(vectors[members].mean(0))
                    members = np.flatnonzero(free & (likeness >= min(SAME_ISSUE, likeness[members].max())))
            free[members] = False
            counts -= np.bincount(seeds_of[members].indices, minlength=len(counts)).astype(counts.dtype)
            counts[seed] = 0
            found += [rows[members]] if len(set(self.rows[rows[members]])) >= least else []
        return found

    def joined(self, crowds: list[np.ndarray]) -> list[np.ndarray]:
        """Those that say the same in other words, as one."""
        centres, found = [unit(self._vectors[members].mean(0)) for members in crowds], dict[int, np.ndarray]()
        for number, members in enumerate(crowds):
            first = next((other for other in found if centres[other] @ centres[number] >= _NEIGHBOUR), number)
            found[first] = np.r_[found.get(first, members[:0]), members]
        return list(found.values())

    def keep(self, crowds: list[np.ndarray]) -> None:
        """All but the twins of those that are kept."""
        for members in crowds:
            self._free[members], centre = False, unit(self._vectors[members].mean(0))
            if (self._centres @ centre).max(initial=0) < _TWINS:
                self._centres = np.vstack([self._centres, centre])
                self.kept.append(members)


def _listed(
    codebook: Codebook,
    found: list[tuple[Kind, np.ndarray]],
    tagged: Tagged,
    table: pd.DataFrame,
    tagging: Tagging,
) -> Codebook:
    """Each crowd goes under its commonest theme, named by its most central short clause that stands alone."""
    pools, centres, named = [], [], list[tuple[Kind, Vectors]]()
    for kind, members in found:
        vectors, own = tagged.vectors(ISSUE, members), table.loc[members]
        centres.append(unit(vectors.mean(0)))
        length = own["clause"].str.len().to_numpy(float)
        merit = vectors @ centres[-1] - 0.003 * np.abs(length - _NAME_LENGTH) + 0.1 * own["confidence"]
        merit += 0.2 * (own["language"] == own["language"].mode()[0]).astype(float) + 0.06 * _wording(own)
        merit += _STARS * own["stars"].fillna(3) * (1 if kind == "strengths" else -1)
        merit -= 0.2 * own["shared"]
        own = own.assign(merit=merit)[is_quotable(own["clause"])].sort_values(
            "merit", ascending=False, kind="stable"
        )
        pools.append(own.drop_duplicates("clause").iloc[:_CANDIDATES])
    tagging.meanings([clause for pool in pools for clause in pool["clause"]])  # All in one batch.
    for (kind, members), pool, centre in zip(found, pools, centres, strict=True):
        if not len(pool):
            continue
        read, clauses = tagging.meanings(pool["clause"].tolist()), pool["clause"].tolist()
        sure = read.tones * (1 if kind == "strengths" else -1) + pool["intent"].notna().to_numpy()
        merit = (
            pool["merit"].to_numpy(float) + read.issues @ centre + 0.3 * sure.clip(max=1) - 0.3 * read.overall
        )
        name, examples = trimmed(clauses[merit.argmax()]), typical(read.issues, centre, _EXAMPLES)
        meaning = read.issues[merit.argmax()]
        is_twin = any(own == kind and meaning @ other >= _TWINS for own, other in named)
        if not is_twin and all(name != other for *_, other, _ in codebook.issues()):
            named.append((kind, meaning))
            theme = codebook.themes.setdefault(table["theme"][members].mode()[0], Theme())
            getattr(theme, kind)[name] = Issue(examples=[clauses[n] for n in examples], automatic=True)
    return codebook


def _wording(crowd: pd.DataFrame) -> np.ndarray:
    """For each clause, from 0 down: how rare its words are in the crowd. A name should add no detail."""
    bags = [set(stems(*said)) for said in crowd[["clause", "language"]].to_numpy()]
    uses = Counter(stem for bag in bags for stem in bag)
    rarity = np.array([sum(1 / (1 + 30 * uses[stem] / len(bags)) for stem in sorted(bag)) for bag in bags])
    return -rarity - crowd["clause"].str.contains(r"\d|@|#").to_numpy(float)
