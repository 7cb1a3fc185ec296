"""Attributes, vectors and predictions without a text, on synthetic reviews whose causes are known."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient
from sklearn.base import clone

from hetero_sentiment import DataError, RatingClassifier, RatingModel, UsageError, train
from hetero_sentiment.service.app import make_app
from hsent_cli.hsent import main

BRANDS = pd.DataFrame({"id": [f"p{n}" for n in range(90)], "brand": [f"b{n % 6}" for n in range(90)]})
NEW = {"user": "u1", "product": "new", "text": "A kettle."}


@pytest.fixture(scope="module")
def table():
    """Odd brands get two stars more, and first class one. The text says only what a product is."""
    random = np.random.default_rng(0)
    user, product, first = (
        random.integers(60, size=1500),
        random.integers(80, size=1500),
        random.integers(2, size=1500),
    )
    things = np.array(["kettle", "guitar", "tent", "novel", "sofa"])[product % 5]
    return pd.DataFrame(
        {
            "user": [f"u{n}" for n in user],
            "product": [f"p{n}" for n in product],
            "rating": 1 + 2 * (product % 2) + first + random.integers(2, size=1500),
            "text": [f"A {thing}, my {thing} {n}." for n, thing in enumerate(things)],
            "cabin": np.where(first, "First", "Economy"),
            "country": np.where(user == 7, "Tuvalu", np.where(user % 2, "Peru", "Norway")),
        }
    )


@pytest.fixture(scope="module")
def options(tiny_encoder):
    asked = {"product_attributes": ["brand"], "user_attributes": ["country"], "features": ["cabin"]}
    return asked | {"products": BRANDS, "encoder": tiny_encoder, "epochs": 4, "device": "cpu"}


@pytest.fixture(scope="module")
def folder(table, options, tmp_path_factory):
    train(table, out=(folder := tmp_path_factory.mktemp("attributes") / "model"), **options)
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return RatingModel.load(folder, device="cpu")


def gap(model, first, second, base=NEW):
    low, high = model.predict([base | first, base | second])["expected"]
    return high - low


def test_a_new_product_learns_from_its_brand_and_a_review_from_its_feature(model):
    assert gap(model, {"brand": "b0"}, {"brand": "B1"}) == pytest.approx(2, abs=0.5)
    assert gap(model, {"product": "p88"}, {"product": "p89"}) == pytest.approx(
        2, abs=0.5
    )  # Of the side table.
    assert gap(model, {"cabin": "Economy"}, {"cabin": "First"}, NEW | {"product": "p1"}) == pytest.approx(
        1, abs=0.3
    )
    assert gap(model, {"brand": "b0;b1"}, {"brand": "b1;b0"}) == pytest.approx(0, abs=1e-5)
    assert gap(model, {"product": "p88"}, {"product": "p88", "brand": "b1"}) == pytest.approx(2, abs=0.5)
    assert gap(model, {"brand": "unheard of", "cabin": "Hold"}, {}) == 0


def test_a_row_without_a_text_says_how_the_user_would_rate_the_product(model):
    found = model.predict(pd.DataFrame({"user": "u1", "product": ["p0", "p1"]}))
    assert found["expected"].tolist() == pytest.approx([2, 4], abs=0.4)
    with pytest.raises(DataError, match="no text column"):
        model.predict(pd.DataFrame({"price": [1, 2]}))


def test_training_says_what_the_graph_was_worth(model):
    whole, alone = model.metrics["test"], model.metrics["text_only"]["test"]
    assert whole["n"] == alone["n"] and whole["rmse_expected"] < 0.65 and alone["rmse_expected"] > 1


def test_an_explanation_gives_a_brand_to_the_product_and_still_adds_up(model):
    found = model.explain(NEW["text"], user="u1", product="new", attributes={"brand": "b1", "cabin": "First"})
    assert found["parts"]["product"] == pytest.approx(1, abs=0.4) and found["parts"]["features"] > 0.2
    assert found["base"] + sum(found["parts"].values()) == pytest.approx(found["expected"])
    with pytest.raises(UsageError, match="It has brand, country, cabin"):
        model.explain("Fine", attributes={"colour": "red"})


def test_an_update_brings_a_new_brand(model, table):
    bad = table.head(60).assign(product=[f"q{n % 6}" for n in range(60)], rating=1)
    listed = pd.DataFrame({"id": [f"q{n}" for n in range(6)], "brand": "Shoddy"})
    for updated in (model.update(bad.assign(brand="Shoddy")), model.update(bad, products=listed)):
        assert gap(updated, {"brand": "Shoddy"}, {}) > 0.7


def test_forgetting_a_user_leaves_no_trace_of_their_attributes(model, folder, tmp_path):
    model.forget(user="u7").save(tmp_path / "model")
    before, after = ((path / "attributes.json").read_text() for path in (folder, tmp_path / "model"))
    assert all(word in before and word not in after for word in ('"u7"', "Tuvalu"))
    assert gap(RatingModel.load(tmp_path / "model", device="cpu"), {"brand": "b0"}, {"brand": "b1"}) > 1.5


def test_the_service_takes_the_same_columns(model):
    client, row = TestClient(make_app(model, device="cpu")), NEW | {"brand": ["b1"], "cabin": "First"}
    (found,) = client.post("/v1/predict", json={"reviews": [row]}).json()["predictions"]
    assert found["expected"] == model.predict([row])["expected"][0] > 4
    assert client.post("/v1/explain", json=row).json()["expected"] == pytest.approx(found["expected"])
    assert client.post("/v1/explain", json=row | {"colour": "red"}).status_code == 422


def test_the_classifier_takes_them_too(table, options):
    classifier = clone(RatingClassifier(**options)).fit(table.drop(columns="rating"), table["rating"])
    rows = pd.DataFrame([NEW | {"brand": "b0", "cabin": "Economy"}, NEW | {"brand": "b1", "cabin": "First"}])
    low, high = classifier.predict(rows)
    assert low <= 2 and high >= 4


def test_similar_products_are_the_same_kind_of_thing_and_follow_from_the_vectors(model, folder, tmp_path):
    def hsent(line):
        return CliRunner().invoke(main, line, catch_exceptions=False)

    found = json.loads(hsent(f"similar {folder} --product p12 --json").stdout)["similar"]
    assert len(found) == 10 and all(int(one["id"][1:]) % 5 == 2 for one in found)
    hsent(f"embed {folder} --products -o {tmp_path}/v.parquet")
    vectors = pd.read_parquet(tmp_path / "v.parquet").set_index("id")
    assert len(vectors) == 80
    assert vectors.loc["p12"] @ vectors.loc[found[0]["id"]] == pytest.approx(found[0]["similarity"], abs=1e-5)
    assert "no training review" in hsent(f"similar {folder} --user nobody").stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"product_attributes": "colour"}, 'no column "colour"'),
        ({"product_attributes": "cabin"}, 'Pass it as --feature "cabin"'),
        ({"features": "Rating"}, "is the rating"),
        ({"products": BRANDS}, "Name one with --product-attribute"),
        ({"products": BRANDS.assign(id=range(90)), "product_attributes": "brand"}, "first column must hold"),
        ({"features": "cabin", "preset": "paper"}, "reads no attributes"),
        ({"user_attributes": "country", "without": "graph"}, "pass their columns as --feature"),
    ],
)
def test_a_wrong_attribute_names_the_remedy(table, options, message):
    with pytest.raises((DataError, UsageError), match=message):
        train(table, device="cpu", **options)
