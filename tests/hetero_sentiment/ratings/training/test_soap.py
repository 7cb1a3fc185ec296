import copy

import torch
from torch import nn

from hetero_sentiment.ratings.training.soap import Soap

RANDOM = torch.Generator().manual_seed(0)
# Six inputs that are nearly the same, and a target that lies in their differences.
INPUTS = torch.randn(200, 1, generator=RANDOM) + 0.1 * torch.randn(200, 6, generator=RANDOM)
TARGETS = INPUTS[:, :2] - INPUTS[:, 2:4]


def untrained():
    torch.manual_seed(0)
    return nn.ModuleDict({"network": nn.Linear(6, 2)})


def loss(modules):
    return (modules["network"](INPUTS) - TARGETS).square().mean()


def fit(modules, optimiser, steps):
    for step in steps:
        optimiser.param_groups[0]["lr"] = 0.1 * (1 - step / 40)
        loss(modules).backward()
        optimiser.step()
        optimiser.zero_grad()
    return loss(modules).item()


def test_rotating_is_quicker_on_inputs_that_are_alike():
    plain, rotated = untrained(), untrained()
    assert fit(rotated, Soap(rotated.parameters(), 0), range(40)) < fit(
        plain, torch.optim.AdamW(plain.parameters(), weight_decay=0), range(40)
    )


def test_the_state_is_all_that_resuming_needs():
    unbroken = untrained()
    fit(unbroken, first := Soap(unbroken.parameters(), 0.05), range(13))
    second = Soap((resumed := copy.deepcopy(unbroken)).parameters(), 0.05)
    second.load_state_dict(copy.deepcopy(first.state_dict()))
    assert fit(resumed, second, range(13, 25)) == fit(unbroken, first, range(13, 25))
