"""Choosing the column for each role. A name proposes one, and its cells must bear that out."""

import logging
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache

import pandas as pd

from hsent_core.errors import DataError, UsageError
from hsent_core.tables.cells import cell_text, holds_words, name_key, name_keys

Columns = dict[str, list[Hashable]]
"""The column of each role that has one. Only the text may have several."""

ENOUGH_ROWS = 5  # With fewer, odd cells say nothing against a name.
EMPTY = "is empty"
_TRUSTED = ("text", "rating", "user", "product", "split", "keyphrases")  # Where there is nothing to judge by.
_SAMPLE_ROWS = 2000
_PROSE_WORDS = 3.5  # On average.
_CONTAINER = re.compile(r"^(attributes|node|source|properties|fields|data) ")
_WRAPPER = "( (label|value|published))?"  # As in `content.label`.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Role:
    name: str
    usual_names: tuple[str, ...] = ()
    """Groups of whole names, the likeliest first. Two columns from one group are ambiguous."""
    patterns: tuple[str, ...] = ()
    """Over a name's words in lower case, the likeliest first."""
    veto: str = "(?!)"
    """With one of these words, a column is about something else."""
    flag: bool = True
    """Whether the user can name its column, as with `--text-col`."""

    def usual(self, columns: Sequence[Hashable]) -> list[list[Hashable]]:
        """The columns that have one of the usual names, in groups, the likeliest first."""
        return [found for group in self.usual_names if (found := named(columns, group.split()))]

    def likely(self, columns: Sequence[Hashable]) -> list[list[Hashable]]:
        """As `usual`, for names that only have the role's words, such as `Review Date` or `author.id`."""
        spelt = {column: header_words(column) for column in columns if not self.vetoes(column)}
        groups = (
            [column for column, words in spelt.items() if re.fullmatch(f"({pattern}){_WRAPPER}", words)]
            for pattern in self.patterns
        )
        return list(filter(None, groups))

    def vetoes(self, column: Hashable) -> bool:
        return bool(re.search(rf"\b({self.veto})s?\b", header_words(column)))


def named(columns: Sequence[Hashable], names: Sequence[str]) -> list[Hashable]:
    """The columns that have one of `names`, in any case and spacing."""
    keys = set(map(name_key, names)) - {""}
    return [column for column in columns if keys & name_keys(column)]


def header_words(column: Hashable) -> str:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*?\)", " ", str(column)[:200])
    return _CONTAINER.sub("", " ".join(re.findall(r"[^\W_]+", parted.casefold())))


