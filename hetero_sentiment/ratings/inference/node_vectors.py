"""A vector for each user or product, and the nearest ones."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from hetero_sentiment.graph.averages import Averages
from hetero_sentiment.graph.edges import ANONYMOUS, OTHER, SIDES
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.ratings.inference.predictor import Predictor, node_tables
from hetero_sentiment.reviews.cells import clean_text
from hsent_core.encoder import Vectors, unit
from hsent_core.errors import DataError, UsageError

_LINK_AXES = 16
_LINKS, _LEANINGS = 0.4, 0.2  # Their weights, where what the reviews are about has 1.


def node_vectors(predictor: Predictor, side: str) -> pd.DataFrame:
    """Indexed by id, each of length 1: the network's learnt vectors if it has some, or else the graph's."""
    if side not in SIDES:
        raise UsageError(f'There are vectors for "user" and "product", and none for "{side}".')
    if not predictor.family.has("graph"):
        raise UsageError("This model was trained without the graph, so it has no vectors. Train another.")
    learnt = [
        table.weight.detach().cpu().numpy() for own, table in node_tables(predictor.network) if own == side
    ]
    vectors = unit(np.hstack(learnt or _of_graph(Averages(predictor.graph, predictor.scale), side)))
    ids = predictor.graph.ids[side].rename(side)
    found = pd.DataFrame(vectors[1:], ids, [f"v{axis}" for axis in range(vectors.shape[1])])
    return found[~ids.str.startswith(ANONYMOUS)].sort_index()


def nearest(vectors: pd.DataFrame, name: str, top: int) -> pd.DataFrame:
    """The `id` and `similarity`, a cosine, of the nodes most like one."""
    if top < 1:
        raise UsageError(f"The number of neighbours to give is {top}, but it must be at least 1.")
    if (name := clean_text(name)) not in vectors.index:
        raise DataError(
            f'The model has no training review of the {vectors.index.name} "{name}". '
            "Check that it is spelt as in training."
        )
    cosines = (vectors @ vectors.loc[name]).drop(name).astype(float).clip(-1, 1).nlargest(top)
    return pd.DataFrame({"id": cosines.index, "similarity": cosines.to_numpy()})


def _of_graph(averages: Averages, side: str) -> list[Vectors]:
    """What a node's reviews are about, whom it shares them with, and how they rate."""
    leanings = averages.neighbours[side][:, :2]
    leanings = leanings / leanings[1:].std(0).clip(0.05)
    return [averages.topics[side], _LINKS * _links(averages.graph, side), _LEANINGS * leanings]


def _links(graph: ReviewGraph, side: str) -> Vectors:
    """The leading axes of the adjacency matrix, normalised by degree."""
    own, other = graph.edges.pairs[side], graph.edges.pairs[OTHER[side]]
    weights = graph.degrees[OTHER[side]][other] ** -0.5
    adjacency = sparse.csr_array((weights, (own, other)), (graph.sizes[side], graph.sizes[OTHER[side]]))
    left, sizes, _ = randomized_svd(normalize(adjacency), min(_LINK_AXES, *adjacency.shape), random_state=0)
    return unit((left * sizes).astype(np.float32))
