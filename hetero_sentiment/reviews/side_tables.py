"""The attributes that a user asks for, found in a side table or else among the reviews' own columns."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from hetero_sentiment.reviews.attributes import Attribute, Owner, cell_column
from hetero_sentiment.reviews.cells import clean_text
from hetero_sentiment.reviews.sources import Source, iter_parts, source_name
from hsent_core.errors import DataError, UsageError
from hsent_core.progress import silent
from hsent_core.tables import Request, flatten, name_key
from hsent_core.tables.columns import named

Names = str | Iterable[str] | None

_TAKEN = ("user", "product", "aspect", "text", "date", "rating", "split")
_MOST_DISAGREEING = 0.25

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Asked:
    owners: dict[str, Owner]
    """Of each attribute, by its name."""
    given: dict[str, pd.Series]
    """Of those that a side table has, the cells by id."""

    @classmethod
    def of(cls, names: Mapping[Owner, Names], tables: Mapping[Owner, Source | None]) -> "Asked":
        listed = {owner: [own] if isinstance(own, str) else list(own or ()) for owner, own in names.items()}
        owners = {name: owner for owner, own in listed.items() for name in own}
        keys = [name_key(name) for own in listed.values() for name in own]
        for name in owners:
            if name in _TAKEN or keys.count(name_key(name)) > 1:
                cause = "is the name of a role" if name in _TAKEN else "is given twice"
                raise UsageError(f'The attribute "{name}" {cause}. Name each further column once.')
        given: dict[str, pd.Series] = {}
        for owner, source in tables.items():
            if source is not None:
                given |= _side_table(source, owner, listed[owner])
        return cls(owners, given)

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that the reviews must have."""
        return tuple(name for name in self.owners if name not in self.given)

    def cells(self, name: str, table: pd.DataFrame, ids: Mapping[str, pd.Index]) -> pd.Series:
        """By id, or for a feature by review. `ids` has, for each side, the node's id of each review."""
        if name in self.given:
            return self.given[name]
        cells, owner = table[cell_column(name)].astype(object), self.owners[name]
        return cells if owner == "review" else _commonest(cells.set_axis(ids[owner]), name, owner)

    def attributes(self, train: pd.DataFrame, ids: Mapping[str, pd.Index]) -> tuple[Attribute, ...]:
        found = []
        for name, owner in self.owners.items():
            if name in self.given and not self.given[name].index.isin(ids[owner].unique()).any():
                raise DataError(
                    f'No {owner} of the reviews has a "{name}" in the side table. '
                    "Its first column must hold their ids, spelt as in the reviews."
                )
            found.append(attribute := Attribute.of(name, owner, self.cells(name, train, ids)))
            if not attribute.values:
                raise DataError(f'The column "{name}" is empty, or none of its values repeats. Leave it out.')
            log.info('The %s attribute "%s" has %d values', owner, name, len(attribute.values))
        return tuple(found)


def _side_table(source: Source, owner: Owner, names: list[str]) -> dict[str, pd.Series]:
    if isinstance(source, pd.DataFrame) and source.index.name and source.index.name not in source:
        source = source.reset_index()
    request = Request(source_name(source), names)
    frames = [flatten(frame) for part in iter_parts(source, request, silent) for frame in part.frames]
    table = pd.concat(frames or [pd.DataFrame()])
    found = {name: columns[0] for name in names if (columns := named(list(table.columns[1:]), [name]))}
    if not found:
        wanted = f"It must have one of {', '.join(names)}" if names else f"Name one with --{owner}-attribute"
        raise UsageError(
            f"No {owner} attribute is a column of {request.name}, which after its first column has "
            f"{', '.join(map(str, table.columns[1:21])) or 'nothing'}. {wanted}."
        )
    ids = pd.Index(list(map(clean_text, table.iloc[:, 0].tolist())), dtype=object)
    given = {}
    for name, column in found.items():
        cells = pd.Series(list(map(clean_text, table[column].tolist())), ids, dtype=object)
        cells = cells[(cells != "") & (ids != "")]
        if cells.index.has_duplicates:  # A row for each of its values.
            cells = cells.groupby(level=0).agg(lambda own: ";".join(sorted(set(own))))
        given[name] = cells
    return given


def _commonest(cells: pd.Series, name: str, owner: Owner) -> pd.Series:
    """A column that differs among one product's reviews says something of each review, perhaps its rating."""
    counts = cells[cells != ""].rename("cell").rename_axis("id").reset_index().value_counts(sort=False)
    counts = counts.sort_index().sort_values(ascending=False, kind="stable").reset_index()
    alike = counts.groupby(["id", counts["cell"].str.casefold()])["count"].sum().groupby(level=0)
    if (alike.sum() - alike.max()).sum() > _MOST_DISAGREEING * (alike.sum() - 1).sum():
        raise DataError(
            f'"{name}" differs among the reviews of one {owner}, so it is no attribute of the {owner}. '
            f'Pass it as --feature "{name}".'
        )
    return counts.drop_duplicates("id").set_index("id")["cell"].astype(object)
