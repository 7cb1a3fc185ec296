"""Taking one user or one product out of a trained model."""

import copy
import logging
from dataclasses import replace

import numpy as np
import torch
from torch import nn

from hetero_sentiment.graph.edges import ANONYMOUS, UNSEEN, Ids
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.ratings.inference.predictor import Predictor, node_tables
from hetero_sentiment.ratings.inference.record import Record
from hetero_sentiment.reviews.cells import clean_text
from hsent_core.errors import DataError, UsageError

log = logging.getLogger(__name__)


def forgotten(
    predictor: Predictor, record: Record, *, user: str | None, product: str | None
) -> tuple[Predictor, Record]:
    """Without the id's edges, attributes, mentions and fingerprints, or any node left with no edge."""
    if (user is None) == (product is None):
        raise UsageError("Name one user (--user) or one product (--product) to forget.")
    side, name = ("user", clean_text(user)) if product is None else ("product", clean_text(product))
    old, opinions = predictor.graph, record.opinions
    theirs = old.edges.pairs[side] == old.ids[side].get_indexer([name])[0] + 1
    quoted = opinions.mentions(**{side: name})["fingerprint"] if opinions else old.edges.fingerprint[:0]
    is_listed = any(name in one.cells for one in old.attributes if one.owner == side)
    if not name or not (theirs.any() or len(quoted) or is_listed):
        raise DataError(
            f'The model has no training review of the {side} "{name}", so it holds no such id. '
            "Check that it is spelt as in training."
        )
    if theirs.all():
        raise DataError(f'Every review in the model is of the {side} "{name}". Delete the model instead.')
    nameless = {f"{ANONYMOUS}{fingerprint}" for fingerprint in old.edges.fingerprint[theirs].tolist()}
    attributes = tuple(one.without({name} if one.owner == side else nameless) for one in old.attributes)
    graph = ReviewGraph.build(old.edges[np.flatnonzero(~theirs)], old.ids, attributes)
    prints = np.union1d(old.edges.fingerprint[theirs], quoted)
    splits = {split: np.setdiff1d(kept, prints) for split, kept in record.splits.items()}
    log.info("Removed the %s, with %d reviews and %d quotations", side, len(prints), len(quoted))
    return (
        replace(predictor, graph=graph, network=_renumbered(predictor.network, old.ids, graph.ids)),
        replace(record, splits=splits, opinions=opinions and opinions.without(side, name)),
    )


def _renumbered(network: nn.Module, old: Ids, new: Ids) -> nn.Module:
    """A copy in which each table of node vectors has only the rows of the `new` ids."""
    network = copy.deepcopy(network)
    for side, table in node_tables(network):
        rows = torch.from_numpy(np.r_[UNSEEN, old[side].get_indexer(new[side]) + 1])
        table.weight, table.num_embeddings = nn.Parameter(table.weight.detach()[rows]), len(rows)
    return network
