import hashlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hetero_sentiment.reviews.demo import demo_reviews
from hetero_sentiment.reviews.options import SPLIT_METHODS
from hetero_sentiment.reviews.splits import assign_splits, fingerprints
from hetero_sentiment.reviews.table import load_reviews
from hsent_core.errors import DataError, UsageError


@pytest.fixture(scope="module")
def table():
    return load_reviews(demo_reviews(2000)).table


def shares(table):
    return table["split"].value_counts(normalize=True).to_dict()


def test_the_fingerprint_recipe_never_changes():
    digest = hashlib.blake2b("u\0p\0é b".encode(), digest_size=8).digest()
    rows = pd.DataFrame(
        {"user": ["u", "u", "up"], "product": ["p", "p", ""], "text": ["é b", "é\r\nb", "é b"]}
    )
    first, second, third = fingerprints(rows).tolist()
    assert first == second == int.from_bytes(digest, "little") != third


@pytest.mark.parametrize("by", SPLIT_METHODS)
def test_shares(table, by):
    expected = {"train": 0.8, "dev": 0.1, "test": 0.1}
    assert shares(assign_splits(table, by=by)) == pytest.approx(
        expected, abs=0.06 if by == "product" else 0.02
    )
    assert (table["split"] == "").all()


@pytest.mark.parametrize("by", SPLIT_METHODS)
def test_neither_ratings_nor_order_matter(table, by):
    other = table.assign(rating=1.0).sample(frac=1, random_state=0)
    assert assign_splits(other, by=by).sort_index()["split"].equals(assign_splits(table, by=by)["split"])


def test_the_seed_matters(table):
    assert (assign_splits(table, seed=1)["split"] != assign_splits(table, seed=2)["split"]).mean() > 0.25


@pytest.mark.parametrize("by", SPLIT_METHODS)
def test_copies_of_a_review_stay_together(table, by):
    doubled = pd.concat([table, table.assign(date=table["date"] + 500)])
    assert assign_splits(doubled, by=by).groupby(level=0)["split"].nunique().max() == 1


@pytest.mark.parametrize("by", ["user", "product"])
def test_held_out_ids_are_unseen(table, by):
    assert assign_splits(table, by=by).groupby(by)["split"].nunique().max() == 1


def test_the_latest_reviews_are_held_out(table):
    split = assign_splits(table.assign(date=table["date"].mask(table.index >= 1990)), by="date")
    dates = split.groupby("split")["date"]
    assert dates.max()["train"] <= dates.min()["dev"] < dates.max()["dev"] <= dates.min()["test"]
    assert set(split["split"][1990:]) == {"train"}


def test_an_existing_split_is_kept_unless_another_is_asked_for(table):
    given = table.assign(split=np.resize(["train", "dev", "test"], len(table)))
    assert assign_splits(given, by="random")["split"].tolist() == given["split"].tolist()
    assert assign_splits(given, by="user").groupby("user", observed=True)["split"].nunique().max() == 1


def test_dev_is_taken_from_train(table):
    split = assign_splits(table.assign(split=["train"] * 1000 + ["test"] * 1000))
    assert shares(split[:1000]) == pytest.approx({"train": 0.9, "dev": 0.1}, abs=0.002)
    assert shares(split[1000:]) == {"test": 1}


@given(st.lists(st.integers(1, 50), min_size=3, max_size=12), st.integers(-5, 5))
def test_no_split_is_empty(sizes, seed):
    users = np.repeat([f"u{n}" for n in range(len(sizes))], sizes)
    rows = pd.DataFrame({"user": users, "product": "p", "text": "t", "split": ""})
    assert set(assign_splits(rows, by="user", seed=seed)["split"]) == {"train", "dev", "test"}


def test_what_cannot_be_split_says_why(table):
    with pytest.raises(DataError, match="at least 3 different reviews, not 2"):
        assign_splits(table[:2])
    with pytest.raises(DataError, match="at least 3 different products, not 1"):
        assign_splits(table.assign(product="p"), by="product")
    with pytest.raises(DataError, match="--date-col"):
        assign_splits(table.assign(date=np.nan), by="date")
    with pytest.raises(DataError, match="no train split"):
        assign_splits(table.assign(split="test"))
    with pytest.raises(UsageError, match="--split-by"):
        assign_splits(table, by="colour")


@pytest.mark.parametrize("by", SPLIT_METHODS)
@pytest.mark.parametrize("anonymous", [False, True])
def test_one_text_on_two_variants_of_a_product_stays_together(table, by, anonymous):
    table = table[table["text"].str.count(" ") >= 12].astype({"user": str, "product": str})
    table = table.assign(user="") if anonymous else table
    doubled = pd.concat([table, table.assign(product=table["product"] + " in blue", date=table["date"] + 3)])
    split = assign_splits(doubled, by=by)
    assert split.groupby(level=0)["split"].nunique().max() == 1 and shares(split)["train"] > 0.6


def test_a_short_text_is_a_copy_only_from_one_user_on_one_day(table):
    table = table.assign(text="Great!", product=range(len(table)))
    split = assign_splits(pd.concat([table, table.assign(product=-1 - table["product"])]))
    assert split.groupby(level=0)["split"].nunique().max() == 1
    assert shares(split)["test"] == pytest.approx(0.1, abs=0.01)
