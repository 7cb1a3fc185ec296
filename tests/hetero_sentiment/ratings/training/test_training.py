import numpy as np
import pandas as pd
import pytest
import torch

from hetero_sentiment import DataError, RatingModel, UsageError, train
from hetero_sentiment.ratings.families.presets import family_for
from hetero_sentiment.ratings.features.vector_cache import cached_vectors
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
            rating=lambda rows: rows["rating"].where(rows["split"] == "train", 2.5)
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
    model = train(
        reviews,
        config={"preset": "best", "try_frozen": False},
        encoder=tiny_encoder,
        device="cuda",
        out=tmp_path / "model",
    )
    on_cpu = RatingModel.load(tmp_path / "model", device="cpu")
    np.testing.assert_allclose(probabilities(on_cpu, reviews), probabilities(model, reviews), atol=0.03)


def test_new_users_and_products_cost_nothing_against_a_model_without_a_graph(model, train_small, reviews):
    strangers = reviews.query("split == 'test'").assign(user="new", product="new")
    alone = train_small(epochs=4, width=64, without=["graph"])
    assert model.evaluate(strangers)["nll"] < 1.02 * alone.evaluate(strangers)["nll"]


def test_best_is_fast_where_fine_tuning_does_not_help(train_small, reviews):
    ruinous = {"preset": "best", "encoder_learning_rate": 1.0, "epochs": 1, "max_tokens": 16}
    best = train_small(reviews[:200], **ruinous, without=["ngrams"], pretrain_epochs=3, try_frozen=True)
    fast = train_small(reviews[:200], without=["ngrams"], epochs=3)
    np.testing.assert_array_equal(probabilities(best, reviews[:20]), probabilities(fast, reviews[:20]))


def test_best_keeps_a_fine_tuned_encoder_that_helps(train_small):
    """The rating follows the order of two words, which a frozen mean and the n-grams hardly see."""
    random, rows = np.random.default_rng(0), []
    for number in range(700):
        words = random.choice(
            ["cat", "dog", "tree", "blue", "road", "milk", "lamp", "shoe", "rain", "door"], 3
        )
        first, second = random.permutation(["good", "bad"])
        rows.append((" ".join([first, *words, second]), 1 + (first == "good"), number % 9, number % 7))
    table = pd.DataFrame(rows, columns=["text", "rating", "user", "product"])
    settings = {
        "without": ["ngrams"],
        "epochs": 4,
        "pretrain_epochs": 4,
        "encoder_learning_rate": 5e-4,
        "batch_size": 8,
    }
    best = train_small(table, preset="best", try_frozen=True, **settings)
    assert best.metrics["history"][-1]["stage"] == "joint"
    assert best.metrics["test"]["nll"] < 0.8 * train_small(table, **settings).metrics["test"]["nll"]


def test_best_answers_for_strangers_as_well_as_it_does_without_a_graph(train_small, reviews):
    settings = {"data": reviews[:400], "preset": "best", "epochs": 1, "max_tokens": 16}
    model, alone = train_small(**settings), train_small(**settings, without=["graph"])
    strangers = reviews[400:].assign(user="new", product="new", split="test")
    assert model.evaluate(strangers)["nll"] < 1.02 * alone.evaluate(strangers)["nll"]
    assert model._predictor.network.fallback.tuned.change.weight.any()  # It has learnt to read the encoder.


def test_arrays_on_disk_give_the_model_that_arrays_in_memory_give(
    model, train_small, reviews, tmp_path, monkeypatch
):
    monkeypatch.setattr("hetero_sentiment.reviews.spool.IN_MEMORY_BYTES", 1)
    monkeypatch.setattr("hetero_sentiment.ratings.storage.array_file.MAPPED_FROM_BYTES", 1)
    spooled = train_small(epochs=4, width=64, out=tmp_path / "model")
    assert not spooled._predictor.graph.edges.topic.flags.owndata
    loaded = RatingModel.load(tmp_path / "model", device="cpu")
    graph = loaded._predictor.graph
    assert not any(array.flags.writeable for array in (graph.edges.topic, *graph.derived.values()))
    for other in (spooled, loaded, loaded.update(reviews[:1])):
        np.testing.assert_allclose(
            probabilities(other, reviews[:40]), probabilities(model, reviews[:40]), atol=1e-6
        )


def test_ray_gives_the_model_that_one_process_gives(reviews, tiny_encoder, tmp_path, monkeypatch):
    folder = Encoder(tiny_encoder, device="cpu").checkpoint.folder
    settings, found = {"preset": "fast", "encoder": folder, "epochs": 1, "device": "cpu"}, []
    monkeypatch.setattr("hetero_sentiment.ratings.features.vector_cache._SHARD", 40)
    monkeypatch.setattr("hetero_sentiment.ratings.features.ngrams.TEXTS_AT_ONCE", 40)
    for ray in (True, False):
        with monkeypatch.context() as patched:
            patched.setattr(
                "hetero_sentiment.ratings.features.vector_cache.cache_path",
                lambda *_, ray=ray: tmp_path / str(ray),
            )
            if ray:  # So this process cannot have done the encoding.
                patched.setattr(Encoder, "embed", None)
            model = train(reviews[:100], ray=ray, **settings)
        found.append(probabilities(model, reviews[:20]))
    np.testing.assert_array_equal(*found)


def test_many_reviews_get_few_steps_unless_epochs_are_given(train_small, monkeypatch):
    def epochs(reviews, **settings):
        return family_for({"preset": "fast", "without": ()} | settings).stages(reviews)[-1].epochs

    assert [epochs(5000), epochs(25_600), epochs(10**6), epochs(10**6, epochs=5)] == [8, 4, 1, 5]
    monkeypatch.setattr("hetero_sentiment.ratings.families.rated._MANY_REVIEWS", 100)
    model = train_small(graph_steps=50, epochs=8)  # An epoch has 30 steps.
    assert len(model.metrics["history"]) == 2
    assert model.metrics["test"]["nll"] < model.metrics["test"]["majority"]["nll"] - 0.2
