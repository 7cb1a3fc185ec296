import logging
from pathlib import Path

import pytest

from keyext import KeyphraseExtractor


@pytest.fixture(scope="session")
def article():
    return (Path(__file__).parents[2] / "examples" / "article.txt").read_text()


@pytest.fixture(scope="session")
def default():
    return KeyphraseExtractor()


@pytest.fixture(scope="session")
def format_1():
    return KeyphraseExtractor(ranker=Path(__file__).parent / "ranker" / "data" / "ranker-v1.json")


@pytest.fixture(scope="session")
def light():
    return KeyphraseExtractor(ranker="light")


@pytest.fixture(autouse=True)
def logs_reach_caplog(monkeypatch):
    """The commands, which other tests run in this process, send the package's log elsewhere."""
    monkeypatch.setattr(logging.getLogger("keyext"), "propagate", True)
