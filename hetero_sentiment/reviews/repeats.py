"""Which rows of a table to be analysed are copies of a later row, so that a review counts once."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetero_sentiment.reviews.splits import OWN_WORDS, text_keys

_ROW_WORDS = 5  # No two people write so long a text alike, with the same date and every other cell.
_FEWEST_LONG = 10
_COPIED_SHARE = 0.2


def repeats(table: pd.DataFrame, others: pd.DataFrame) -> NDArray[np.bool_]:
    """`table` has each row's `id`, `user`, `product`, `text` and `date`, and `others` all its other cells."""
    sizes, texts = text_keys(table)
    rows = (
        table[["id", "user", "product"]]
        .astype(str)
        .assign(text=texts, day=np.floor(table["date"]), size=sizes)
    )
    rows["whole"] = pd.util.hash_pandas_object(others.astype(str).assign(_text=rows["text"]), index=False)

    def again(among: pd.Series, *keys: str) -> pd.Series:
        return rows[among].duplicated(list(keys), keep="last").reindex(rows.index, fill_value=False)

    has_id, long = rows["id"] != "", rows["size"] >= OWN_WORDS
    by_id, by_id_and_text = again(has_id, "id"), again(has_id, "id", "text", "product")
    # An edit keeps its review's id. But ids that mostly repeat with other texts are of something else.
    are_reviews = 2 * by_id_and_text.sum() >= by_id.sum() or by_id.mean() <= _COPIED_SHARE / 2
    signed = (rows["user"] != "") & (rows["size"] > 0)
    # In a file that was pasted into itself, even "Good" twice, with all else equal, is a copy.
    same_row = again(rows["size"] >= 0, "whole")
    is_pasted = long.sum() >= _FEWEST_LONG and same_row[long].mean() >= _COPIED_SHARE
    return (
        (by_id if are_reviews else by_id_and_text)
        | again(signed, "user", "product", "text", "day")
        | again(long, "text")
        | (same_row & (is_pasted | ((rows["size"] >= _ROW_WORDS) & rows["day"].notna())))
    ).to_numpy()
