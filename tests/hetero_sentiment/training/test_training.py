import numpy as np
import pandas as pd
import pytest
import torch

from hetero_sentiment import DataError, RatingModel, UsageError, train
from hetero_sentiment.features.vector_cache import cached_vectors
from hsent_core.encoder import Encoder
from hsent_core.progress import silent

PROBABILITIES = [f"p_{rating}" for rating in range(1, 6)]


def probabilities(model, table):
    return model.predict(table)[PROBABILITIES].to_numpy()


def test_it_learns_the_planted_signal(model):
    test = model.metrics["test"]
    assert test["rmse_expected"] < 0.7 * test["majority"]["rmse_expected"]
    assert [entry["epoch"] for entry in model.metrics["history"]] == [1, 2, 3, 4]


def test_the_graph_finds_what_the_text_cannot_say(train_small):
    random = np.random.default_rng(0)
    users = random.integers(0, 40, 800)
    table = pd.DataFrame(
        {"user": users, "product": random.integers(0, 200, 800), "rating": 1 + users % 5, "text": "Fine."}
    )
    assert train_small(table, epochs=4).metrics["test"]["accuracy"] > 0.9
    assert train_small(table, without=["graph"]).metrics["test"]["accuracy"] < 0.4


def test_only_the_seed_and_the_training_data_matter(train_small, reviews):
    is_test = reviews["split"] == "test"
    shuffled = reviews.assign(rating=reviews["rating"].where(~is_test, 6 - reviews["rating"]))
    first = probabilities(train_small(fanout=4), reviews)
    again = probabilities(train_small(shuffled.sample(frac=1, random_state=0), fanout=4), reviews)
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, probabilities(train_small(fanout=4, seed=1), reviews))


@pytest.mark.parametrize(
    ("settings", "stages", "reads_text", "reads_ids"),
    [
        ({"preset": "best"}, ["graph", "joint"], True, True),
        ({"preset": "paper"}, ["graph", "joint"], True, True),
        ({"preset": "paper", "fine_tune": False, "without": ["graph"]}, ["joint"], True, False),
        ({"preset": "paper", "without": ["text"]}, ["graph"], False, True),
        ({"preset": "gnnlm"}, ["graph", "joint"], True, True),
        ({"preset": "ma-bert", "attribute_layers": 1}, ["joint"], True, True),
        ({"preset": "ma-bert", "attribute_layers": 1, "without": ["graph"]}, ["joint"], True, False),
        ({"without": ["text"]}, ["graph"], False, True),
        ({"without": ["graph", "ngrams", "dates"]}, ["graph"], True, False),
    ],
)
def test_each_variant_reads_what_it_should(
    train_small, reviews, tmp_path, settings, stages, reads_text, reads_ids
):
    model = train_small(reviews[:200], out=tmp_path / "model", epochs=1, **settings)
    assert [entry["stage"] for entry in model.metrics["history"]] == stages
    rows = reviews[200:210]
    plain = probabilities(model, rows)
    np.testing.assert_allclose(probabilities(RatingModel.load(tmp_path / "model", device="cpu"), rows), plain)
    assert (probabilities(model, rows.assign(text="Awful.")) != plain).any() == reads_text
    assert (probabilities(model, rows.assign(user="new", product="new")) != plain).any() == reads_ids


class Killed(Exception):
    pass


@pytest.mark.parametrize(("preset", "stage", "step"), [("fast", "graph", 13), ("best", "joint", 7)])
def test_a_resumed_run_equals_an_unbroken_one(train_small, reviews, tmp_path, preset, stage, step):
    def kill(label, done, total):
        if (label, done) == (f"Training ({stage})", step):
            raise Killed

    out, settings, steps = tmp_path / "model", {"preset": preset, "data": reviews[:200], "max_tokens": 16}, []
    unbroken = train_small(out=out, **settings)
    before = (out / "model.json").read_bytes()
    with pytest.raises(Killed):
        train_small(out=out, checkpoint_seconds=0, progress=kill, **settings)
    assert (out / "model.json").read_bytes() == before
    with pytest.raises(UsageError, match="other data or settings"):
        train_small(out=out, resume=True, seed=1, **settings)
    resumed = train_small(out=out, resume=True, progress=lambda *call: steps.append(call), **settings)
    assert next(done for label, done, _ in steps if label.startswith("Training")) == step
    assert resumed.metrics["history"] == unbroken.metrics["history"]
    np.testing.assert_array_equal(probabilities(resumed, reviews), probabilities(unbroken, reviews))
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_training_stops_early_and_keeps_the_best_epoch(train_small, reviews):
    model = train_small(reviews[:100], epochs=60, patience=2)
    losses = [entry["dev"]["nll"] for entry in model.metrics["history"]]
    assert len(losses) == np.argmin(losses) + 3 < 60
    assert model.metrics["dev"]["nll"] == pytest.approx(min(losses))


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table[:20].drop(columns="split"),
        lambda table: table[:60].assign(user=range(60), product=range(60)),
        lambda table: table[:60].assign(text="", user=""),
        lambda table: table[:60].assign(rating=lambda rows: rows["rating"] / 2 - 1),
        lambda table: table[:60].assign(
            rating=lambda rows: rows["rating"].where(rows["split"] == "train", 9)
        ),
    ],
    ids=["twenty rows", "no id twice", "no text or user", "half stars", "a class missing from train"],
)
def test_odd_data_trains(train_small, reviews, change):
    table = change(reviews)
    found = train_small(table).predict(table).filter(regex="^p_")
    np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.assign(rating=5), "Every training review is rated 5"),
        (lambda table: table.assign(rating=np.linspace(1, 5, 600)), "480 distinct values"),
        (lambda table: table[:9], "At least 10"),
    ],
)
def test_hopeless_data_says_why(train_small, reviews, change, message):
    with pytest.raises(DataError, match=message):
        train_small(change(reviews))


def test_cached_vectors_survive_reordering_and_damage(tiny_encoder, tmp_path, monkeypatch):
    encoder, texts = Encoder(tiny_encoder, device="cpu"), ["b", "a", "b"]
    expected = encoder.embed(texts)
    monkeypatch.setenv("HSENT_HOME", str(tmp_path))
    np.testing.assert_array_equal(cached_vectors(encoder, texts, silent), expected)
    (shard,) = tmp_path.rglob("*.npy")
    written = shard.stat().st_mtime_ns
    np.testing.assert_array_equal(cached_vectors(encoder, ["a", "b"], silent), expected[[1, 0]])
    assert shard.stat().st_mtime_ns == written
    shard.write_bytes(shard.read_bytes()[:200])
    np.testing.assert_array_equal(cached_vectors(encoder, texts, silent), expected)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_model_tuned_on_a_gpu_predicts_alike_on_a_cpu(reviews, tiny_encoder, tmp_path):
    model = train(reviews, preset="best", encoder=tiny_encoder, device="cuda", out=tmp_path / "model")
    on_cpu = RatingModel.load(tmp_path / "model", device="cpu")
    np.testing.assert_allclose(probabilities(on_cpu, reviews), probabilities(model, reviews), atol=0.03)


def test_new_users_and_products_cost_nothing_against_a_model_without_a_graph(model, train_small, reviews):
    strangers = reviews.query("split == 'test'").assign(user="new", product="new")
    alone = train_small(epochs=4, width=64, without=["graph"])
    assert model.evaluate(strangers)["nll"] < 1.02 * alone.evaluate(strangers)["nll"]
