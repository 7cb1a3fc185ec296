"""Attributes as nodes: their edges to users and products, and the values that each review brings."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetero_sentiment.graph.edges import SIDES, Numbers, node_ids
from hetero_sentiment.reviews.attributes import Attribute, Codes, cell_column

Relation = tuple[str, str, str]


def node_codes(attribute: Attribute, ids: pd.Index) -> Codes:
    """(ids, width): the values of some users or products."""
    return attribute.codes(attribute.cells.get(name, "") for name in ids)


def links(attribute: Attribute, codes: Codes) -> dict[Relation, tuple[Numbers, Numbers]]:
    """The edges each way between the rows of `codes` and their values."""
    name, side = attribute.name, attribute.owner
    owners, values = codes.nonzero()[0], codes[codes > 0].astype(np.int64)
    return {(side, f"has_{name}", name): (owners, values), (name, f"{name}_of", side): (values, owners)}


def review_ids(table: pd.DataFrame, fingerprints: NDArray[np.uint64]) -> dict[str, pd.Index]:
    """For each side, the id of each review's node."""
    found = {side: node_ids(table[side], fingerprints) for side in SIDES}
    return {side: names[codes] for side, (codes, names) in found.items()}


def review_codes(attributes: Sequence[Attribute], table: pd.DataFrame, prints: NDArray[np.uint64]) -> Codes:
    """Every attribute's codes, side by side. An empty cell is filled with its owner's, if that is known."""
    parts = [np.zeros((len(table), 0), np.int32)]
    ids = review_ids(table, prints) if attributes else {}
    for attribute in attributes:
        column = cell_column(attribute.name)
        cells = table[column].tolist() if column in table else [""] * len(table)
        if attribute.owner != "review":
            owners = zip(cells, ids[attribute.owner].tolist(), strict=True)
            cells = [cell or attribute.cells.get(name, "") for cell, name in owners]
        parts.append(attribute.codes(cells))
    return np.hstack(parts)
