"""Which of a table's unread columns look like attributes of its users, its products or its reviews."""

import shlex

import pandas as pd

from hetero_sentiment.reviews.reading import Chunk
from hsent_core.tables import cell_text

FLAGS = {"product": "--product-attribute", "user": "--user-attribute", "review": "--feature"}
_ROWS, _COLUMNS, _MOST_CHOICES = 5000, 100, 30
_TELLING = (
    0.4  # A column that explains more of the ratings' variance is another verdict, as "recommended" is.
)


def suggested_attributes(chunk: Chunk) -> dict[str, list[str]]:
    cells, taken = chunk.cells.iloc[:_ROWS], {name for names in chunk.columns.values() for name in names}
    ratings = pd.to_numeric(cells["rating"], errors="coerce").reset_index(drop=True)
    ratings = ratings.where(ratings.abs() < 1e9)
    found: dict[str, list[str]] = {}
    for name, column in chunk.flat.iloc[:_ROWS, :_COLUMNS].items():
        if name in taken:
            continue
        values = pd.Series(list(map(cell_text, column.tolist())), dtype=object)
        filled = values[(values != "") & (values.str.len() < 100)]
        if filled.nunique() < 2 or 4 * len(filled) < len(values):
            continue
        owners = {side: cells[side].iloc[filled.index].to_numpy() for side in ("product", "user")}
        side = next((side for side, ids in owners.items() if _follows(filled, ids)), None)
        if side and filled.nunique() <= 0.8 * len(set(owners[side])):  # Else it is just another name.
            found.setdefault(side, []).append(str(name))
        elif not side and filled.nunique() <= min(_MOST_CHOICES, len(filled) / 5):
            explained = ratings.groupby(values).transform("mean").var()
            if not explained > _TELLING * ratings.var():
                found.setdefault("review", []).append(str(name))
    return found


def as_flags(suggested: dict[str, list[str]]) -> str:
    return " ".join(f"{FLAGS[owner]} {shlex.quote(name)}" for owner, own in suggested.items() for name in own)


def _follows(values: pd.Series, ids: object) -> bool:
    by_id = values.groupby(ids).agg(["nunique", "size"]).drop("", errors="ignore")
    repeated = by_id[by_id["size"] > 1]
    return len(repeated) >= 3 and (repeated["nunique"] == 1).mean() >= 0.95
