"""Sorting mentions into a codebook's themes and issues. A mention's place never depends on other texts."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.tagging import ISSUE, SUBJECT, Tagged, Tagging
from hetero_sentiment.analysis.themes.codebook import OTHER, Codebook, Theme
from hetero_sentiment.analysis.themes.wording import Stems, stems, verbatim
from hetero_sentiment.opinions.mentions import Reading, quoted
from hetero_sentiment.opinions.segments import sentence_spans
from hsent_core.batching import slices
from hsent_core.encoder import Vectors

CODES = {"theme": "string", "issue": "string", "fits": "float32", "polarity": "string"}
SAME_ISSUE = 0.72
"""The least cosine of a clause and its issue."""
_OWN_ISSUE = 0.06  # Added for an issue that the user made.
_OWN_LEAD = 0.1  # And once it is near enough, this too, against those that we found.
_ONE_EXAMPLE = 0.14  # Taken off the cosine with a single example, which says less than their mean.
_NEAR_THEME = {True: 0.45, False: 0.2}  # The least likeness to a theme that lists something, and to a name.
_PLAUSIBLE = 0.2  # An issue draws a mention from a theme that is at most so much nearer than its own.
_PROBLEM = -0.45  # The tone of a name that can only be a complaint.
_EXAMPLES_READ, _AT_ONCE = 60, 8192
_PLACE = {"theme": int, "is_praise": bool, "is_own": bool}


class _Place(NamedTuple):
    """An issue, a strength, or one example of a theme."""

    theme: int
    issue: str | None = None
    is_praise: bool = False
    is_own: bool = False


class Coder:
    """Tries in turn: the clause or its sentence among the examples; an example or an issue of the
    user's own that is much like it; a theme's term; a verdict on the whole; an issue that we found; and the
    nearest theme.
    """

    def __init__(self, codebook: Codebook, tagging: Tagging) -> None:
        apart = codebook.set_apart()
        themes = codebook.themes | {name: Theme() for name in apart if name not in codebook.themes}
        self._tagging, self._names = tagging, pd.Index(themes)
        self._overall, self._other = self._names.get_indexer(pd.Index([apart[0], OTHER]))
        self._is_apart = self._names.isin(apart)
        numbered = list(enumerate(themes.values()))
        self._terms = [(term, number) for number, theme in numbered for term in theme.terms]
        bare = (n for n, theme in numbered if not (theme.terms or theme.examples or self._is_apart[n]))
        self._terms += [(self._names[number], number) for number in bare]
        self._stems: dict[str, dict[Stems, int]] = {}

        places = [
            (
                _Place(list(themes).index(theme), name, kind == "strengths", not issue.automatic),
                issue.examples or [name],
            )
            for theme, kind, name, issue in codebook.issues()
        ]
        phrases = [
            [
                name,
                *theme.terms,
                *(theme.examples or (text for p, own in places if p.theme == n for text in own)),
            ]
            for name, (n, theme) in zip(themes, numbered, strict=True)
        ]
        places += [
            (_Place(n, is_own=not theme.automatic), [text])
            for n, theme in numbered
            for text in theme.examples
        ]
        self._listed: dict[str, list[_Place]] = {}
        for place, examples in sorted(places, key=lambda pair: (not pair[0].is_own, bool(pair[0].issue))):
            for key in _keys(examples):
                self._listed.setdefault(key, []).append(place)
        self._polarity = {key: side for side, texts in codebook.polarity.items() for key in _keys(texts)}

        places = [pair for pair in places if pair[0].issue or pair[0].is_own] or [
            (_Place(self._other), [OTHER])
        ]
        self._places = pd.DataFrame([place for place, _ in places], dtype=object).astype(_PLACE).to_records()
        groups = [texts[:_EXAMPLES_READ] for texts in (*phrases, *(texts for _, texts in places))]
        read = tagging.meanings([text for texts in groups for text in texts])
        ends = np.cumsum(list(map(len, groups)))
        self._subjects = np.split(read.subjects, ends)[: len(themes)]
        self._issues = np.split(read.issues, ends)[len(themes) : -1]
        self._is_problem = name_problems(list(themes), tagging) & ~self._is_apart

    def code(self, tagged: Tagged) -> pd.DataFrame:
        """For each mention: its `theme`, its `issue` or none, how well it `fits`, and its `polarity`."""
        parts = [self._code(tagged.only(rows)) for rows in slices(len(tagged.table), _AT_ONCE)]
        return pd.DataFrame(np.concatenate(parts) if parts else None, columns=list(CODES)).astype(CODES)

    def of_readings(self, readings: list[Reading]) -> pd.DataFrame:
        return self.code(self._tagging.of_readings(readings))

    def _code(self, tagged: Tagged) -> np.ndarray:
        """Each rule overrides those above it. `fits` is the cosine with an issue, or 1 less with a theme."""
        table, rows, places = tagged.table, np.arange(len(tagged.table)), self._places
        polarity, listed = self._look_up(table)
        is_shut = (polarity == "positive")[:, None] & self._is_problem  # (mentions, themes)
        near = np.where(is_shut, -1, np.mean(_likeness(tagged.vectors(SUBJECT), self._subjects), 0))
        near[:, self._is_apart & np.array([len(own) == 1 for own in self._subjects])] = -1
        least = np.array([_NEAR_THEME[len(own) > 1] for own in self._subjects])[near.argmax(1)]
        theme = np.where(near.max(1) >= least, near.argmax(1), self._other)

        is_issue = pd.notna(places.issue)
        alike = self._alike(tagged, polarity, is_issue) * ~is_shut[:, places.theme]  # (mentions, places)
        is_plausible = near[:, places.theme] >= near.max(1)[:, None] - _PLAUSIBLE
        drawing = alike * (is_plausible | places.is_own)
        is_drawn, best = drawing.max(1) >= SAME_ISSUE, drawing.argmax(1)
        drawn_to = np.take(places.theme, best)
        theme = np.where(is_drawn, drawn_to, theme)
        theme = np.where(table["overall"].to_numpy(bool), self._overall, theme)
        if self._terms:
            named = np.array(
                [self._named(*said) for said in table[["term", "clause", "language"]].to_numpy()]
            )
            theme = np.where((named >= 0) & ~is_shut[rows, named], named, theme)
        is_claimed = is_drawn & places.is_own[best]
        theme = np.where(is_claimed, drawn_to, theme)
        listed = {row: place for row, place in listed.items() if place.is_own or not is_claimed[row]}
        np.put(theme, list(listed), [place.theme for place in listed.values()])

        within = alike * (is_issue & (places.theme == theme[:, None]))
        has_issue = within.max(1) >= SAME_ISSUE
        issue = places.issue[within.argmax(1)]
        issue[~has_issue] = None
        fits = np.where(has_issue, within.max(1), near[rows, theme] - 1)
        for row, place in listed.items():
            if place.issue:
                issue[row], fits[row] = place.issue, max(fits[row], SAME_ISSUE)
        return np.column_stack([self._names.to_numpy(object)[theme], issue, fits, polarity])

    def _alike(self, tagged: Tagged, polarity: np.ndarray, is_issue: np.ndarray) -> np.ndarray:
        """(mentions, places). An issue takes only complaints and requests, and a strength only praise."""
        (centre, example), is_own = _likeness(tagged.vectors(ISSUE), self._issues), self._places.is_own
        alike = np.maximum(centre * is_issue, (example - _ONE_EXAMPLE) * is_own) + _OWN_ISSUE * is_own
        judges = (polarity != "neutral") | tagged.table["intent"].isin(["request"]).to_numpy()
        agrees = ((polarity == "positive")[:, None] == self._places.is_praise) & judges[:, None]
        return (alike + _OWN_LEAD * (is_own & (alike >= SAME_ISSUE))) * (agrees | ~is_issue)

    def _look_up(self, table: pd.DataFrame) -> tuple[np.ndarray, dict[int, _Place]]:
        """Each mention's polarity, and by row the places of those that are listed."""
        polarity, found, shared = table["polarity"].to_numpy(object, copy=True), {}, shares_its_clause(table)
        for row, (clause, sentence, intent) in enumerate(table[["clause", "sentence", "intent"]].to_numpy()):
            keys = verbatim(clause), verbatim(sentence)
            corrected = next((self._polarity[key] for key in keys if key in self._polarity), None)
            polarity[row] = corrected or polarity[row]
            for place in (place for key in keys for place in self._listed.get(key, ())):
                if not place.is_own and (shared[row] or place not in self._listed.get(keys[0], ())):
                    continue  # An example of ours stands for one mention, and not for its neighbours.
                judges = polarity[row] != "neutral" or intent is not pd.NA
                agrees = not place.issue or (judges and place.is_praise == (polarity[row] == "positive"))
                if not agrees and place.is_own and not corrected:  # The user knows better than the tagger.
                    polarity[row], agrees = "positive" if place.is_praise else "negative", True
                if agrees:
                    found[row] = place
                    break
        return polarity, found

    def _named(self, term: str, clause: str, language: str) -> int:
        """The theme that lists a part of the term or, if that names the product, a word of the clause."""
        if language not in self._stems:
            self._stems[language] = {stems(text, language): number for text, number in reversed(self._terms)}
        known = self._stems[language]

        def found(text: str, *, head_last: bool) -> list[int]:
            own = stems(text, language)
            places = range(len(own))[:: -1 if head_last else 1]
            phrases = (own[at : at + size] for size in (4, 3, 2, 1) for at in places if at + size <= len(own))
            return [known[phrase] for phrase in phrases if phrase in known]

        by_term = [] if term is pd.NA else found(term, head_last=language not in ("es", "fr", "pt"))
        if term is not pd.NA and not (by_term and self._is_apart[by_term[0]]):
            return next(iter(by_term), -1)
        cued = [number for number in found(clause, head_last=False) if not self._is_apart[number]]
        return max(cued, key=cued.count, default=-1)


def name_problems(names: list[str], tagging: Tagging, language: str | None = None) -> np.ndarray:
    """Whether each names a problem. A bare name has no tone, but "Leaks!" and "Delivery!" differ."""
    return tagging.meanings([f"{name}!" for name in names], language).tones <= _PROBLEM


def shares_its_clause(mentions: pd.DataFrame) -> np.ndarray:
    return mentions.duplicated(["row", "clause"], keep=False).to_numpy()


def _likeness(vectors: Vectors, groups: list[Vectors]) -> tuple[Vectors, Vectors]:
    """(vectors, groups) twice: the cosines with each group's mean, and with its nearest member."""
    cosines = np.concatenate(groups) @ vectors.T
    starts = np.cumsum([0, *map(len, groups[:-1])])
    lengths = np.array([np.linalg.norm(group.sum(0)) for group in groups]).clip(1e-9)
    return np.add.reduceat(cosines, starts).T / lengths, np.maximum.reduceat(cosines, starts).T


def _keys(examples: Iterable[str]) -> set[str]:
    return {
        verbatim(quoted(text, a, b)) for text in examples for a, b in [(0, len(text)), *sentence_spans(text)]
    }
