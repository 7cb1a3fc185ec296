"""The users, products and reviews that stand out."""

import pandas as pd

from hetero_sentiment.graph.edges import OTHER, SIDES
from hetero_sentiment.reviews.scale import Floats

_SHOWN, _CONTRADICTIONS = 5, 6
_PHANTOM_REVIEWS = 5  # Ordinary ones, so that one furious review does not make the harshest user.
_ROUNDS = 20


def leanings(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each side, by id: `n` reviews, their `mean` rating, and a `lean`.

    A rating is taken as the overall mean plus its user's lean plus its product's. So a user who
    only reviews bad products is not called harsh.
    """
    rest = table["rating"] - table["rating"].mean()
    ids = {side: table[side].where(table[side] != "").astype("category") for side in SIDES}
    lean = dict.fromkeys(SIDES, pd.Series(0.0, table.index))
    for side in SIDES * _ROUNDS:
        groups = (rest - lean[OTHER[side]]).groupby(ids[side], observed=True)
        lean[side] = (groups.transform("sum") / (groups.transform("count") + _PHANTOM_REVIEWS)).fillna(0)
    return {
        side: table.assign(lean=lean[side])
        .groupby(ids[side].rename("id"), observed=True)
        .agg(n=("rating", "size"), mean=("rating", "mean"), lean=("lean", "first"))
        for side in SIDES
    }


def extremes(leaning: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The highest leans above zero, and the lowest below it."""
    lean, table = leaning["lean"].to_numpy(), leaning.reset_index()
    return table[lean > 0].nlargest(_SHOWN, "lean"), table[lean < 0].nsmallest(_SHOWN, "lean")


def contradictions(rows: pd.DataFrame, suggested: Floats) -> pd.DataFrame:
    """The reviews whose rating is furthest from the one that their text `suggested`."""
    table = rows.assign(suggested=suggested, gap=(rows["rating"] - suggested).abs())
    return table[table["text"] != ""].nlargest(_CONTRADICTIONS, "gap")
