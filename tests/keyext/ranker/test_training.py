from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from keyext.ranker.training import Example, random_network, train

NO_VECTORS, NO_DOCUMENT = np.zeros((40, 0), np.float32), np.zeros(0, np.float32)


def test_the_network_is_its_equation():
    x, v, u = (np.random.default_rng(0).normal(size=size).astype(np.float32) for size in [(4, 3), (4, 6), 2])
    net = random_network([Example(x, v, u, x[:, 0] > 0)], hidden=5, projected=2)
    for features, vector, found in zip(x, v, net(x, v, u), strict=True):
        phrase = vector @ net.projection
        inputs = np.r_[(features - net.mean) / net.scale, phrase, phrase * (u @ net.context)]
        assert found == pytest.approx(expit((inputs @ net.hidden).clip(0) @ net.output - 2.5), rel=1e-4)


@pytest.mark.parametrize(("habit", "sign"), [(1, 1), (2, -1)])
def test_one_network_holds_what_corpora_share_and_the_habit_of_each(habit, sign):
    rng, examples = np.random.default_rng(0), []
    for corpus in [1, 2] * 20:  # Both like the first feature. They disagree on the second.
        x = rng.normal(size=(40, 2)).astype(np.float32)
        examples.append(Example(x, NO_VECTORS, NO_DOCUMENT, x @ [1, 3 - 2 * corpus] > 1, habit=corpus))
    network, habits = train(random_network(examples, hidden=16, projected=0), examples, steps=300, rate=1e-2)
    styled = replace(network, hidden_bias=network.hidden_bias + habits[habit])
    probes = np.array([[1.5, 1.5 * sign], [1.5, -1.5 * sign], [-1.5, 1.5 * sign]])
    assert (styled(probes, NO_VECTORS[:3], NO_DOCUMENT) > 0.5).tolist() == [True, False, False]
    assert not habits[0].any()
