import os

import pytest
from hypothesis import settings

os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Tests import Ray early. This keeps it on loopback.

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tiny_encoder():
    """The name of a real encoder that is small enough to fine-tune in a test."""
    return "google/bert_uncased_L-2_H-128_A-2"


@pytest.fixture(scope="session")
def reviews():
    """Synthetic reviews with a split column. Shared, so copy before changing."""
    from hetero_sentiment.reviews.demo import demo_reviews

    table = demo_reviews(600)
    return table.assign(split=(["train"] * 8 + ["dev", "test"]) * 60)


@pytest.fixture(scope="session")
def train_small(reviews, tiny_encoder):
    """`train`, quick: on `reviews` unless given others, with any config settings as keywords."""
    from hetero_sentiment import train

    def run(data=reviews, *, out=None, resume=False, progress=lambda *_: None, **settings):
        config = {"preset": "fast", "encoder": tiny_encoder, "epochs": 2, "pretrain_epochs": 1, "width": 16}
        config["try_frozen"] = False  # Or on so few reviews, a test of `best` would get a frozen encoder.
        return train(data, config=config | settings, out=out, resume=resume, device="cpu", progress=progress)

    return run


@pytest.fixture(scope="session")
def model(train_small):
    return train_small(epochs=4, width=64)


@pytest.fixture(scope="session")
def model_folder(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "model"
    model.save(folder)
    return folder


@pytest.fixture(scope="session")
def aspect_model(train_small):
    return train_small(aspects=True)
