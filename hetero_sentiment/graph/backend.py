"""Imports DGL without its side effects, and makes its sampling repeatable."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from types import ModuleType

import torch

from hsent_core.encoder.hardware import limit_torch_threads

# Unset, DGL prints to standard output and writes ~/.dgl.
os.environ["DGLBACKEND"] = "pytorch"
if not version("dgl").startswith("1."):
    # DGL 2 loads GraphBolt, which we do not use and which exists for a few old versions of torch only.
    sys.modules.setdefault("dgl.graphbolt", ModuleType("dgl.graphbolt"))

import dgl
from dgl.nn import SAGEConv

__all__ = ["SAGEConv", "dgl", "one_thread", "seeded"]

limit_torch_threads()


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep DGL and torch on the calling thread. Idle OpenMP threads spin on cores that others need."""
    ours, torchs = dgl.utils.get_num_threads(), torch.get_num_threads()
    dgl.utils.set_num_threads(1)
    try:
        yield
    finally:
        dgl.utils.set_num_threads(ours)
        torch.set_num_threads(torchs)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """DGL keeps a generator for each OpenMP thread, so only one thread samples repeatably."""
    with one_thread():
        dgl.seed(seed)
        yield
