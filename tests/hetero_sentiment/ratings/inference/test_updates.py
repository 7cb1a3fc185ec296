import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

COLUMNS = ["user", "product", "text", "date", "rating"]


def rows(*reviews):
    return pd.DataFrame(reviews, columns=COLUMNS)


def ratings(model):
    """Those that the graph has of the product "new", in ascending order."""
    graph = model._predictor.graph
    return sorted(graph.edges.rating[graph.edges.product == graph.ids["product"].get_loc("new") + 1])


@pytest.mark.parametrize("user", ["", "Amazon Customer", "ann"])
def test_the_same_words_on_another_day_are_another_review(model, user):
    old = model.update(rows(*((user, "new", "Great!", f"2024-02-{day:02}", 5) for day in range(1, 29))))
    assert ratings(old.update(rows((user, "new", "Great!", "2024-03-01", 4)))) == [4] + [5] * 28


def test_a_model_without_dates_still_tells_reviews_apart_by_day(train_small):
    first, second = (rows(("ann", "new", "Great!", f"2024-02-0{day}", 5)) for day in (1, 2))
    assert ratings(train_small(without=["dates"], epochs=1).update(first).update(second)) == [5, 5]


@pytest.mark.parametrize("dates", [[None] * 3, ["2024-01-01", "2024-02-01", "2024-03-01"]])
def test_a_repeat_buyers_ratings_without_text_all_stay(model, dates):
    three = rows(*(("ann", "new", "", date, rating) for date, rating in zip(dates, [5, 5, 2], strict=True)))
    updated = model.update(three)
    assert ratings(updated) == ratings(updated.update(three)) == [2, 5, 5]
    assert ratings(updated.update(three[:1].assign(rating=4, date=None))) == [2, 4, 5, 5]


@pytest.mark.parametrize("date", [None, "2024-01-01 18:00"])
def test_a_correction_counts_once_in_one_file_or_in_two(model, date):
    first, second = (
        ("ann", "new", "Too loud.", date and "2024-01-01", 5),
        ("ann", "new", "Too  loud.", date, 2),
    )
    assert ratings(model.update(rows(first, second))) == [2]
    assert ratings(model.update(rows(first)).update(rows(second))) == [2]


def test_training_also_keeps_only_the_correction(train_small, reviews, caplog):
    twice = rows(("ann", "new", "Too loud.", None, 5), ("ann", "new", "Too loud.", None, 2))
    model = train_small(pd.concat([reviews, twice.assign(split="train")]), without=["text"], epochs=1)
    assert ratings(model) == [2] and "1 rows are repeated or corrected" in caplog.text


ROWS = st.lists(
    st.tuples(
        st.sampled_from(["", "ann"]),
        st.just("new"),
        st.sampled_from(["", "Great!"]),
        st.sampled_from([None, "2024-01-01", "2024-01-02"]),
        st.integers(4, 5),
    ),
    min_size=1,
    max_size=6,
)


@settings(max_examples=20)
@given(ROWS, ROWS)
def test_an_update_never_shrinks_the_graph_and_a_repeated_one_changes_nothing(model, first, second):
    before = model.update(rows(*first))
    after = before.update(rows(*second))
    assert 0 <= len(ratings(after)) - len(ratings(before)) <= len(second)
    np.testing.assert_array_equal(ratings(after.update(rows(*second))), ratings(after))
