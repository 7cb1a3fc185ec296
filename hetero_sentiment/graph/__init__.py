"""Who wrote about what, as a DGL heterograph. Only `__all__` is public, and no other package imports DGL."""

from hetero_sentiment.graph.backend import dgl
from hetero_sentiment.graph.blocks import Batch
from hetero_sentiment.graph.building import Heterograph, build_graph

__all__ = ["Batch", "Heterograph", "build_graph", "dgl"]
