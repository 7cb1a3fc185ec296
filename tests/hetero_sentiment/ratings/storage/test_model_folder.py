import json
import shutil

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hetero_sentiment import DataError, RatingModel, UsageError


@pytest.fixture
def copy(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "copy")


@settings(max_examples=8)
@given(st.lists(st.tuples(st.text(max_size=6), st.text(max_size=6), st.text(min_size=1), st.integers(1, 5))))
def test_any_ids_and_texts_survive_saving(model, tmp_path_factory, rows):
    table = pd.DataFrame([("007", "NA", "None", 3), *rows], columns=["user", "product", "text", "rating"])
    updated, folder = model.update(table), tmp_path_factory.mktemp("round-trip") / "model"
    updated.save(folder)
    loaded, asked = RatingModel.load(folder, device="cpu"), table.assign(product="demo-laptop-00")
    pd.testing.assert_frame_equal(loaded.predict(asked), updated.predict(asked), check_exact=True)
    assert loaded.metrics == model.metrics


def test_a_folder_holds_no_pickle(model_folder):
    assert {path.suffix for path in model_folder.rglob("*.*")} == {".json", ".safetensors"}


@pytest.mark.parametrize(
    "name", ["model.json", "metrics.json", "ids.json", "arrays.safetensors", "encoder/model.safetensors"]
)
def test_a_truncated_file_is_noticed(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-20])
    with pytest.raises(DataError, match="is damaged"):
        RatingModel.load(copy)


def test_a_newer_or_absent_model_is_named(copy):
    (copy / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(DataError, match=r"format 99.*Upgrade"):
        RatingModel.load(copy)
    with pytest.raises(DataError, match="not a model folder"):
        RatingModel.load(copy / "nowhere")


def test_a_model_can_be_saved_over_its_own_folder(copy, reviews):
    model = RatingModel.load(copy)
    model.save(copy)
    pd.testing.assert_frame_equal(RatingModel.load(copy).predict(reviews[:3]), model.predict(reviews[:3]))


def test_saving_never_deletes_other_files(model, copy):
    (copy / "notes.txt").write_text("mine")
    with pytest.raises(UsageError, match=r"would delete .*notes.txt"):
        model.save(copy)
    with pytest.raises(UsageError, match="is a file"):
        model.save(copy / "notes.txt")


def test_a_folder_that_changes_after_loading_is_noticed(model, tmp_path):
    model.save(tmp_path / "m")
    loaded = RatingModel.load(tmp_path / "m")
    loaded.save(tmp_path / "m")
    (tmp_path / "m/encoder/model.safetensors").write_bytes(b"another model")
    with pytest.raises(DataError, match="has changed since"):
        loaded.save(tmp_path / "copy")


def test_the_current_folder_is_not_replaced(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match="current folder"):
        model.save(".")


@pytest.mark.parametrize(
    ("part", "key", "value"),
    [
        ("calibration", "sharpness", None),
        ("calibration", "sharpness", -1),
        ("calibration", "sharpness", float("nan")),
        ("calibration", "shifts", [0.0]),
        ("calibration", "shifts", [0, 0, None, 0, 0]),
        ("scale", "ratings", [5, 4, 3, 2, 1]),
        ("scale", "shares", [1, 1, 1, 1, 1]),
        ("config", "fanout", "many"),
        ("reading", "columns", {"text": "body"}),
    ],
)
def test_an_impossible_or_missing_value_is_noticed(copy, part, key, value):
    manifest = json.loads((copy / "model.json").read_text())
    manifest[part][key] = value
    if value is None:
        del manifest[part][key]
    (copy / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(DataError, match="is damaged"):
        RatingModel.load(copy)


def test_a_model_from_before_a_setting_was_added_is_whole(copy, model, reviews):
    manifest = json.loads((copy / "model.json").read_text())
    del manifest["config"]["patience"], manifest["config"]["try_frozen"]
    (copy / "model.json").write_text(json.dumps(manifest))
    pd.testing.assert_frame_equal(RatingModel.load(copy).predict(reviews[:3]), model.predict(reviews[:3]))


def test_an_update_does_not_replace_another_of_the_same_model(model, tmp_path):
    first, second = (
        model.update(pd.DataFrame({"user": [user], "product": "p", "text": "Fine.", "rating": 3}))
        for user in "ab"
    )
    first.save(tmp_path / "m")
    with pytest.raises(UsageError, match="earlier update, with 1 reviews"):
        second.save(tmp_path / "m")
    assert RatingModel.load(tmp_path / "m").explain("Fine", user="a")["user_reviews"] == 1
