"""When two rows are the same review. docs/hsent.md states the rule for users.

A review is its user, product, text and day, and a later row for it corrects its rating. A row without a
user or without a text may look like somebody else's, or like a repeat purchase. Such rows never correct
each other, so their rating is part of what they are.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetero_sentiment.reviews.splits import fingerprints


def identities(table: pd.DataFrame, *, by_day: bool = True) -> pd.DataFrame:
    """For each row: its `fingerprint`, `day` and `rating`, and whether it is `signed`, with user and text.

    Without `by_day`, a signed review has no day.
    """
    signed = (table["user"] != "").to_numpy(bool) & np.fromiter(map(bool, table["text"]), bool)
    day = np.where(signed & (not by_day), np.nan, np.floor(table["date"].to_numpy(float)))
    found = {"fingerprint": fingerprints(table), "day": day, "rating": table["rating"].to_numpy(float)}
    return pd.DataFrame(found | {"signed": signed, "split": table["split"].to_numpy()})


def superseded(rows: pd.DataFrame) -> NDArray[np.bool_]:
    """Which of `identities` a later row of the same table and split corrects or repeats."""
    return (rows.duplicated(["fingerprint", "day", "split"], keep="last") & rows["signed"]).to_numpy()


def match(rows: pd.DataFrame, stored: pd.DataFrame) -> NDArray[np.int64]:
    """For each of `identities`, the row of `stored` that is the same review, or -1. None is matched twice.

    `stored` has a `fingerprint`, `day` and `rating`. Equal days match first, and then an unknown day.
    """
    found = np.full(len(rows), -1)
    stored = stored[stored["fingerprint"].isin(rows["fingerprint"])]
    stored = stored.assign(
        day=np.floor(stored["day"]), signed=stored["fingerprint"].isin(rows["fingerprint"][rows["signed"]])
    )
    old, new = (
        part.assign(rating=part["rating"].mask(part["signed"], 0)).reset_index() for part in (stored, rows)
    )
    for keys, undated in ((["day"], ""), ([], "old"), ([], "new")):
        keys = ["fingerprint", "rating", *keys]
        left = {"old": old[~old["index"].isin(found)], "new": new[found < 0]}
        if undated:
            left[undated] = left[undated][left[undated]["day"].isna()]
        ours, theirs = (
            part.assign(turn=part.groupby(keys, dropna=False).cumcount()) for part in left.values()
        )
        pairs = theirs.merge(ours, on=[*keys, "turn"])
        found[pairs["index_x"]] = pairs["index_y"]
    return found
