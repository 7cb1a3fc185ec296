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
_HABIT_GAIN = 6  # A corpus's habit must settle before the network learns to stand in for it.
_HABIT_DROPOUT = 0.5


@dataclass(frozen=True)
class Example:
    """One document's shortlisted candidates."""

    features: Vectors  # (n, f)
    vectors: NDArray[np.floating]  # (n, d), in half precision where memory is short.
    document: Vectors  # (e,)
    labels: NDArray[np.bool_]  # (n,)
    negative_weight: float = 1.0
    """How many of the document's other candidates each one that is no keyphrase stands for."""
    habit: int = 0
    """Whose labels these are, counted from 1; or 0, if that is not told."""


def random_network(examples: Sequence[Example], *, hidden: int, projected: int, seed: int = 0) -> Network:
    """A network to start from, which standardises features like those of `examples`."""
    rng = np.random.default_rng(seed)
    sample = np.concatenate([rng.choice(example.features, 30) for example in examples])
    dimension = examples[0].vectors.shape[1]
    projected = projected if dimension else 0
    context = len(examples[0].document)
    inputs = sample.shape[1] + projected * (2 if context else 1)
    arrays = [
        sample.mean(0),
        np.maximum(sample.std(0), 0.05),
        rng.normal(0, (0.06 if context else 0.1) * _VECTOR_GAIN, (dimension, projected)),
        rng.normal(0, 0.1 * _VECTOR_GAIN, (context, context and projected)),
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
) -> tuple[Network, Vectors]:
    """`start`, after `steps` of AdamW on the log loss of documents drawn in proportion to `weights`.

    Also each habit's addition to the hidden layer's bias. Half of the time a document's habit is withheld,
    so that without one the network does what labellers of such a text would.
    """
    rng = np.random.default_rng(seed)
    generator = torch.Generator().manual_seed(seed)
    chances = None if weights is None else np.array(weights) / sum(weights)
    gains = {"projection": _VECTOR_GAIN, "context": _VECTOR_GAIN, "habits": _HABIT_GAIN}
    habits = np.zeros((max(example.habit for example in examples) + 1, len(start.output)), np.float32)
    initial = {name: array / gains.get(name, 1) for name, array in {**vars(start), "habits": habits}.items()}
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
        some = [examples[at] for at in rng.choice(len(examples), DOCUMENTS_PER_STEP, p=chances)]
        drawn = [_sample(example, rng) for example in some]
        features, vectors, labels, negative_weight = map(np.concatenate, zip(*drawn, strict=True))
        owners = torch.from_numpy(np.repeat(np.arange(len(some)), [len(part[0]) for part in drawn]))
        now = {name: tensor * gains.get(name, 1) for name, tensor in learnt.items()}
        phrases = (
            torch.from_numpy(vectors).float() @ now["projection"] * keep((len(labels), 1), _VECTOR_DROPOUT)
        )
        parts = [torch.from_numpy(start.standardise(features)), phrases]
        if start.context.size:
            documents = torch.from_numpy(np.stack([one.document for one in some])) @ now["context"]
            parts.append(phrases * documents[owners])
        told = torch.tensor([one.habit for one in some]) * keep([len(some)], _HABIT_DROPOUT)
        bias = now["hidden_bias"] + functional.embedding(told, now["habits"], padding_idx=0)[owners]
        hidden = functional.relu(torch.hstack(parts) @ now["hidden"] + bias)
        logits = hidden * keep(hidden.shape, _DROPOUT) / (1 - _DROPOUT) @ now["output"] + now["output_bias"]
        loss = functional.binary_cross_entropy_with_logits(
            logits, torch.from_numpy(labels).float(), torch.from_numpy(negative_weight), reduction="sum"
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    arrays = {name: (tensor.detach() * gains.get(name, 1)).numpy() for name, tensor in learnt.items()}
    habits = arrays.pop("habits")
    return replace(start, **arrays), habits


def _sample(example: Example, rng: np.random.Generator) -> tuple[NDArray, ...]:
    chance = min(_NEGATIVES / len(example.labels), 1)
    kept = example.labels | (rng.random(len(example.labels)) < chance)
    negative_weight = np.where(example.labels[kept], 1, example.negative_weight / chance).astype(np.float32)
    return example.features[kept], example.vectors[kept], example.labels[kept], negative_weight
