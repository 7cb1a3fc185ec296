"""Model folders of every released format keep working. The stored files beside this are never remade."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import hetero_sentiment
from hetero_sentiment import RatingModel
from hetero_sentiment.ratings.storage.manifest import FORMAT

RELEASED = Path(__file__).with_name("format-1")


@pytest.mark.parametrize("preset", ["fast", "best", "paper"])
def test_a_model_of_format_1_gives_its_recorded_predictions(preset):
    """The folders were trained on synthetic reviews, with an encoder of random weights."""
    recorded = pd.read_csv(RELEASED / "predictions.csv", dtype={"user": str, "product": str})
    recorded = recorded[recorded["model"] == preset]
    model = RatingModel.load(RELEASED / preset, device="cpu")
    found = model.predict(recorded[["user", "product", "date", "text"]])
    assert found.filter(regex="^p_").to_numpy() == pytest.approx(
        recorded.filter(regex="^p_").to_numpy(), abs=1e-4
    )
    assert model.metrics == json.loads((RELEASED / preset / "metrics.json").read_text())


def test_a_model_of_format_1_keeps_its_aspects_and_can_be_updated():
    recorded, model = pd.read_csv(RELEASED / "aspects.csv"), RatingModel.load(RELEASED / "fast", device="cpu")
    pd.testing.assert_frame_equal(model.aspects()[list(recorded)], recorded, atol=1e-4, check_dtype=False)
    review = pd.DataFrame(
        {"user": ["new"], "product": ["new"], "text": ["The battery is awful."], "rating": 1}
    )
    assert len(model.update(review).aspects(user="new")) == 1


def test_a_model_of_format_1_reads_tables_as_it_did_also_after_an_update(tmp_path):
    plain = pd.DataFrame({"user": ["Anonymous"], "product": "new", "text": "It is awful.", "rating": 1})
    RatingModel.load(RELEASED / "fast", device="cpu").update(plain).save(tmp_path / "model")
    model, titled = RatingModel.load(tmp_path / "model", device="cpu"), plain.assign(title="Superb")
    assert model.predict(titled)["expected"].equals(model.predict(plain)["expected"])
    assert model.explain("Fine", user="Anonymous")["user_reviews"] == 1
    with pytest.raises(hetero_sentiment.DataError, match="no test reviews"):
        model.evaluate(titled)


@pytest.mark.parametrize("preset", ["fast", "best", "gnnlm", "ma-bert"])
def test_a_model_of_format_2_gives_its_recorded_predictions(preset, monkeypatch):
    """Trained as those of format 1 were. They are read as large ones are, by mapping."""
    monkeypatch.setattr("hetero_sentiment.ratings.storage.array_file.MAPPED_FROM_BYTES", 1)
    stored = RELEASED.with_name("format-2")
    recorded = pd.read_csv(stored / "predictions.csv").query("model == @preset")
    model = RatingModel.load(stored / preset, device="cpu")
    found = model.predict(recorded[["user", "product", "date", "text"]])
    assert found.filter(regex="^p_").to_numpy() == pytest.approx(
        recorded.filter(regex="^p_").to_numpy(), abs=1e-4
    )
    if preset == "fast":
        aspects = pd.read_csv(stored / "aspects.csv")
        pd.testing.assert_frame_equal(model.aspects()[list(aspects)], aspects, atol=1e-4, check_dtype=False)


@pytest.mark.parametrize("stored", ["format-1/fast", "format-1/best", "format-2/fast"])
def test_an_earlier_model_is_saved_in_todays_format_and_gives_the_same(stored, tmp_path):
    folder = shutil.copytree(RELEASED.parent / stored, tmp_path / "model")
    old, rows = RatingModel.load(folder, device="cpu"), pd.read_csv(RELEASED / "predictions.csv").iloc[:, :5]
    old.save(folder)
    new = RatingModel.load(folder, device="cpu")
    assert json.loads((folder / "model.json").read_text())["format"] == FORMAT
    pd.testing.assert_frame_equal(new.predict(rows), old.predict(rows))
    if stored.endswith("fast"):
        pd.testing.assert_frame_equal(new.aspects(), old.aspects())


def test_a_model_of_format_3_gives_its_recorded_predictions():
    """It has attributes and a feature, and some of the rows have no text or a new product."""
    stored = RELEASED.with_name("format-3")
    recorded = pd.read_csv(stored / "predictions.csv")
    model = RatingModel.load(stored / "fast", device="cpu")
    found = model.predict(recorded.loc[:, :"text"])
    assert found.filter(regex="^p_").to_numpy() == pytest.approx(
        recorded.filter(regex="^p_").to_numpy(), abs=1e-4
    )
    assert model.attributes == {"brand": "product", "price": "product", "country": "user", "shop": "review"}
