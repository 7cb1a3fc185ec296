"""Dividing reviews into train, dev and test, by what they are and never by their ratings or order."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hetero_sentiment.reviews.options import SPLIT_METHODS
from hsent_core.errors import DataError, UsageError

SPLITS = ("train", "dev", "test")
SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "development", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "testing"], "test"),
}
_HELD_OUT = 0.1
OWN_WORDS, _USERS_WORDS = 12, 4  # So long a text is no coincidence: between any users, and within one's.


def fingerprints(table: pd.DataFrame) -> NDArray[np.uint64]:
    """A hash of each review's user, product and text, whatever its spacing and line ends.

    Model folders store these, so the recipe can never change. Training keeps them in a column.
    """
    if "fingerprint" in table:
        return table["fingerprint"].to_numpy()
    rows = zip(table["user"].tolist(), table["product"].tolist(), table["text"], strict=True)
    return hashes(f"{user}\0{product}\0{' '.join(text.split())}" for user, product, text in rows)


def hashes(texts: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter(map(_hash, texts), np.uint64)


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), "little")


def assign_splits(table: pd.DataFrame, *, by: str = "random", seed: int = 0) -> pd.DataFrame:
    """`table` with every row's `split` filled in.

    Unless `by` says otherwise, a split that it has is kept, and a tenth of train is set aside if dev is
    absent. Otherwise the
    shares are 80/10/10: at random, with the latest reviews held out, or with whole users or products.
    """
    if by not in SPLIT_METHODS:
        raise UsageError(f'--split-by is "{by}". Use one of {", ".join(SPLIT_METHODS)}.')
    splits = table["split"].to_numpy(object, copy=True)
    if (splits == "").all() or by != "random":
        return table.assign(split=_divide(table, ["train", "dev", "test"], by, seed))
    splits[splits == ""] = "train"
    train = splits == "train"
    if not train.any():
        raise DataError("The data has no train split. Mark some rows as train, or drop the split column.")
    if "dev" not in splits:
        splits[train] = _divide(table[train], ["train", "dev"], by, seed)
    return table.assign(split=splits.astype(str))


def _divide(table: pd.DataFrame, names: list[str], by: str, seed: int) -> NDArray[np.str_]:
    """Line up the groups that must stay whole, and cut the line where the shares of rows fall."""
    keys = _groups(table, by)
    shuffled = hashes(f"{seed}\0{key}" for key in keys)
    _, group, sizes = np.unique(shuffled, return_inverse=True, return_counts=True)
    if len(sizes) < len(names):
        kind = f"{by}s" if by in ("user", "product") else "reviews"
        raise DataError(
            f"Splitting needs at least {len(names)} different {kind}, not {len(sizes)}. Add more."
        )
    order = _by_date(table["date"], group) if by == "date" else np.arange(len(sizes))
    middles = (np.cumsum(sizes[order]) - sizes[order] / 2) / len(table)
    split_of = np.zeros(len(sizes), int)
    end = len(sizes)
    for split in range(len(names) - 1, 0, -1):
        share = 1 - _HELD_OUT * (len(names) - split)
        start = int(np.clip(np.searchsorted(middles, share), split, end - 1))  # No split is left empty.
        split_of[order[start:end]], end = split, start
    return np.array(names)[split_of[group]]


def text_keys(table: pd.DataFrame) -> NDArray[np.uint64]:
    """(2, rows): each text's number of words, and a hash of them in any case."""
    split = (text.casefold().split() for text in table["text"])
    keys = (key for words in split for key in (len(words), _hash(" ".join(words))))
    return np.fromiter(keys, np.uint64).reshape(-1, 2).T


def _groups(table: pd.DataFrame, by: str) -> list[str]:
    """A name for each row's group. Copies of a text share one, also across the variants of a product."""
    prints, users = fingerprints(table), pd.factorize(table["user"])[0]
    words, text = text_keys(table)
    whole = by in ("user", "product")
    names = (
        [name or str(key) for name, key in zip(table[by].tolist(), prints.tolist(), strict=True)]
        if whole
        else list(map(str, prints.tolist()))
    )
    dated = table["date"].notna().to_numpy() if "date" in table else np.zeros(len(table), bool)
    day = np.floor(table["date"].fillna(0).to_numpy()) if dated.any() else 0
    # Many people write "Great!", so a short text is a copy only if one user posts it twice in a day.
    links: list[tuple[NDArray[np.bool_], dict[str, object]]] = [
        (np.ones(len(table), bool), {"name": names}),
        ((words >= OWN_WORDS) & (not whole), {"text": text}),
        ((words >= (OWN_WORDS if whole else _USERS_WORDS)), {"text": text, "user": users}),
        (
            (words > 0) & dated & (table["user"] != "").to_numpy(bool),
            {"text": text, "user": users, "day": day},
        ),
    ]
    rows = np.arange(len(table))
    firsts = [
        pd.DataFrame(keys | {"row": rows})[kept].groupby(list(keys))["row"].transform("min")
        for kept, keys in links
    ]
    ends = pd.concat(firsts)
    graph = sparse.coo_array((np.ones(len(ends)), (ends.index, ends.to_numpy())), (len(rows), len(rows)))
    codes, distinct = pd.factorize(np.array(names, object), sort=True)
    return distinct[pd.Series(codes).groupby(connected_components(graph)[1]).transform("min")].tolist()


def _by_date(dates: pd.Series, group: NDArray[np.intp]) -> NDArray[np.intp]:
    """Groups from the earliest on. Those without a date come first, and so are trained on."""
    if dates.isna().mean() > 0.5 or dates.nunique() < 2:
        raise DataError(
            "--split-by date needs varied dates on most reviews. Name their column with --date-col."
        )
    earliest = pd.Series(dates.to_numpy()).groupby(group).min().fillna(-np.inf)
    return np.argsort(earliest.to_numpy(), kind="stable")
