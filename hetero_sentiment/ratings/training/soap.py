"""One-sided SOAP (Vyas et al., 2024), which trains a small network in half the steps of AdamW."""

from typing import Any

import torch
from torch import Tensor

_BETAS, _COVARIANCE_DECAY, _STEPS_BETWEEN_ROTATIONS = (0.9, 0.99), 0.97, 10


class Soap(torch.optim.Optimizer):
    """AdamW along the principal axes of each matrix's inputs.

    The graph's features are many averages of much the same thing, and plain Adam is slow to tell them apart.
    """

    def __init__(self, parameters: Any, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in (weight for weight in group["params"] if weight.grad is not None):
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                change, step = _direction(self.state[weight], weight.grad)
                weight.sub_(change, alpha=group["lr"] / (1 - _BETAS[0] ** step))


def _direction(state: dict[str, Tensor], gradient: Tensor) -> tuple[Tensor, int]:
    def slot(name: str, *shape: int) -> Tensor:
        return state.setdefault(name, gradient.new_zeros(shape))

    step = int(slot("step").add_(1))
    mean = slot("mean", *gradient.shape).lerp_(gradient, 1 - _BETAS[0])
    if is_matrix := gradient.ndim == 2 and gradient.numel():
        covariance, axes = (slot(name, *[gradient.shape[1]] * 2) for name in ("covariance", "axes"))
        covariance.addmm_(gradient.T, gradient, beta=_COVARIANCE_DECAY)
        due = step < _STEPS_BETWEEN_ROTATIONS or not step % _STEPS_BETWEEN_ROTATIONS
        if due and covariance.isfinite().all():  # The loop reports a run that has diverged.
            axes.copy_(torch.linalg.eigh(covariance.double())[1])
        gradient, mean = gradient @ axes, mean @ axes
    square = slot("square", *gradient.shape).lerp_(gradient.square(), 1 - _BETAS[1])
    change = mean / ((square / (1 - _BETAS[1] ** step)).sqrt() + 1e-6)
    return change @ axes.T if is_matrix else change, step
