import pytest

from hsent_core.language import languages_of

KNOWN = ("en", "de", "fr")
GERMAN = "Das Zimmer war sauber, aber das Frühstück kam leider viel zu spät."
ENGLISH = "The room was clean, but breakfast came far too late \x00\ud83d."


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([GERMAN, ENGLISH], ["de", "en"]),
        ([GERMAN, "Top", ""], ["de"] * 3),
        (
            [ENGLISH, "Wunderbar", "这家酒店的早餐非常好，服务也很周到，我们下次还会再来。"],
            ["en", "en", "zh"],
        ),
        (["We had crème brûlée and a café au lait at the Hôtel de Ville."], ["en"]),
    ],
)
def test_a_text_has_its_own_language_and_a_short_one_follows_the_rest(texts, expected):
    assert languages_of(texts, KNOWN) == expected
