"""What the first release promises for good: its names and flags, and that its model folders keep working."""

import inspect
import json
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest

import hetero_sentiment
from hetero_sentiment import RatingModel
from hetero_sentiment.ratings.families import presets
from hetero_sentiment.ratings.settings import Config
from hsent_cli.hsent import main

RELEASED = Path(__file__).with_name("format-1")

READING = (
    "--user-col --product-col --rating-col --text-col --date-col --encoding --date-order --rating-scale "
    "--skip-bad-rows"
)
FLAGS = {
    "train": "--data --out -o --preset --without --aspects --encoder --epochs --seed --split-by --config "
    f"--resume --device --json {READING}",
    "evaluate": f"model --data --split --device --json {READING}",
    "predict": f"model source --output -o --verbatim --ray --ray-address --device {READING}",
    "inspect": f"--data --json {READING}",
    "update": f"model source --out -o --device {READING}",
    "aspects": "model --product --user --top --json",
    "explain": "model --text --user --product --date --device --json",
    "report": f"model --data --output -o --split --device {READING}",
}
CALLS = {
    "train": "data preset out without aspects encoder epochs seed split_by config resume device read "
    "progress",
    "ReadOptions": "user_col product_col rating_col text_col date_col encoding skip_bad_rows date_order "
    "rating_scale",
}
METHODS = {
    "load": "folder device",
    "save": "self folder",
    "predict": "self data read",
    "evaluate": "self data split read progress",
    "explain": "self text user product date",
    "aspects": "self product user top",
    "report": "self data out split read progress",
    "update": "self data read progress",
}
SETTINGS = (
    "preset encoder fine_tune epochs without aspects seed split_by pretrain_epochs patience graph_batch_size "
    "graph_learning_rate batch_size learning_rate encoder_learning_rate max_tokens width fanout node_dropout "
    "edge_share checkpoint_seconds"
)


def assert_kept(owner, released):
    """Released parameters keep their names and order, and new ones have defaults."""
    for name, spelt in released.items():
        found, names = inspect.signature(getattr(owner, name)).parameters, spelt.split()
        assert [parameter for parameter in found if parameter in names] == names
        for place, parameter in enumerate(found.values()):
            if parameter.name not in names:
                assert parameter.default is not parameter.empty
                assert parameter.kind is parameter.KEYWORD_ONLY or place >= len(names)


def test_public_names():
    assert set(hetero_sentiment.__all__) >= {*CALLS, "RatingModel", "HsentError", "DataError", "UsageError"}
    assert set(vars(RatingModel)) >= {*METHODS, "metrics"}
    assert_kept(hetero_sentiment, CALLS)
    assert_kept(RatingModel, METHODS)


def test_flags_and_settings():
    for name, flags in FLAGS.items():
        assert {flag for option in main.commands[name].params for flag in option.opts} >= set(flags.split())
    assert {field.name for field in fields(Config)} >= set(SETTINGS.split())
    assert set(presets()) >= {"auto", "fast", "best", "paper"}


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
