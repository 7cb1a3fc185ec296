import numpy as np
import pytest

from keyext.selection import Selector
from keyext.text.candidates import Candidate


def test_crowding_lowers_a_word_more_each_time_after_its_second_use():
    scores = {"mime type": 0.9, "mime database": 0.8, "mime file": 0.7, "mime magic": 0.6, "glob": 0.4}
    candidates = [Candidate(key, [(10 * n, 10 * n + 2)]) for n, key in enumerate(scores)]
    selector = Selector("en", nested=True, crowding=0.5)
    chosen = selector.select(candidates, np.array(list(scores.values())), 5, lambda c: c.key)
    assert [c.key for c, _ in chosen] == ["mime type", "mime database", "glob", "mime file", "mime magic"]
    assert [score for _, score in chosen] == pytest.approx([0.9, 0.8, 0.4, 0.7 / 2, 0.6 / 4])
