import itertools
import json

import pytest

from hsent_core.errors import DataError, UsageError
from keyext import KeyphraseExtractor, evaluate, fit

THINGS = ["solar panel", "wind farm", "gas boiler", "water tank", "steel pipe", "glass door", "brick wall"]
TOWNS = ["Paris", "Oslo", "Lima", "Cairo", "Tokyo", "Dublin", "Madrid", "Boston"]


def labelled(count):
    """Synthetic reports whose only keyphrase is the town named last, which no shipped ranker expects."""
    pairs = zip(itertools.permutations(THINGS), itertools.cycle(TOWNS))
    template = "The {} and the {} need a {}. A {} hides the {}, the {} and the {}. We met in {}."
    return [
        {"text": template.format(*things, town), "keyphrases": [town]}
        for things, town in itertools.islice(pairs, 0, 7 * count, 7)
    ]


def test_a_ranker_learns_what_its_user_labels(tmp_path):
    *documents, unseen = labelled(121)
    result = fit(documents, tmp_path / "r.json", ranker="light")
    assert (result["documents"], result["baseline"]) == (120, "light")
    assert result["before"]["recall@5"] < 0.5 and result["after"]["recall@5"] == 1
    assert result["gain"]["f1@5"] == result["after"]["f1@5"] - result["before"]["f1@5"]
    assert (
        KeyphraseExtractor(ranker=tmp_path / "r.json").rank(unseen["text"])[0].text == unseen["keyphrases"][0]
    )

    alone, among = (evaluate([unseen, *seen], ranker=tmp_path / "r.json") for seen in ([], documents[:2]))
    assert (among["documents"], among["left_out"]) == (1, 2)
    assert among["methods"]["fitted"]["f1@5"] == alone["methods"]["fitted"]["f1@5"]


def test_a_ranker_can_be_fitted_for_another_encoder_and_then_insists_on_it(tmp_path, tiny_encoder):
    fit(labelled(12), tmp_path / "r.json", encoder=tiny_encoder)
    stored = json.loads((tmp_path / "r.json").read_text())
    assert (stored["encoder"], stored["fitted_on"][-1]) == (tiny_encoder, "documents (12 documents)")
    assert KeyphraseExtractor(ranker=tmp_path / "r.json").rank("cats")[0].text == "cats"
    with pytest.raises(UsageError, match="was fitted with"):
        KeyphraseExtractor(ranker=tmp_path / "r.json", encoder="bert-base-uncased")


def test_too_little_to_learn_from_is_refused(tmp_path):
    with pytest.raises(DataError, match="needs 10 documents with keyphrases, and documents has 3"):
        fit(labelled(3), tmp_path / "r.json", ranker="light")
    with pytest.raises(DataError, match="with a keyphrase in their text"):
        fit(
            [{**item, "keyphrases": ["absent"]} for item in labelled(12)], tmp_path / "r.json", ranker="light"
        )
    assert not list(tmp_path.iterdir())


def test_fitting_from_the_default_keeps_its_design(tmp_path):
    *documents, unseen = labelled(61)
    result = fit(documents, tmp_path / "r.json")
    stored = json.loads((tmp_path / "r.json").read_text())
    assert (result["baseline"], stored["format"], stored["layers"]) == ("default", 3, 2)
    assert result["before"]["recall@5"] < result["after"]["recall@5"] == 1
    (best,) = KeyphraseExtractor(ranker=tmp_path / "r.json").rank(unseen["text"], top=1)
    assert [best.text] == unseen["keyphrases"]


def test_a_ranker_that_fitting_cannot_beat_is_kept(tmp_path, light):
    documents = [
        {**one, "keyphrases": [p.text for p in light.rank(one["text"], top=5)]} for one in labelled(20)
    ]
    assert fit(documents, tmp_path / "r.json", ranker="light")["kept"]
    text = documents[0]["text"]
    assert KeyphraseExtractor(ranker=tmp_path / "r.json").rank(text) == light.rank(text)
