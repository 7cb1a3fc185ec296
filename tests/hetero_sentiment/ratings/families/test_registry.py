from pathlib import Path

import pandas as pd
import pytest

from hetero_sentiment import DataError, RatingModel, train
from hetero_sentiment.ratings import families


def test_a_family_is_one_file_and_one_line(reviews, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(families, "__path__", [*families.__path__, str(Path(__file__).parent)])
    monkeypatch.setitem(families.PRESETS, "toy", "toy_family:Toy")
    model = train(reviews, preset="toy", encoder=tiny_encoder, device="cpu", out=tmp_path / "toy")
    assert [entry["stage"] for entry in model.metrics["history"]] == ["toy"] * 3
    assert model.metrics["test"]["nll"] < model.metrics["test"]["majority"]["nll"] - 0.1
    loaded = RatingModel.load(tmp_path / "toy", device="cpu")
    pd.testing.assert_frame_equal(loaded.predict(reviews[:20]), model.predict(reviews[:20]))
    assert loaded.explain("Superb.")["expected"] > loaded.explain("Awful.")["expected"]
    assert "Preset toy" in loaded.report(reviews)

    monkeypatch.delitem(families.PRESETS, "toy")
    with pytest.raises(DataError, match='preset is "toy"'):
        RatingModel.load(tmp_path / "toy")