class Chooser:
    """Fills `found`, one role after another. A subclass adds what it knows of its own roles' cells."""

    def __init__(self, frame: pd.DataFrame, source: str) -> None:
        self.found: Columns = {}
        self.frame, self.source = frame, source
        self.passed_over: dict[Hashable, str] = {}
        self.refused: dict[str, str] = {}
        self.cells = cache(self._sample)

    def take(self, role: Role, names: Sequence[str]) -> None:
        """A flag is obeyed, with a warning if the cells speak against it."""
        for name in names:
            columns = list(self.frame.columns)
            inside = [column for column in columns if str(column).startswith(f"{name}.")]
            matches = [column for column in columns if str(column) == name] or named(columns, [name])
            if not (matches := matches or next(iter(role.likely(inside)), inside)):
                raise DataError(
                    f'{self.source} has no column "{name}" (--{role.name}-col). {self._listing()}'
                )
            if matches[0] not in self.free():
                raise UsageError(
                    f'The column "{name}" is named for two roles. Give --{role.name}-col another.'
                )
            self.found.setdefault(role.name, []).append(self.only(matches, role))
            self._doubt(role, matches[0])

    def choose(self, role: Role) -> None:
        """A column whose cells speak against its name is never taken."""
        free = [
            column for column in self.free() if column != "_score"
        ]  # A search engine's, and no reviewer's.
        usual = role.usual(free)
        groups = [[c for c in group if not self.fault(role, c)] for group in [*usual, *role.likely(free)]]
        chosen = self.pick(role, list(filter(None, groups)))
        if usual and (fault := self.fault(role, first := usual[0][0])):
            if not chosen and (fault == EMPTY or len(self.frame) < ENOUGH_ROWS) and role.name in _TRUSTED:
                chosen = [self.only(usual[0], role)]
            else:
                self.refused[role.name] = f'"{first}" {fault}'
                instead = (
                    f"the {role.name} is read from {_quoted(chosen)}" if chosen else f"it is no {role.name}"
                )
                advice = f" --{role.name}-col overrides that." if role.flag else ""
                log.info('%s: "%s" %s, so %s.%s', self.source, first, fault, instead, advice)
        self.found |= {role.name: chosen} if chosen else {}
        self.passed_over |= {column: role.name for group in groups for column in group if role.flag}

    def pick(self, role: Role, groups: list[list[Hashable]]) -> list[Hashable]:
        """Among the columns that suit the role. A text needs no name, if it is the only prose."""
        if groups:
            is_usual = role.name in ("text", "rating") or role.usual(groups[0])
            return [self.only(groups[0], role) if is_usual else groups[0][0]]
        usual = role.usual(self.free())
        if role.name != "text" or (usual and self.fault(role, usual[0][0]) == EMPTY):
            return []
        worded = [column for column in self.free() if usual and not self.fault(role, column)]
        return [self.only(prose, role)] if (prose := self.prose()) else worded[: len(worded) == 1]

    def fault(self, role: Role, column: Hashable) -> str:
        """What the cells have against the role, if anything."""
        if not (filled := self.filled(column)):
            return EMPTY
        if role.name == "text" and (not holds_words(filled) or filled[0].startswith(('[{"', '{"', "[]"))):
            return "holds no words"
        return ""

    def require(self, role: Role, or_else: str = "") -> None:
        if role.name not in self.found:
            if self.frame.empty:
                raise DataError(f"{self.source} has no rows. It needs at least one below the header.")
            cause = f": {self.refused[role.name]}" if role.name in self.refused else ""
            advice = f"Name it with --{role.name}-col{or_else}"
            raise DataError(f"{self.source} has no {role.name} column{cause}. {advice}. {self._listing()}")

    def report(self) -> Columns:
        """Logs what was chosen, unless the names say it all, and returns it."""
        if "text" in self.found:
            self.passed_over |= dict.fromkeys(self.prose(), "text")
        used = [f"{role} {_quoted(c)}" for role, c in self.found.items() if list(map(name_key, c)) != [role]]
        if used:
            log.info("%s: reading the columns as %s", self.source, ", ".join(used))
        if others := [f'"{c}" (--{role}-col)' for c, role in self.passed_over.items() if c in self.free()]:
            log.info("%s: passed over %s", self.source, ", ".join(others[:8]))
        return self.found

    def free(self) -> list[Hashable]:
        taken = [column for columns in self.found.values() for column in columns]
        return [column for column in self.frame.columns if column not in taken]

    def filled(self, column: Hashable) -> list[str]:
        return list(filter(None, self.cells(column)))

    def prose(self) -> list[Hashable]:
        return list(filter(self.is_prose, self.free()))

    def is_prose(self, column: Hashable) -> bool:
        filled = [cell for cell in self.filled(column) if cell[0] not in "[{"]
        return 0 < _PROSE_WORDS * len(filled) <= sum(len(cell.split()) for cell in filled) and holds_words(
            filled
        )

    def only(self, matches: list[Hashable], role: Role) -> Hashable:
        if len(matches) == 1:
            return matches[0]
        remedy = f"Choose with --{role.name}-col" + (", which can be repeated" if role.name == "text" else "")
        if matches[0] == matches[1] or not role.flag:
            remedy = "Rename one"
        raise DataError(
            f"{self.source}: both {_quoted(matches[:2], ' and ')} could be the {role.name}. {remedy}."
        )

    def _doubt(self, role: Role, column: Hashable) -> None:
        checked = len(self.frame) >= ENOUGH_ROWS and role.name in ("user", "product", "rating", "text")
        if checked and (fault := self.fault(role, column)):
            log.warning(
                '%s: the %s column "%s" %s. Check --%s-col.', self.source, role.name, column, fault, role.name
            )

    def _listing(self) -> str:
        names = [str(name)[:40] for name in self.frame.columns]
        return f"Its columns are {_quoted(names[:20], ', ')}{', ...' if len(names) > 20 else ''}."

    def _sample(self, column: Hashable) -> list[str]:
        cells = self.frame.iloc[:, list(self.frame.columns).index(column)]
        return [cell_text(cell).strip() for cell in cells.iloc[:: len(cells) // _SAMPLE_ROWS + 1].tolist()]


def _quoted(names: Sequence[Hashable], between: str = " + ") -> str:
    return between.join(f'"{name}"' for name in names)
