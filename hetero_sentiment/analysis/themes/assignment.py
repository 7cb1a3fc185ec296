"""Sorting mentions into a codebook's themes. A mention's theme never depends on the other mentions."""

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.themes.codebook import OTHER, Codebook
from hetero_sentiment.analysis.themes.wording import Stems, Wording
from hetero_sentiment.opinions.mentions import Reading
from hsent_core.encoder import Vectors, unit
from hsent_core.progress import Progress, silent

BY_TERM, BY_CLAUSE, BY_MEANING = "term", "clause", "meaning"

_CLAUSE_WEIGHT = 0.4
_NEAR = {True: 0.45, False: 0.1}  # The least likeness to a theme with terms or examples, and to a bare name.
_AT_ONCE = 2048


class Coder:
    """Tries in turn: the mention's term among a theme's terms; a theme's term in its clause, if the mention
    has no term or is about the whole product; and the theme nearest in meaning, if that is near enough."""

    def __init__(self, codebook: Codebook, wording: Wording) -> None:
        self._codebook, self._wording = codebook, wording
        self._theme_of: dict[Stems, int] = {}
        for listed in ([t.terms for t in codebook], [() if t.terms else [t.name] for t in codebook]):
            for number, terms in enumerate(listed):
                for stems in filter(None, map(wording.stems, terms)):
                    self._theme_of.setdefault(stems, number)
        self._prototypes: list[Vectors] = []

    def code(self, mentions: pd.DataFrame, progress: Progress = silent) -> pd.DataFrame:
        """For each of `mentions`, with its `term` and `clause`: its `theme`, and what it was `matched` by."""
        terms, clauses = mentions["term"].fillna("").tolist(), mentions["clause"].tolist()
        found = [self._look_up(term, clause) for term, clause in zip(terms, clauses, strict=True)]
        numbers = np.array([number for number, _ in found], int)
        left = np.flatnonzero(numbers < 0) if self._codebook else numbers[:0]
        for start in range(0, len(left), _AT_ONCE):
            rows = left[start : start + _AT_ONCE]
            numbers[rows] = self._nearest([terms[row] for row in rows], [clauses[row] for row in rows])
            progress("Sorting into themes", start + len(rows), len(left))
        names = np.array([*(theme.name for theme in self._codebook), OTHER], object)
        return pd.DataFrame(
            {"theme": names[numbers], "matched": [how for _, how in found]}, mentions.index, dtype="string"
        )

    def themes_of(self, readings: list[Reading]) -> list[str]:
        """The theme of each of the readings' mentions, in order."""
        said = [(mention.term, mention.clause) for reading in readings for mention in reading.mentions]
        return self.code(pd.DataFrame(said, columns=["term", "clause"]))["theme"].tolist()

    def _look_up(self, term: str, clause: str) -> tuple[int, str]:
        known, wording = self._theme_of, self._wording
        named = next((known[part] for part in wording.parts(wording.stems(term)) if part in known), -1)
        if named >= 0 and not self._codebook[named].overall:
            return named, BY_TERM
        if named >= 0 or not term:
            stems = wording.stems(clause)
            phrases = (stems[at : at + size] for size in (3, 2, 1) for at in range(len(stems) - size + 1))
            cued = [known[phrase] for phrase in phrases if phrase in known]
            if cued := [number for number in cued if not self._codebook[number].overall]:
                return max(cued, key=cued.count), BY_CLAUSE
        return named, BY_TERM if named >= 0 else BY_MEANING

    def _nearest(self, terms: list[str], clauses: list[str]) -> np.ndarray:
        embed = self._wording.embed
        self._prototypes = self._prototypes or [
            embed([t.name, *t.terms, *t.examples]) for t in self._codebook
        ]
        vectors = unit(embed(terms) * np.array(terms, bool)[:, None] + _CLAUSE_WEIGHT * embed(clauses))
        likeness = (
            np.column_stack(
                [(vectors @ own.T).max(1) + vectors @ unit(own.mean(0)) for own in self._prototypes]
            )
            / 2
        )
        least = np.array([_NEAR[len(own) > 1] for own in self._prototypes])
        best = likeness.argmax(1)
        return np.where(likeness.max(1) >= least[best], best, -1)
