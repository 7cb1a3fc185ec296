"""Which columns of a user's table are the user, product, rating, text, date and split.

A name proposes a column, and its cells must bear that out: a text holds words, an id is filled, a rating
has few values and varies within a product, and a date can be read.
"""

import logging
from collections.abc import Hashable, Mapping
from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd

from hetero_sentiment.reviews.column_names import USUAL_NAMES, likely, named, usual
from hetero_sentiment.reviews.conventions import Conventions
from hetero_sentiment.reviews.dates import infer_order, parse_dates
from hetero_sentiment.reviews.options import ReadOptions
from hetero_sentiment.reviews.ratings import is_unrated, read_ratings
from hetero_sentiment.reviews.scale import MAX_CLASSES
from hsent_core.errors import DataError, UsageError
from hsent_core.tables import cell_text, holds_words, name_key

Columns = dict[str, list[Hashable]]
"""The column of each role that has one. Only the text may have several."""

_SAMPLE_ROWS = 2000
_ENOUGH_ROWS = 5  # With fewer, odd cells say nothing against a name.
_PROSE_WORDS = 3.5  # On average.
_EMPTY = "is empty"

log = logging.getLogger(__name__)


def expected_names(options: ReadOptions, conventions: Conventions) -> list[str]:
    """Every name that marks a row as the header."""
    known = [name for groups in USUAL_NAMES.values() for group in groups for name in group.split()]
    return known + [
        name for names in (*options.columns.values(), *conventions.columns.values()) for name in names
    ]


def find_columns(
    frame: pd.DataFrame,
    options: ReadOptions,
    conventions: Conventions,
    source: str,
    roles: Mapping[str, str],
    *,
    titles: bool = True,
) -> Columns:
    """The columns of `roles`. A role that maps to some advice must have one, or that advice is given.

    With `titles`, a review's title is part of its text.
    """
    chooser = _Chooser(frame, options, conventions, source, titles)
    given = {role: names for role, names in options.columns.items() if role in roles}
    for role, names in given.items():
        chooser.take_given(role, names)
    for role in (role for role in roles if role not in given):
        chooser.choose(role, required=bool(roles[role]))
        if roles[role] and role not in chooser.found:
            raise DataError(f"{source} has no {role} column. {roles[role]}. {chooser.listing()}")
    chooser.report()
    return chooser.found


