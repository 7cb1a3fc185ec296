"""Which columns of a user's table are the user, product, rating, text, date and split.

A text holds words, an id is filled, a rating has few values and varies within a product, and a date can be
read. `hsent_core.tables.columns` has the steps that any table's columns go through.
"""

import logging
import re
from collections import Counter
from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from hetero_sentiment.reviews.column_names import DATE, PRODUCT, QUESTION, RATING, ROLES, TEXT, TITLE, USER
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.dates import infer_order, parse_dates
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.ratings import is_unrated, read_ratings
from hetero_sentiment.reviews.scale import MAX_CLASSES
from hsent_core.errors import DataError
from hsent_core.tables.columns import EMPTY, ENOUGH_ROWS, Chooser, Columns, Role, header_words, named

Wanted = Mapping[str, str | None]
"""The roles to read. One that a table must have maps to further advice for a table that lacks it, or ""."""

_CHOICES = 12
_ASKING = re.compile(r"(?i)\?|^\W*(q\d+\W*)?(what|why|how|which|please|tell|describe|any|is there|if )\b")

log = logging.getLogger(__name__)


def expected_names(options: ReadOptions, conventions: Conventions) -> list[str]:
    """Every name that marks a row as the header."""
    usual = [name for role in ROLES.values() for group in role.usual_names for name in group.split()]
    return usual + [
        name for given in (options.columns, conventions.columns) for names in given.values() for name in names
    ]


def find_columns(
    frame: pd.DataFrame, source: str, wanted: Wanted, options: ReadOptions, conventions: Conventions
) -> Columns:
    chooser = _ReviewChooser(frame, source, options, conventions)
    for name in (name for name in wanted if name in options.columns):
        chooser.take(ROLES[name], options.columns[name])
    for name in (name for name in wanted if name not in options.columns):
        role, free, or_else = ROLES[name], chooser.free(), wanted[name]
        remembered = [named(free, [column]) for column in conventions.columns.get(name, ())]
        if remembered and all(len(matches) == 1 for matches in remembered):
            chooser.found[name] = [matches[0] for matches in remembered]
        elif conventions.usual_names_only and (role.usual(free) or or_else is None):
            for group in role.usual(free)[:1]:
                chooser.found[name] = [chooser.only(group, role)]
        else:
            chooser.choose(role)
            if role is TEXT:
                chooser.add_title()
        if or_else is not None:
            chooser.require(role, or_else)
    return chooser.report()


