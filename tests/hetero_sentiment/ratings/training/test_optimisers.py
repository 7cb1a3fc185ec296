import copy

import torch
from torch import nn

from hetero_sentiment.ratings.training.optimisers import AdamW, RotatedAdamW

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
        optimiser.step(loss(modules), (0.1 * (1 - step / 40), 0))
    return loss(modules).item()


def test_adamw_is_torchs():
    ours, theirs = untrained(), untrained()
    fit(ours, AdamW(ours, 0.05), range(5))
    reference = torch.optim.AdamW(theirs.parameters(), weight_decay=0.05)
    for step in range(5):
        reference.param_groups[0]["lr"] = 0.1 * (1 - step / 40)
        loss(theirs).backward()
        nn.utils.clip_grad_norm_(theirs.parameters(), 1.0)
        reference.step()
        reference.zero_grad()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_rotating_is_quicker_on_inputs_that_are_alike():
    plain, rotated = untrained(), untrained()
    assert fit(rotated, RotatedAdamW(rotated, 0), range(40)) < fit(plain, AdamW(plain, 0), range(40))


def test_the_state_is_all_that_resuming_needs():
    unbroken = untrained()
    fit(unbroken, first := RotatedAdamW(unbroken, 0.05), range(13))
    second = RotatedAdamW(resumed := copy.deepcopy(unbroken), 0.05)
    second.state = copy.deepcopy(first.state)
    assert fit(resumed, second, range(13, 25)) == fit(unbroken, first, range(13, 25))
