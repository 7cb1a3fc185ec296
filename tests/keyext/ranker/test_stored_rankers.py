"""Rankers of every released format keep working. The stored files are never remade."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import keyext
from hsent_core.encoder import Encoder
from hsent_core.errors import DataError
from keyext.ranker.ranker import Ranker
from keyext.ranker.storage import DESIGNS, load_ranker, save_ranker
from keyext.ranker.training import Example, random_network
from keyext.text.languages import get_language
from keyext.text.words import Tagger

DATA = Path(__file__).with_name("data")

KEYS = {
    "en": "Networks=network policies=policy movie=movy caches=cach boxes=box classes=class status=status "
    "analysis=analys analyses=analys basis=basis potatoes=potato cheese=chees news=new gas=gas AIDS=aid "
    "children=child criteria=criterion matrices=matrix leaves=leaf organization=organization "
    "running=running E-Mails=e_mail ﬁles=file co\u00adop=coop O’Neill=o'neill Straße=strass",
    "fr": "européennes=européen activités=activ nationaux=national porte-paroles=port_parol",
}


@pytest.mark.parametrize("lang", KEYS)
def test_the_keys_of_words_are_those_of_format_1(lang):
    expected = dict(pair.split("=") for pair in KEYS[lang].split())
    key = Tagger(get_language(lang)).key
    assert {word: key(word).replace(" ", "_") for word in expected} == expected


def test_a_ranker_of_format_1_gives_its_recorded_output(monkeypatch):
    """Its weights are random and cover every feature, so a change to any of them shows."""
    monkeypatch.setattr("keyext.extractor.Encoder", partial(Encoder, precision="float32", device="cpu"))
    recorded = json.loads((DATA / "ranker-v1-output.json").read_text())
    found = keyext.KeyphraseExtractor(ranker=DATA / "ranker-v1.json").rank(
        recorded["text"], recorded["title"]
    )
    assert [phrase.text for phrase in found] == list(recorded["scores"])
    assert [phrase.score for phrase in found] == pytest.approx(list(recorded["scores"].values()), abs=1e-4)


def test_a_ranker_of_format_2_gives_its_recorded_output(monkeypatch):
    """Its weights are random too, and its text is long enough to be read as an excerpt."""
    monkeypatch.setattr("keyext.extractor.Encoder", partial(Encoder, precision="float32", device="cpu"))
    recorded = json.loads((DATA / "ranker-v2-output.json").read_text())
    found = keyext.KeyphraseExtractor(ranker=DATA / "ranker-v2.json").rank(recorded["text"], top=40)
    assert {phrase.text: phrase.score for phrase in found} == pytest.approx(recorded["scores"], abs=1e-4)


@pytest.mark.parametrize("style", ["default", "tags"])
def test_a_ranker_of_format_3_gives_its_recorded_output(monkeypatch, style):
    monkeypatch.setattr("keyext.extractor.Encoder", partial(Encoder, precision="float32", device="cpu"))
    recorded = json.loads((DATA / "ranker-v3-output.json").read_text())
    extractor = keyext.KeyphraseExtractor(
        ranker=DATA / "ranker-v3.json", style=None if style == "default" else style
    )
    found = extractor.rank(recorded["text"], top=25)
    assert {phrase.text: phrase.score for phrase in found} == pytest.approx(recorded[style], abs=1e-4)


@given(st.integers(1, 5), st.integers(0, 4), st.integers(1, 3), st.text())
def test_saving_and_loading_keeps_a_ranker(tmp_path_factory, features, dimension, hidden, source):
    x, v = (np.random.default_rng(0).normal(size=(9, n)).astype(np.float32) for n in (features, dimension))
    u = np.zeros(0, np.float32)
    network = random_network([Example(x, v, u, x[:, 0] > 0)], hidden=hidden, projected=2)
    path = tmp_path_factory.mktemp("ranker") / "r.json"
    save_ranker(
        Ranker("r", DESIGNS[1], None, None, [source], list("abcde"[:features]), network, frozenset(["ab12"])),
        path,
    )
    loaded = load_ranker(path)
    assert (loaded.fitted_on, loaded.fingerprints) == ([source], {"ab12"})
    assert loaded.network(x, v, u) == pytest.approx(network(x, v, u), abs=1e-3)


def changed(**changes):
    return json.dumps({**json.loads((DATA / "ranker-v1.json").read_text()), **changes})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: changed()[:500], "not complete JSON"),
        (lambda: "[" * 100_000, "not complete JSON"),
        (lambda: "[]", "is no ranker"),
        (lambda: '{"format": 1}', "language: Field required"),
        (lambda: changed(format=4), "has format 4, and this version reads formats up to 3. Upgrade"),
        (lambda: changed(format=2), "layers: Field required"),
        (lambda: changed(format=2, layers="2", part_discount=0), "layers: Input should be a valid integer"),
        (
            lambda: changed(format=2, layers=2, part_discount=0, encoder=None),
            "encoder: Input should be a valid string",
        ),
        (lambda: changed(format=2, layers=7, part_discount=0), "has fewer than 7 layers"),
        (
            lambda: changed(format=2, layers=2, part_discount=2),
            "part_discount: Input should be less than or equal to 1",
        ),
        (lambda: changed(output=[1]), "hidden has the wrong size"),
        (lambda: changed(output_bias=float("nan")), "output_bias has the wrong size or values"),
        (lambda: changed(mean="zeros"), "is damaged"),
        (lambda: changed(encoder=7), "encoder: Input should be a valid string"),
        (lambda: changed(encoder=None), "no feature is called cosine"),
        (lambda: " " * 2**25 + "{}", "larger than the limit of 32 MB"),
    ],
)
def test_a_damaged_or_newer_ranker_gets_a_clear_message(tmp_path, content, message):
    (tmp_path / "r.json").write_text(content())
    with pytest.raises(DataError, match=message):
        keyext.KeyphraseExtractor(ranker=tmp_path / "r.json").rank("cats")