class _Chooser:
    def __init__(
        self, frame: pd.DataFrame, options: ReadOptions, conventions: Conventions, source: str, titles: bool
    ) -> None:
        self.found: Columns = {}
        self._titles = titles
        self._frame, self._options, self._conventions, self._source = frame, options, conventions, source
        self._passed_over: dict[Hashable, str] = {}
        self._cells = cache(self._sample)

    def take_given(self, role: str, names: tuple[str, ...]) -> None:
        """A flag is obeyed, with a warning if the cells speak against it."""
        for name in names:
            columns = list(self._frame.columns)
            inside = [column for column in columns if str(column).startswith(f"{name}.")]
            matches = [column for column in columns if str(column) == name] or named(columns, [name])
            matches = matches or next(iter(likely(role, inside)), inside)
            if not matches:
                raise DataError(f'{self._source} has no column "{name}" (--{role}-col). {self.listing()}')
            if matches[0] not in self._free():
                raise UsageError(f'The column "{name}" is named for two roles. Give --{role}-col another.')
            self.found.setdefault(role, []).append(self._only(matches, role))
            self._doubt(role, matches[0])

    def choose(self, role: str, *, required: bool) -> None:
        free, trained = self._free(), self._conventions.columns.get(role, ())
        remembered = [named(free, [name]) for name in trained]
        if remembered and all(len(matches) == 1 for matches in remembered):
            self.found[role] = [matches[0] for matches in remembered]
        elif self._conventions.first_release and (usual(role, free) or not required):
            for group in usual(role, free)[:1]:
                self.found[role] = [self._only(group, role)]
        else:
            self._choose_by_name_and_content(role, free)
            if role == "text":
                self._complete_text()

    def report(self) -> None:
        used = [
            (role, columns) for role, columns in self.found.items() if list(map(name_key, columns)) != [role]
        ]
        if used:
            listed = ", ".join(f"{role} {_quoted(columns, ' + ')}" for role, columns in used)
            log.info("%s: reading the columns as %s", self._source, listed)
        if others := [f'"{c}" (--{role}-col)' for c, role in self._passed_over.items() if c in self._free()]:
            log.info("%s: passed over %s", self._source, ", ".join(others[:8]))

    def listing(self) -> str:
        names = [str(name)[:40] for name in self._frame.columns]
        return f"Its columns are {_quoted(names[:20], ', ')}{', ...' if len(names) > 20 else ''}."

    def _choose_by_name_and_content(self, role: str, free: list[Hashable]) -> None:
        free = [column for column in free if column != "_score"]  # A search engine's, and no reviewer's.
        sure = usual(role, free)
        groups = [*sure, *likely(role, free)]
        if len(free) > 1 or len(self._frame) >= _ENOUGH_ROWS or not sure:
            groups = [[column for column in group if not self._fault(role, column)] for group in groups]
        groups = list(filter(None, groups))
        parts = self._worded(likely("part", free)) if role == "text" else []
        if len(parts) > 1 and not (groups and self._filled_share(groups[0][0]) > 0.5):
            self.found[role] = parts
        elif groups:
            # Names that only resemble the role's leave an optional role to the first of them.
            lenient = role in ("user", "product", "date") and groups[0] not in sure
            self.found[role] = [groups[0][0] if lenient else self._only(groups[0], role)]
        elif role == "text" and (not sure or self._fault(role, sure[0][0]) != _EMPTY):
            prose = [column for column in free if self._is_prose(column) and not likely("title", [column])]
            if parts or len(prose) == 1:
                self.found[role] = parts or prose
        if sure and role not in self.found:
            self.found[role] = [self._only(sure[0], role)]
            self._doubt(role, sure[0][0])
        elif sure and sure[0][0] not in self.found[role] and (fault := self._fault(role, sure[0][0])):
            message = '%s: "%s" %s, so the %s is read from %s. Pass --%s-col to choose another.'
            log.warning(
                message, self._source, sure[0][0], fault, role, _quoted(self.found[role], " + "), role
            )
        self._passed_over |= {column: role for group in groups for column in group}

    def _complete_text(self) -> None:
        """Put the review's title before its text. A title that repeats with the product is the product's."""
        free = self._free()
        if self._conventions.first_release:
            return
        repeats = 10 if "product" in self.found else 4
        for title in self._worded(likely("title", free)):
            self._passed_over[title] = "text"
            if not self._titles and self.found.get("text"):
                continue
            cells = [cell for cell in self._cells(title) if cell]
            of_product = self._follows("product", title) or repeats * len(set(cells)) < len(cells)
            if not of_product and (self.found.get("text") or self._is_prose(title)):
                self.found["text"] = [title, *self.found.get("text", [])]
                break
        if len(self._frame) >= _ENOUGH_ROWS:
            self._passed_over |= dict.fromkeys(filter(self._is_prose, free), "text")

    def _fault(self, role: str, column: Hashable) -> str:
        """What the cells have against the role, if anything."""
        filled = [cell for cell in self._cells(column) if cell and (role != "rating" or not is_unrated(cell))]
        if not filled:
            return _EMPTY
        if role in ("user", "product") and self._filled_share(column) < 0.1:
            return "is nearly empty"
        if role == "user" and 2 * filled.count("0") > len(filled) >= _ENOUGH_ROWS:
            return "is 0 in most rows"
        if role == "text" and (not holds_words(filled) or filled[0].startswith(('[{"', '{"', "[]"))):
            return "holds no words"
        if role == "rating":
            ratings = read_ratings(filled, self._options.rating_words or self._conventions.rating_order)[0]
            if 2 * sum(cell in ratings for cell in filled) <= len(filled):
                return "holds no ratings"
            if len(set(ratings.values())) > MAX_CLASSES:
                return "has too many values for a rating"
            averaged = any(rating.value % 0.5 for rating in ratings.values()) or len(filled) > 12
            for side in ("product", "user") if averaged else ():
                if self._follows(side, column):
                    return f"is the same for all reviews of a {side}"
            if len(filled) > 12 and {rating.value for rating in ratings.values()} == {0}:
                return "is always 0"
        if role == "date" and not usual(role, [column]):
            with suppress(DataError):
                order = self._options.date_order or infer_order(filled, str)
                return "holds no dates" if np.isnan(parse_dates(filled[:100], order)).mean() > 0.5 else ""
            message = '%s: "%s" may hold dates, but day-first or month-first? Pass --date-order to use them.'
            if column not in self._passed_over:
                log.warning(message, self._source, column)
            self._passed_over[column] = role
            return "is ambiguous"
        return ""

    def _doubt(self, role: str, column: Hashable) -> None:
        if (
            len(self._frame) >= _ENOUGH_ROWS
            and role not in ("date", "split")
            and (fault := self._fault(role, column))
        ):
            log.warning('%s: the %s column "%s" %s. Check --%s-col.', self._source, role, column, fault, role)

    def _follows(self, side: str, column: Hashable) -> bool:
        """Whether users, or products, repeat, each always with one value of the column."""
        if side not in self.found:
            return False
        cells = zip(self._cells(self.found[side][0]), self._cells(column), strict=True)
        rows = [pair for pair in cells if all(pair)]
        return len(set(rows)) == len({name for name, _ in rows}) <= len(rows) - 3

    def _filled_share(self, column: Hashable) -> float:
        return sum(map(bool, self._cells(column))) / len(self._cells(column))

    def _is_prose(self, column: Hashable) -> bool:
        filled = [cell for cell in self._cells(column) if cell and cell[0] not in "[{"]
        worded = 0 < _PROSE_WORDS * len(filled) <= sum(len(cell.split()) for cell in filled)
        return worded and holds_words(filled) and np.isnan(parse_dates(filled[:20], "day-first")).mean() > 0.5

    def _worded(self, groups: list[list[Hashable]]) -> list[Hashable]:
        return [column for group in groups for column in group if not self._fault("text", column)]

    def _free(self) -> list[Hashable]:
        taken = [column for columns in self.found.values() for column in columns]
        return [column for column in self._frame.columns if column not in taken]

    def _sample(self, column: Hashable) -> list[str]:
        cells = self._frame.iloc[:, list(self._frame.columns).index(column)]
        return [cell_text(cell).strip() for cell in cells.iloc[:: len(cells) // _SAMPLE_ROWS + 1].tolist()]

    def _only(self, matches: list[Hashable], role: str) -> Hashable:
        if len(matches) > 1:
            remedy = (
                "Rename one" if role == "split" or matches[0] == matches[1] else f"Choose with --{role}-col"
            )
            remedy += ", which can be repeated" * (role == "text" and "--" in remedy)
            raise DataError(
                f"{self._source}: both {_quoted(matches[:2], ' and ')} could be the {role}. {remedy}."
            )
        return matches[0]


def _quoted(names: list, between: str) -> str:
    return between.join(f'"{name}"' for name in names)
