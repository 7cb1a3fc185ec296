import numpy as np
import pandas as pd
import pytest

from hetero_sentiment.analysis.statistics.contrasts import steep_rises
from hetero_sentiment.analysis.themes.discovery import _new_complaints
from hetero_sentiment.analysis.themes.subjects import Subject

NEW_YEAR = 365  # 1 January 1971, as a day.


def test_a_rise_counts_only_if_it_is_steep_and_significant():
    days = np.repeat([0.0, NEW_YEAR], 200)
    hits = np.zeros((400, 4), bool)
    hits[200:230, 0] = True  # From none to 30, where none counts as a half.
    hits[180:260, 1] = True  # From 20 to 60.
    hits[200:204, 2] = True  # From none to 4.
    hits[:30, 3] = True  # A fall.
    assert steep_rises(days, hits, 0.001) == pytest.approx([60, 0, 0, 0])


def test_one_products_new_complaint_is_not_crowded_out_by_larger_general_ones():
    reviews = pd.DataFrame({"date": np.repeat([0.0, NEW_YEAR], 400), "product": ["a", "b"] * 400})
    general = [Subject(list(range(400, 400 + size))) for size in (300, 250, 200, 150)]
    own = Subject(list(range(400, 460, 2)))
    assert _new_complaints([*general, own], np.arange(800.0), reviews) == [0, 1, 2, 4]
