"""Gradient descent on a ranker's network."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from hsent_core.encoder import Vectors
from keyext.rankers.fitted import Network

DOCUMENTS_PER_STEP = 16
_NEGATIVES = 150  # Sampled from a document in each step, and weighted to stand for the rest.
_DROPOUT = 0.2
_VECTOR_DROPOUT = 0.3  # The features must do alone when a text's subject is new.
_VECTOR_GAIN = 4  # A vector of length 1 has small entries, and its projection would learn slowly.


@dataclass(frozen=True)
class Example:
    """One document's shortlisted candidates."""

    features: Vectors  # (n, f)
    vectors: NDArray[np.floating]  # (n, d), in half precision where memory is short.
    labels: NDArray[np.bool_]  # (n,)
    stands_for: float = 1.0
    """How many of the document's other candidates each one that is no keyphrase stands for."""


def random_network(examples: Sequence[Example], *, hidden: int, projected: int, seed: int = 0) -> Network:
    """A network to start from, which standardises features like those of `examples`."""
    rng = np.random.default_rng(seed)
    sample = np.concatenate([rng.choice(example.features, 30) for example in examples])
    dimension = examples[0].vectors.shape[1]
    projected = projected if dimension else 0
    inputs = sample.shape[1] + projected
    arrays = [
        sample.mean(0),
        np.maximum(sample.std(0), 0.05),
        rng.normal(0, 0.1 * _VECTOR_GAIN, (dimension, projected)),
        rng.uniform(-1, 1, (inputs, hidden)) / np.sqrt(inputs),
        np.zeros(hidden),
        rng.uniform(-1, 1, hidden) / np.sqrt(hidden),
        -2.5,
    ]
    return Network(*(np.array(array, dtype=np.float32) for array in arrays))


@contextmanager
def _one_thread() -> Iterator[None]:
    """Run torch on one thread, which is faster on arrays this small."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@_one_thread()
def train(
    start: Network,
    examples: Sequence[Example],
    *,
    steps: int,
    rate: float,
    decay: float = 0.0,
    weights: Sequence[float] | None = None,
    seed: int = 0,
) -> Network:
    """`start`, after `steps` of AdamW on the log loss of documents drawn in proportion to `weights`."""
    rng = np.random.default_rng(seed)
    generator = torch.Generator().manual_seed(seed)
    chances = None if weights is None else np.array(weights) / sum(weights)
    initial = {**vars(start), "projection": start.projection / _VECTOR_GAIN}
    learnt = {
        name: torch.tensor(initial[name], requires_grad=True)
        for name in initial
        if name not in ("mean", "scale")
    }
    optimiser = torch.optim.AdamW(learnt.values(), lr=rate, weight_decay=decay, fused=True)

    def keep(shape: Sequence[int], dropout: float) -> Tensor:
        return torch.rand(shape, generator=generator) > dropout

    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * min(10 * (step + 1) / steps, (1 - step / steps) / 0.9)
        drawn = [_sample(examples[i], rng) for i in rng.choice(len(examples), DOCUMENTS_PER_STEP, p=chances)]
        features, vectors, labels, stands_for = (np.concatenate(part) for part in zip(*drawn, strict=True))
        projected = torch.from_numpy(vectors).float() @ learnt["projection"] * _VECTOR_GAIN
        projected = projected * keep((len(labels), 1), _VECTOR_DROPOUT)
        inputs = torch.hstack([torch.from_numpy(start.standardise(features)), projected])
        hidden = functional.relu(inputs @ learnt["hidden"] + learnt["hidden_bias"])
        hidden = hidden * keep(hidden.shape, _DROPOUT) / (1 - _DROPOUT)
        logits = hidden @ learnt["output"] + learnt["output_bias"]
        loss = functional.binary_cross_entropy_with_logits(
            logits, torch.from_numpy(labels).float(), torch.from_numpy(stands_for), reduction="sum"
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    arrays = {name: tensor.detach().numpy() for name, tensor in learnt.items()}
    return replace(start, **{**arrays, "projection": arrays["projection"] * _VECTOR_GAIN})


def _sample(example: Example, rng: np.random.Generator) -> tuple[NDArray, ...]:
    chance = min(_NEGATIVES / len(example.labels), 1)
    kept = example.labels | (rng.random(len(example.labels)) < chance)
    stands_for = np.where(example.labels[kept], 1, example.stands_for / chance).astype(np.float32)
    return example.features[kept], example.vectors[kept], example.labels[kept], stands_for
