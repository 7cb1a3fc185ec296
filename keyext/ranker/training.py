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
from keyext.ranker.ranker import Network

DOCUMENTS_PER_STEP = 16
_NEGATIVES = 150  # Sampled from a document in each step, and weighted to stand for the rest.
_DROPOUT = 0.2
_VECTOR_DROPOUT = 0.3  # The features must do alone when a text's subject is new.
_VECTOR_GAIN = 4  # A vector of length 1 has small entries, and its projection would learn slowly.
_HABIT_GAIN = 3  # A corpus's habits must settle before the network learns to stand in for them.


@dataclass(frozen=True)
class Example:
    """One document's shortlisted candidates."""

    features: Vectors  # (n, f)
    vectors: NDArray[np.floating]  # (n, d), in half precision where memory is short.
    labels: NDArray[np.bool_]  # (n,)
    negative_weight: float = 1.0
    """How many of the document's other candidates each one that is no keyphrase stands for."""
    corpus: int = 0
    """Whose `Habits` its labels follow."""


@dataclass(frozen=True)
class Habits:
    """What differs between corpora because of who labelled them: how many phrases, and how long.

    In training, each corpus has its own bias and its own weights on `features`. Without them the network
    guesses from a text's subject whose labels to imitate, and on a new subject it guesses wrong.
    """

    features: Sequence[int]
    """Columns of `Example.features`."""
    imitated: Sequence[float]
    """For each corpus, its weight in the one habit that the trained network keeps."""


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
    habits: Habits | None = None,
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
    own = [torch.zeros(len(habits.imitated), len(habits.features) + 1, requires_grad=True)] if habits else []
    optimiser = torch.optim.AdamW([*learnt.values(), *own], lr=rate, weight_decay=decay, fused=True)

    def keep(shape: Sequence[int], dropout: float) -> Tensor:
        return torch.rand(shape, generator=generator) > dropout

    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * min(10 * (step + 1) / steps, (1 - step / steps) / 0.9)
        drawn = [_sample(examples[i], rng) for i in rng.choice(len(examples), DOCUMENTS_PER_STEP, p=chances)]
        features, vectors, labels, negative_weight, corpora = map(np.concatenate, zip(*drawn, strict=True))
        projected = torch.from_numpy(vectors).float() @ learnt["projection"] * _VECTOR_GAIN
        projected = projected * keep((len(labels), 1), _VECTOR_DROPOUT)
        inputs = torch.hstack([torch.from_numpy(start.standardise(features)), projected])
        hidden = functional.relu(inputs @ learnt["hidden"] + learnt["hidden_bias"])
        hidden = hidden * keep(hidden.shape, _DROPOUT) / (1 - _DROPOUT)
        logits = hidden @ learnt["output"] + learnt["output_bias"]
        if habits:
            theirs = own[0][corpora] * _HABIT_GAIN
            logits = logits + (inputs[:, habits.features] * theirs[:, :-1]).sum(1) + theirs[:, -1]
        loss = functional.binary_cross_entropy_with_logits(
            logits, torch.from_numpy(labels).float(), torch.from_numpy(negative_weight), reduction="sum"
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    arrays = {name: tensor.detach().numpy() for name, tensor in learnt.items()}
    network = replace(start, **{**arrays, "projection": arrays["projection"] * _VECTOR_GAIN})
    if not habits:
        return network
    *slopes, bias = np.average(own[0].detach().numpy() * _HABIT_GAIN, 0, habits.imitated)
    return with_linear_term(network, dict(zip(habits.features, slopes, strict=True)), bias)


def with_linear_term(network: Network, slopes: dict[int, float], bias: float) -> Network:
    """Adds u = slopes · standardised features, and `bias`, to the logit: u = relu(u) − relu(−u)."""
    unit = np.zeros(len(network.hidden), np.float32)
    unit[list(slopes)] = list(slopes.values())
    return replace(
        network,
        hidden=np.column_stack([network.hidden, unit, -unit]),
        hidden_bias=np.append(network.hidden_bias, np.zeros(2, np.float32)),
        output=np.append(network.output, np.array([1, -1], np.float32)),
        output_bias=network.output_bias + np.float32(bias),
    )


def _sample(example: Example, rng: np.random.Generator) -> tuple[NDArray, ...]:
    chance = min(_NEGATIVES / len(example.labels), 1)
    kept = example.labels | (rng.random(len(example.labels)) < chance)
    negative_weight = np.where(example.labels[kept], 1, example.negative_weight / chance).astype(np.float32)
    corpora = np.full(len(negative_weight), example.corpus)
    return example.features[kept], example.vectors[kept], example.labels[kept], negative_weight, corpora
