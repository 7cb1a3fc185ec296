import pytest


def counts(extractor, text):
    return {phrase.text: len(phrase.spans) for phrase in extractor.rank(text, top=100)}


@pytest.mark.parametrize(
    "pair",
    [
        "e-mail/email",
        "health care/healthcare",
        "Wi-Fi/wifi",
        "café/cafe",
        "organisation/organization",
        "colours/color",
        "centre/center",
        "catalogue/catalog",
        "traveller/traveler",
        "defence/defense",
        "anaemia/anemia",
        "programme/program",
        "judgement/judgment",
        "tyres/tire",
        "data centre/datacenter",
    ],
)
def test_two_spellings_are_one_phrase(light, pair):
    one, other = pair.split("/")
    found = counts(light, f"We talked about the {one}. They asked about the {other}.")
    assert [found[form] for form in (one, other) if form in found] == [2]


@pytest.mark.parametrize("pair", ["tour/tor", "prize/prise", "poet/pet", "filler/filer", "acre/acer"])
def test_two_words_that_look_alike_stay_apart(light, pair):
    one, other = pair.split("/")
    assert counts(light, f"We talked about the {one}. They asked about the {other}.") == {one: 1, other: 1}


def test_an_acronym_is_not_the_word_with_its_letters(light):
    found = counts(light, "The RAM is cheap, so we bought RAM. A ram escaped, and so did two rams and a ram.")
    assert (found["RAM"], found["ram"]) == (2, 3)


def test_an_acronym_in_small_letters_and_a_stressed_word_are_no_new_terms(light):
    found = counts(
        light,
        "The GPS is good, and the GPS is new, but my gps died. The FOOD was cold, and the food was dear.",
    )
    assert found == {"GPS": 3, "food": 2}
