from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from hetero_sentiment import DataError, RatingModel, UsageError
from hetero_sentiment.reviews.splits import fingerprints
from hsent_cli.hsent import main

RELEASED = Path(__file__).parents[1] / "storage" / "format-1"
PLANTED = pd.DataFrame(
    {
        "user": "quillon-7731",
        "product": ["demo-laptop-00", *["zeppelin-4410"] * 5],  # A product needs five mentions to be quoted.
        "text": ["The screen is great.", *(f"The battery is awful like {n} damp marmots." for n in range(5))],
        "rating": [5, 1, 1, 1, 1, 1],
    }
)


def decoded(folder):
    """Every file's bytes, with Parquet unpacked."""
    return b"".join(
        pd.read_parquet(file).to_csv().encode() if file.suffix == ".parquet" else file.read_bytes()
        for file in folder.rglob("*.*")
        if file.parent.name != "encoder"
    )


def probabilities(model, rows):
    return model.predict(rows).filter(regex="^p_").to_numpy()


@pytest.mark.parametrize("stored", ["format 1", "format 2"])
def test_nothing_of_a_forgotten_user_is_in_the_folder(stored, request, tmp_path):
    before = (
        RatingModel.load(RELEASED / "fast")
        if stored == "format 1"
        else request.getfixturevalue("aspect_model")
    )
    before.update(PLANTED).save(tmp_path / "old")
    command = ["forget", str(tmp_path / "old"), "--user", "quillon-7731", "--out", str(tmp_path / "new")]
    assert CliRunner().invoke(main, command).exit_code == 0
    old, new = decoded(tmp_path / "old"), decoded(tmp_path / "new")
    for trace in (b"quillon-7731", b"zeppelin-4410", b"marmot", fingerprints(PLANTED)[0].tobytes()):
        assert trace in old and trace not in new
    after = RatingModel.load(tmp_path / "new")
    np.testing.assert_array_equal(
        probabilities(after, PLANTED), probabilities(after, PLANTED.assign(user="new"))
    )
    np.testing.assert_allclose(probabilities(after, PLANTED), probabilities(before, PLANTED), atol=1e-6)
    pd.testing.assert_frame_equal(after.aspects(), before.aspects())


@pytest.mark.parametrize("side", ["user", "product"])
def test_other_nodes_keep_their_own_vectors(side, tmp_path):
    before = RatingModel.load(RELEASED / "paper", device="cpu")
    name = before._predictor.graph.ids[side][0]
    before.forget(**{side: name}).save(tmp_path / "new")
    after = RatingModel.load(tmp_path / "new", device="cpu")
    for kind in ("user", "product"):
        old, new = (
            dict(zip(["", *part.graph.ids[kind]], part.network.sage.nodes[kind].weight.tolist(), strict=True))
            for part in (before._predictor, after._predictor)
        )
        assert new.items() <= old.items() and (kind != side or name not in new)


def test_a_model_opens_after_its_only_dates_come_or_go(train_small, reviews, tmp_path):
    dated = PLANTED.assign(date="2024-01-01", split="train")
    undated = reviews[:50].drop(columns="date")
    train_small(pd.concat([undated, dated]), without=["text"]).forget(user="quillon-7731").save(
        tmp_path / "a"
    )
    train_small(undated, without=["text"]).update(dated).save(tmp_path / "b")
    for name in "ab":
        assert np.isfinite(probabilities(RatingModel.load(tmp_path / name), dated)).all()


@pytest.mark.parametrize(
    ("names", "error", "message"),
    [
        ({}, UsageError, "one user"),
        ({"user": "a", "product": "b"}, UsageError, "one user"),
        ({"user": "nobody"}, DataError, 'no training review of the user "nobody"'),
        ({"product": ""}, DataError, "no training review"),
    ],
)
def test_a_bad_request_says_why(model, names, error, message):
    with pytest.raises(error, match=message):
        model.forget(**names)
