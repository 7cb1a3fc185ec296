import pytest

from keyext.text import words
from keyext.text.candidates import CandidateFinder


def candidates(text, grammar="nested", lang="en", **options):
    (analysis,) = CandidateFinder(lang, grammar, **options).analyse([text])
    return [analysis.spelling(candidate) for candidate in analysis.candidates]


def test_the_papers_pattern_takes_the_longest_runs():
    text = "A large neural network is fast, and it finds the rare birds of Peru."
    assert candidates(text, "pattern") == ["large neural network", "rare birds", "Peru"]


def test_noun_chunks_lose_determiners_and_pronouns():
    text = "She sold her old car to the local dealer."
    assert candidates(text, "noun-chunks") == ["old car", "local dealer"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("We built a large neural network.", {"large neural network", "neural network", "network"}),
        ("We study a distributed system and machine learning.", {"distributed system", "machine learning"}),
        ("The quality of service follows Moore's law.", {"quality of service", "Moore's law"}),
        ("We use fault detection and isolation (FDI) here.", {"fault detection and isolation", "FDI"}),
        ("A state-of-the-art TCP/IP stack helps the 5G network.", {"state-of-the-art TCP/IP stack", "5G"}),
        ("The WHO and the US fought COVID-19 with C++ and C#.", {"WHO", "US", "COVID-19", "C++", "C#"}),
        ('We like the "engine"/"tableau" games.', {"engine", "tableau"}),
        ("The call center caused a side effect.", {"call center", "side effect"}),
    ],
)
def test_nested_candidates(text, wanted):
    assert wanted <= set(candidates(text))


def test_no_pronouns_determiners_addresses_or_citations():
    text = (
        "They say that something in these networks [12] helps everyone (Smith et al., 2003). "
        "See https://example.com/deep-nets, example.org or bob@example.com, as Jones et al. (2019) did."
    )
    assert candidates(text) == ["networks"]


def test_phrases_cross_a_wrapped_line_but_not_a_heading():
    found = candidates(
        "It begins.\n\nRelated Work\nResults on the newest and largest of the neural\nnetworks."
    )
    assert "neural networks" in found
    assert not any("Work Results" in phrase for phrase in found)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        *[(a, b, True) for a, b in [("Networks", "network"), ("policies", "policy"), ("caches", "cache")]],
        *[(a, b, True) for a, b in [("analyses", "analysis"), ("boxes", "box"), ("movies", "movie")]],
        *[(a, b, True) for a, b in [("children", "child"), ("viruses", "virus"), ("classes", "class")]],
        ("real-time systems", "real time system", True),
        ("cafe\u0301", "café", True),
        ("organ", "organization", False),
        ("universe", "university", False),
    ],
)
def test_only_inflections_share_a_key(one, other, same):
    key = CandidateFinder().tagger.key
    assert (key(one) == key(other)) is same


def test_french_adjectives_follow_their_noun():
    text = "La banque centrale européenne a relevé son taux de change."
    assert {"banque centrale européenne", "banque centrale", "taux de change"} <= set(
        candidates(text, lang="fr")
    )
    assert candidates(text, "pattern", "fr")[0] == "banque centrale européenne"


def test_forgetting_words_to_save_memory_changes_nothing(monkeypatch):
    monkeypatch.setattr(words, "_MOST_REMEMBERED", 0)
    finder = CandidateFinder()
    known = len(finder.tagger._nlp.vocab.strings)
    assert candidates("The zorblat engine is new.", "pattern") == ["zorblat engine"]
    assert len(finder.tagger._nlp.vocab.strings) == known


@pytest.mark.parametrize(
    ("text", "wanted", "unwanted"),
    [
        ("She has stage 4 cancer.", {"stage 4 cancer", "stage 4"}, {"stage"}),
        ("It needs a USB 3.0 port and Python 3.11.", {"USB 3.0 port", "Python 3.11"}, {"USB"}),
        ("We map chromosome 21, as chromosome 21 is small.", {"chromosome 21", "chromosome"}, set()),
        ("I took the class 3 times.", {"class"}, {"class 3", "class 3 times"}),
        (
            "We sued Procter & Gamble and Bath & Body Works.",
            {"Procter & Gamble", "Bath & Body Works"},
            {"Gamble"},
        ),
        ("The food & service were fine.", {"food", "service"}, {"food & service"}),
        ("We ate fish & chips, as we love fish & chips.", {"fish & chips", "fish"}, set()),
    ],
)
def test_names_with_a_number_or_an_ampersand(text, wanted, unwanted):
    found = set(candidates(text))
    assert wanted <= found and not unwanted & found


def test_a_verb_that_ends_a_short_sentence_is_no_plural():
    text = "The water tank leaks. This app rocks! We like the water tanks. The old brick houses"
    assert candidates(text, "pattern") == ["water tank", "app", "old brick houses"]
