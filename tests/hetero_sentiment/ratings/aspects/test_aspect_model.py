from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from hetero_sentiment import DataError, RatingModel, UsageError, train
from hetero_sentiment.graph.heterograph import MENTIONS, ReviewGraph
from hetero_sentiment.reviews.demo import planted_opinions
from hetero_sentiment.reviews.table import load_reviews

NEW = pd.DataFrame(
    {
        "user": ["a", "b"],
        "product": "007",
        "rating": [3, 1],
        "text": ["Superb keyboard, awful battery.", "Hm."],
    }
)


def test_aspects_are_nodes_joined_to_users_and_products(aspect_model, reviews):
    graph, names = aspect_model._predictor.graph, list(aspect_model._predictor.vocabulary.variants)
    mentions = reviews.query("split == 'train'")["text"].str.contains("(?i)battery").sum()
    for relation in MENTIONS.values():
        assert graph.heterograph.out_degrees(names.index("Battery"), etype=relation) == mentions
    assert aspect_model.aspects(top=50).set_index("aspect")["mentions"]["Battery"] == mentions


def test_the_edges_carry_each_mentions_polarity_and_the_network_reads_it(aspect_model, reviews):
    predictor = aspect_model.update(NEW)._predictor
    graph, names = predictor.graph, list(predictor.vocabulary.variants)
    (review,) = np.flatnonzero(graph.edges.user == graph.ids["user"].get_loc("a") + 1)
    signs = dict(zip(names, graph.edges.polarity.toarray()[review], strict=True))
    assert {name: sign for name, sign in signs.items() if sign} == {"Keyboard": 1, "Battery": -1}
    turned = ReviewGraph(replace(graph.edges, polarity=-graph.edges.polarity), graph.ids)
    rows = load_reviews(reviews.iloc[:5]).table
    assert replace(predictor, graph=turned).probabilities(rows) != pytest.approx(
        predictor.probabilities(rows), abs=1e-4
    )


def test_clear_planted_opinions_come_back(aspect_model):
    truth = planted_opinions(600).query("abs(opinion) > 0.4")
    right = [
        np.sign(found["effect"][found["aspect"].str.lower().isin(row.names)].sum()) == np.sign(row.opinion)
        for row in truth.itertuples()
        for found in [aspect_model.aspects(product=row.product, top=50)]
    ]
    assert len(right) > 20 and np.mean(right) >= 0.9


def test_a_reviews_own_rating_does_not_reach_its_prediction(aspect_model, reviews):
    predictor = aspect_model._predictor
    row, edges = load_reviews(reviews.iloc[:1]).table, predictor.graph.edges
    own = predictor.edges(row, predictor.vectors(row["text"].tolist()))
    user, product = edges.user == own.user, edges.product == own.product
    assert edges.aspects[user & product].nnz

    def with_ratings_turned(chosen):
        turned = replace(edges, rating=np.where(chosen, edges.rating % 5 + 1, edges.rating))
        return replace(predictor, graph=ReviewGraph(turned, predictor.graph.ids)).probabilities(row)

    before = predictor.probabilities(row)
    assert with_ratings_turned(user & product) == pytest.approx(before, abs=1e-6)
    assert with_ratings_turned(user & ~product) != pytest.approx(before, abs=1e-4)


def test_nothing_of_held_out_reviews_is_kept(train_small, reviews):
    secret = reviews["text"].where(reviews["split"] == "train", "The zebra is great, with a secret battery.")
    opinions = train_small(reviews.assign(text=secret), aspects=True, epochs=1)._record.opinions
    assert "zebra" not in str(opinions.vocabulary.variants)
    assert not opinions.mentions()["quotation"].str.contains("secret").any()


def test_a_saved_model_is_the_same_and_is_checked(aspect_model, reviews, tmp_path):
    for _ in range(2):  # The second replaces the first.
        aspect_model.save(tmp_path / "model")
    loaded = RatingModel.load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.aspects(), aspect_model.aspects())
    pd.testing.assert_frame_equal(loaded.predict(reviews[:20]), aspect_model.predict(reviews[:20]))
    pd.testing.assert_frame_equal(*(model.update(NEW).aspects(user="a") for model in (loaded, aspect_model)))
    (tmp_path / "model/aspects.json").write_text("{}")
    with pytest.raises(DataError, match=r"aspects\.json is missing or has changed"):
        RatingModel.load(tmp_path / "model")


def test_update_adds_mentions_once(aspect_model):
    updated = aspect_model.update(NEW).update(NEW)
    found = updated.aspects(product="007")
    assert found[["aspect", "mentions"]].to_numpy().tolist() == [["Keyboard", 1], ["Battery", 1]]
    assert np.sign(found["effect"]).tolist() == [1, -1]
    assert updated._predictor.graph.edges.aspects.nnz == aspect_model._predictor.graph.edges.aspects.nnz + 2
    assert updated.aspects(user="b").empty


def test_reviews_with_no_aspects_still_train(train_small, reviews, tmp_path):
    train_small(reviews.assign(text="ok"), aspects=True, epochs=1, out=tmp_path / "model")
    model = RatingModel.load(tmp_path / "model").update(NEW)
    assert model.aspects().empty
    assert "No aspects were found" in model.report(reviews.assign(text="ok"))


@pytest.mark.parametrize(
    ("asked", "error", "message"),
    [
        ({"product": "demo-laptop-1"}, DataError, 'no training review of the product.*"demo-laptop-01"'),
        ({"user": ""}, DataError, "no training review of the user"),
        ({"user": "a", "product": "b"}, UsageError, "one of the two"),
        ({"top": 0}, UsageError, "1 or more"),
    ],
)
def test_bad_questions(aspect_model, asked, error, message):
    with pytest.raises(error, match=message):
        aspect_model.aspects(**asked)


def test_only_the_quotations_that_are_shown_are_kept(aspect_model, reviews):
    mentions = aspect_model._record.opinions.mentions()
    listings = [aspect_model.aspects(product=name, top=50) for name in [None, *reviews["product"].unique()]]
    shown = {text.lower() for found in listings for examples in found["examples"] for text in examples}
    assert (mentions["quotation"] != "").mean() < 0.2
    assert (
        len(set(mentions["quotation"].str.lower()) - shown) <= 1 + 3 * mentions["aspect"].nunique()
    )  # The other sign's.


def test_a_codebook_gives_the_aspects(reviews, tiny_encoder, tmp_path):
    (tmp_path / "t.toml").write_text('themes.Power.terms = ["battery"]\nthemes.Looks.terms = ["screen"]')
    model = train(reviews, preset="fast", encoder=tiny_encoder, epochs=1, themes=tmp_path / "t.toml")
    assert set(model.aspects()["aspect"]) == {"Power", "Looks"}
