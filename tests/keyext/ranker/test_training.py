import numpy as np
import pytest
from scipy.special import logit

from keyext.ranker.training import Example, Habits, random_network, train, with_linear_term

NO_VECTORS = np.zeros((40, 0), np.float32)


def test_a_linear_term_adds_to_the_logit_exactly():
    x = np.random.default_rng(0).normal(size=(40, 3)).astype(np.float32)
    network = random_network([Example(x, NO_VECTORS, x[:, 0] > 0)], hidden=4, projected=0)
    changed = with_linear_term(network, {0: 0.5, 2: -1.0}, 0.25)
    z = (x - network.mean) / network.scale
    added = logit(changed(x, NO_VECTORS)) - logit(network(x, NO_VECTORS))
    assert added == pytest.approx(0.5 * z[:, 0] - z[:, 2] + 0.25, abs=1e-5)


@pytest.mark.parametrize(("imitated", "sign"), [([1, 0], 1), ([0, 1], -1)])
def test_a_network_keeps_what_corpora_share_and_the_habit_of_the_one_imitated(imitated, sign):
    rng, examples = np.random.default_rng(0), []
    for corpus in [0, 1] * 20:  # Both like the first feature. They disagree on the second.
        x = rng.normal(size=(40, 2)).astype(np.float32)
        examples.append(Example(x, NO_VECTORS, x @ [1, 1 - 2 * corpus] > 1, corpus=corpus))
    start = random_network(examples, hidden=8, projected=0)
    network = train(start, examples, steps=200, rate=1e-2, habits=Habits([1], imitated))
    chances = network(np.array([[1.5, 1.5 * sign], [1.5, -1.5 * sign], [-1.5, 1.5 * sign]]), NO_VECTORS[:3])
    assert (chances > 0.5).tolist() == [True, False, False]
