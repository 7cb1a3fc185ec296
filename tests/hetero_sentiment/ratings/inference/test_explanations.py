import pandas as pd
import pytest

from hetero_sentiment import DataError
from hetero_sentiment.ratings.inference.explanations import MAX_CHARACTERS

REVIEW = {"user": "demo-user-001", "product": "demo-laptop-02", "text": "Superb battery, awful screen."}


def expected(model, **changes):
    return model.predict(pd.DataFrame([REVIEW | changes]))["expected"].iloc[0]


def test_parts_are_shapley_shares_of_real_predictions(model, reviews):
    train = reviews.query("split == 'train'")
    reviewed = pd.crosstab(train["user"], train["product"]).stack()
    pair = dict(zip(("user", "product"), reviewed.idxmin(), strict=True))  # Two that never met.
    result = model.explain(**REVIEW | pair)
    neither, both = expected(model, user="", product=""), expected(model, **pair)
    user_only, product_only = (expected(model, **pair | {hidden: ""}) for hidden in ("product", "user"))
    user = (user_only - neither + both - product_only) / 2
    assert result["base"] == pytest.approx(train["rating"].mean())
    assert result["parts"] == pytest.approx(
        {"text": neither - result["base"], "user": user, "product": both - neither - user}, abs=1e-5
    )


def test_an_unknown_product_has_no_part(model):
    result = model.explain(**REVIEW | {"product": "new"})
    assert (result["parts"]["product"], result["product_reviews"]) == (0, 0)


def test_the_pairs_own_reviews_are_not_counted_or_read(model, reviews):
    train, row = reviews.query("split == 'train'"), reviews.iloc[:1]
    review = row[["user", "product", "text"]].iloc[0].to_dict()
    user, product = train["user"] == review["user"], train["product"] == review["product"]
    result = model.explain(**review)
    assert (result["user_reviews"], result["product_reviews"]) == (
        (user & ~product).sum(),
        (product & ~user).sum(),
    )
    low, high = (model.update(row.assign(rating=rating)).explain(**review) for rating in (1, 5))
    assert low["expected"] == pytest.approx(high["expected"], abs=1e-6)
    assert low["parts"] == pytest.approx(high["parts"], abs=1e-6)


def test_marked_words_push_the_way_they_say(model):
    words = {word["text"]: word for word in model.explain(**REVIEW)["words"]}
    assert words["Superb"]["effect"] > 0 > words["awful"]["effect"]
    assert (words["awful"]["start"], words["awful"]["end"]) == (16, 21)
    change = expected(model) - expected(model, text="Superb battery, screen.")
    assert words["awful"]["effect"] == pytest.approx(change, abs=1e-5)


@pytest.mark.parametrize(
    ("settings", "idle"),
    [
        ({"aspects": True, "without": ["ngrams"]}, set()),
        ({"without": ["graph"]}, {"user", "product"}),
        ({"without": ["text"]}, {"text"}),
        ({"preset": "best"}, set()),
        ({"preset": "paper"}, set()),
        ({"preset": "ma-bert", "attribute_layers": 1}, set()),
    ],
)
def test_every_kind_of_model_adds_up_and_reports(train_small, reviews, settings, idle):
    model = train_small(reviews[:100], epochs=1, **settings)
    result = model.explain(**REVIEW, date="2022-03-01")
    assert result["expected"] == pytest.approx(expected(model, date="2022-03-01"), abs=1e-5)
    assert result["base"] + sum(result["parts"].values()) == pytest.approx(result["expected"], abs=1e-6)
    assert {part for part, points in result["parts"].items() if points == 0} == idle
    assert f"{model.metrics['test']['accuracy']:.1%}" in model.report(reviews[:100])


@pytest.mark.parametrize("text", ["", "...", "电池很好 👍", " caf\u0065\u0301\r\nawful "])
def test_offsets_point_into_the_returned_text(model, text):
    result = model.explain(text)
    assert result["expected"] == pytest.approx(result["base"] + result["parts"]["text"])
    assert all(result["text"][word["start"] : word["end"]] == word["text"] for word in result["words"])


def test_a_long_text_is_tried_in_runs(model):
    filler = "I bought this for work. " * 100
    words = model.explain(f"{filler}Awful terrible useless. {filler}")["words"]
    worst = min(words, key=lambda word: word["effect"])["text"]
    assert len(worst.split()) > 3 and "terrible" in worst
    with pytest.raises(DataError, match="limit is 100,000"):
        model.explain("a" * (MAX_CHARACTERS + 1))
