from pathlib import Path

import pandas as pd
import pytest

from hetero_sentiment.reviews.demo import demo_reviews, planted_opinions
from hetero_sentiment.reviews.table import load_reviews

EXAMPLE = Path(__file__).parents[3] / "examples" / "reviews.csv"


@pytest.fixture(scope="module")
def demo():
    return demo_reviews()


def test_the_demo_is_seeded_and_labelled_synthetic(demo):
    reviews = load_reviews("demo")
    assert reviews.synthetic and not load_reviews(demo).synthetic
    assert reviews.table["text"].tolist() == demo["text"].tolist() != demo_reviews(seed=1)["text"].tolist()
    assert demo["user"].str.startswith("demo-").all()


def test_it_is_varied_and_has_every_class(demo):
    assert demo["text"].nunique() > 0.95 * len(demo)
    assert demo["text"].str.contains(", but the").any()
    assert demo["rating"].value_counts(normalize=True).reindex(range(1, 6)).between(0.08, 0.3).all()


@pytest.mark.parametrize("role", ["user", "product"])
def test_one_half_of_the_ratings_predicts_the_other(demo, role):
    busy = demo[demo.groupby(role)[role].transform("size") >= 20]
    first, second = (half.groupby(role)["rating"].mean() for half in (busy[::2], busy[1::2]))
    assert first.corr(second) > 0.6


def test_planted_opinions_show_in_the_text_and_the_ratings(demo):
    truth = planted_opinions()
    said = []
    for product, _, names, _ in truth.itertuples(index=False):
        texts, name = demo.loc[demo["product"] == product, "text"].str.lower(), f"(?:{'|'.join(names)})"
        praise, blame = (
            texts.str.contains(f"(?:{words}) {name}|{name} is (?:{words})").sum()
            for words in ("great|excellent|wonderful|superb", "awful|terrible|disappointing|poor")
        )
        said.append((praise - blame) / (praise + blame + 1))
    assert truth["opinion"].corr(pd.Series(said)) > 0.7
    overall = truth.groupby("aspect")["opinion"].mean()
    assert overall["battery"] > 0.3 > -0.3 > overall["screen"]
    great, awful = (demo.loc[demo["text"].str.contains(word), "rating"].mean() for word in ("great", "awful"))
    assert great > awful + 0.7


def test_the_example_file_is_synthetic_and_whole():
    reviews = load_reviews(EXAMPLE)
    assert (len(reviews.table), reviews.skipped) == (600, {})
    assert reviews.table["product"].str.startswith("demo-").all()
