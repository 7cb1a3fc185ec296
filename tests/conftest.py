import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tiny_encoder():
    """The name of a real encoder that is small enough to fine-tune in a test."""
    return "google/bert_uncased_L-2_H-128_A-2"
