import pytest

from hsent_core.errors import UsageError
from keyext.text import languages


def test_codes_are_read_in_any_case_and_with_a_region():
    assert languages.get_language("FR_ca").code == "fr"
    with pytest.raises(UsageError, match="Choose from en, de"):
        languages.get_language("klingon")


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "Das Zimmer war sauber, aber das Frühstück kam leider viel zu spät.", ("German", "de")),
        ("fr", "The room was clean, but breakfast came far too late \x00\ud83d.", ("English", "en")),
        ("en", "这家酒店的早餐非常好，服务也很周到，我们下次还会再来。", ("Chinese", "zh")),
        ("en", "We had crème brûlée and a café au lait at the Hôtel de Ville.", None),
        ("en", "Wunderbar", None),
        ("en", "", None),
    ],
)
def test_another_language_is_told_only_where_it_is_clear(lang, text, expected):
    assert languages.other_language(text, languages.get_language(lang)) == expected