class _ReviewChooser(Chooser):
    def __init__(
        self, frame: pd.DataFrame, source: str, options: ReadOptions, conventions: Conventions
    ) -> None:
        super().__init__(frame, source)
        self._options, self._conventions = options, conventions

    def pick(self, role: Role, groups: list[list[Hashable]]) -> list[Hashable]:
        if role is RATING:  # One value for each product may be the product's own score.
            groups = [[c for c in group if not self._side_followed(c)] for group in groups] + groups
            return super().pick(role, list(filter(None, groups)))
        if role is not TEXT:
            return super().pick(role, groups)
        answers = [column for column in self.free() if self._is_open_question(column)]
        plain = [found for group in groups if (found := [c for c in group if not _is_question(c)])]
        if plain and TEXT.usual(plain[0]):
            chosen = [*answers, self.only(plain[0], TEXT)]
        elif plain or answers:
            chosen = [*answers, *(plain[0] if plain else ()), *(self._unnamed_prose() if answers else ())]
        elif (usual := TEXT.usual(self.free())) and self.fault(TEXT, usual[0][0]) == EMPTY:
            chosen = []
        else:
            chosen = self._unnamed_prose() or [column for group in groups for column in group]
        stamps = [c for c in chosen if len(set(cells := self.filled(c))) == 1 and len(cells) >= _CHOICES]
        chosen = [column for column in chosen if column not in stamps] or chosen
        return [column for column in self.free() if column in chosen]

    def _is_open_question(self, column: Hashable) -> bool:
        """A closed one has a few answers, each given many times and always spelt alike."""
        parts, cued = (bool(re.fullmatch(cue, header_words(column))) for cue in QUESTION.patterns)
        if not (parts or cued or _is_question(column)) or QUESTION.vetoes(column) or self.fault(TEXT, column):
            return False
        filled = self.filled(column)
        counts = Counter(filled)
        if parts or not self._rating_fault(column, filled, words_only=True):
            return parts
        varied = self.is_prose(column) and 2 * len(counts) > len(filled)
        closed = len(counts) <= _CHOICES and min(counts.values()) > 2 and not self.is_prose(column)
        return varied or (cued and _is_question(column) and (not closed or not self.prose()))

    def _unnamed_prose(self) -> list[Hashable]:
        found = [c for c in self.prose() if not QUESTION.vetoes(c) and not self._follows("product", c)]
        varied = [
            c for c in found if not _is_question(c) and 2 * len(set(self.filled(c))) > len(self.filled(c))
        ]
        return varied or found[: len(found) == 1]

    def add_title(self) -> None:
        """Put the review's title before its text. A title that repeats with the product is the product's."""
        repeats, text = 10 if "product" in self.found else 4, self.found.get("text", [])
        for title in self._worded(TITLE):
            self.passed_over[title] = "text"
            cells = self.filled(title)
            of_product = self._follows("product", title) or repeats * len(set(cells)) < len(cells)
            if not of_product and (self._conventions.titles if text else self.is_prose(title)):
                self.found["text"] = [title, *text]
                return

    def prose(self) -> list[Hashable]:
        return [
            column
            for column in super().prose()
            if not TITLE.likely([column])
            and np.isnan(parse_dates(self.filled(column)[:20], "day-first")).mean() > 0.5
        ]

    def fault(self, role: Role, column: Hashable) -> str:
        if fault := super().fault(role, column):
            return fault
        filled = self.filled(column)
        if role in (USER, PRODUCT) and self._filled_share(column) < 0.1:
            return "is nearly empty"
        if role in (USER, PRODUCT) and not role.usual([column]) and self._holds_sentences(column):
            return "holds sentences"
        if role is USER and 2 * filled.count("0") > len(filled) >= ENOUGH_ROWS:
            return "is 0 in most rows"
        if role is RATING:
            return self._rating_fault(column, [cell for cell in filled if not is_unrated(cell)])
        return self._date_fault(column, filled) if role is DATE and not DATE.usual([column]) else ""

    def _rating_fault(self, column: Hashable, filled: list[str], *, words_only: bool = False) -> str:
        ratings = read_ratings(filled, self._options.rating_words or self._conventions.rating_order)[0]
        values = {rating.value for rating in ratings.values()}
        if 2 * sum(cell in ratings for cell in filled) <= len(filled):
            advice = "" if self.is_prose(column) else " that we know (list its answers with --rating-order)"
            return f"holds no ratings{advice}" if filled else EMPTY
        if words_only:
            return ""
        if len(values) > MAX_CLASSES and not RATING.usual([column]):
            return "has too many values for a rating"
        if any(value % 1 for value in values) and (side := self._side_followed(column)):
            return f"is the same for all reviews of a {side}"
        return "is always 0" if len(filled) > 12 and values == {0} else ""

    def _side_followed(self, column: Hashable) -> str:
        cells = self.filled(column)
        is_telling = len(cells) > 12 or any(re.search(r"[.,][1-46-9]|[.,]\d[1-9]", cell) for cell in cells)
        return next((side for side in ("product", "user") if is_telling and self._follows(side, column)), "")

    def _date_fault(self, column: Hashable, filled: list[str]) -> str:
        try:
            order = self._options.date_order or infer_order(filled, str)
        except DataError:
            if column not in self.passed_over:
                message = (
                    '%s: "%s" may hold dates, but day-first or month-first? Pass --date-order to use them.'
                )
                log.warning(message, self.source, column)
            self.passed_over[column] = "date"
            return "is ambiguous"
        return "holds no dates" if np.isnan(parse_dates(filled[:100], order)).mean() > 0.5 else ""

    def _follows(self, side: str, column: Hashable) -> bool:
        """Whether users, or products, repeat, each always with one value of the column."""
        if side not in self.found:
            return False
        cells = zip(self.cells(self.found[side][0]), self.cells(column), strict=True)
        rows = [pair for pair in cells if all(pair)]
        return len(set(rows)) == len({name for name, _ in rows}) <= len(rows) - 3

    def _holds_sentences(self, column: Hashable) -> bool:
        filled = self.filled(column)
        return self.is_prose(column) and 2 * sum(cell[-1] in ".!?" for cell in filled) > len(filled)

    def _filled_share(self, column: Hashable) -> float:
        return len(self.filled(column)) / len(self.cells(column))

    def _worded(self, role: Role) -> list[Hashable]:
        return [
            column for group in role.likely(self.free()) for column in group if not self.fault(TEXT, column)
        ]


def _is_question(column: Hashable) -> bool:
    return bool(_ASKING.search(str(column)))
