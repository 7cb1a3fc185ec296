"""AdamW, and a variant of it that trains a small network in half the steps."""

from abc import ABC, abstractmethod
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from hetero_sentiment.ratings.training.checkpoints import Tensors


class Optimiser(ABC):
    """Clips the gradients, and gives each module a learning rate of its own.

    These are not `torch.optim` classes, which import torch's compiler and so take seconds to start.
    """

    def __init__(self, modules: nn.ModuleDict, weight_decay: float) -> None:
        self._decay = weight_decay
        self._groups = [dict(module.named_parameters(prefix)) for prefix, module in modules.items()]
        self.state: Tensors = {}

    def step(self, loss: Tensor, rates: tuple[float, float]) -> None:
        loss.backward()
        moving = [{name: w for name, w in group.items() if w.grad is not None} for group in self._groups]
        weights = [weight for group in moving for weight in group.values()]
        nn.utils.clip_grad_norm_(weights, 1.0)
        with torch.no_grad():
            for group, rate in zip(moving, rates, strict=False):
                self._move(group, rate)
        for weight in weights:
            weight.grad = None

    @abstractmethod
    def _move(self, weights: dict[str, Any], rate: float) -> None: ...

    def _slot(self, name: str, weight: Tensor, shape: tuple[int, ...] | None = None) -> Tensor:
        """A part of the state, which starts as zeros. One from a checkpoint moves to the weight's device."""
        if name not in self.state:
            self.state[name] = weight.new_zeros(weight.shape if shape is None else shape)
        self.state[name] = self.state[name].to(weight.device)
        return self.state[name]


class AdamW(Optimiser):
    def _move(self, weights: dict[str, Any], rate: float) -> None:
        means, squares, steps = (
            [self._slot(f"{name}.{slot}", weight, shape) for name, weight in weights.items()]
            for slot, shape in (("mean", None), ("square", None), ("steps", ()))
        )
        gradients = [weight.grad for weight in weights.values()]
        usual: dict[str, Any] = {
            "beta1": 0.9,
            "beta2": 0.999,
            "eps": 1e-8,
            "amsgrad": False,
            "maximize": False,
        }
        usual |= {"fused": True, "weight_decay": self._decay}
        adamw([*weights.values()], gradients, means, squares, [], steps, lr=rate, **usual)


class RotatedAdamW(Optimiser):
    """AdamW along the principal axes of each matrix's inputs: one-sided SOAP (Vyas et al., 2024).

    The graph's features are many averages of much the same thing, and plain Adam is slow to tell them apart.
    """

    _BETAS, _SPREAD_DECAY, _STEPS_BETWEEN_ROTATIONS = (0.9, 0.99), 0.97, 10

    def _move(self, weights: dict[str, Any], rate: float) -> None:
        first, second = self._BETAS
        for name, weight in weights.items():
            step, gradient = int(self._slot(f"{name}.steps", weight, ()).add_(1)), weight.grad
            mean = self._slot(f"{name}.mean", weight).lerp_(gradient, 1 - first)
            if is_matrix := weight.ndim == 2 and weight.numel():
                axes = self._axes(name, gradient, step)
                gradient, mean = gradient @ axes, mean @ axes
            square = self._slot(f"{name}.square", weight).lerp_(gradient.square(), 1 - second)
            change = mean / ((square / (1 - second**step)).sqrt() + 1e-6)
            weight.mul_(1 - rate * self._decay)
            weight.sub_(change @ axes.T if is_matrix else change, alpha=rate / (1 - first**step))

    def _axes(self, name: str, gradient: Tensor, step: int) -> Tensor:
        shape = (gradient.shape[1],) * 2
        spread, axes = (self._slot(f"{name}.{slot}", gradient, shape) for slot in ("spread", "axes"))
        spread.addmm_(gradient.T, gradient, beta=self._SPREAD_DECAY)
        due = step < self._STEPS_BETWEEN_ROTATIONS or not step % self._STEPS_BETWEEN_ROTATIONS
        if due and spread.isfinite().all():  # The loop reports a run that has diverged.
            axes.copy_(torch.linalg.eigh(spread.double())[1])
        return axes
