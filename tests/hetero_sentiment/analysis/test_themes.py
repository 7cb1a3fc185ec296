import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hetero_sentiment import DataError
from hetero_sentiment.analysis.themes.assignment import Coder
from hetero_sentiment.analysis.themes.codebook import Theme, read_codebook, to_toml
from hetero_sentiment.analysis.themes.discovery import discover
from hetero_sentiment.analysis.themes.wording import Wording

SAID = [
    ("staff", "the staff were friendly", "positive"),
    ("employees", "the employees were helpful", "positive"),
    ("price", "the price is too high", "negative"),
    ("cost", "the cost is too high", "negative"),
    ("screen", "the screen is dim", "negative"),
    ("display", "the display is bright", "positive"),
    (None, "we waited an hour", "negative"),
    (None, "still waiting after two hours", "negative"),
    ("shop", "I love this shop", "positive"),
]


@pytest.fixture(scope="module")
def wording():
    return Wording(device="cpu")


def themes_of(codebook, wording, said):
    return Coder(codebook, wording).code(pd.DataFrame(said, columns=["term", "clause"]))["theme"].tolist()


def test_synonyms_share_a_theme_whatever_the_order_of_the_rows(wording):
    mentions = pd.DataFrame(SAID * 6, columns=["term", "clause", "polarity"]).assign(row=range(54))
    reviews = pd.DataFrame({"text": mentions["clause"], "product": "", "date": float("nan")})
    codebook = discover(mentions, reviews, wording)
    found = themes_of(codebook, wording, [said[:2] for said in SAID])
    assert found[0:8:2] == found[1:8:2] and len(set(found)) == 5 and found[-1] == "Overall"
    assert discover(mentions[::-1], reviews[::-1], wording) == codebook


def test_a_term_wins_then_a_word_of_the_clause_then_the_meaning(wording):
    codebook = (
        Theme("Waiting", ("wait", "delay"), ("we waited an hour",)),
        Theme("Food", ("food", "soup")),
        Theme("All", ("flight",), overall=True),
    )
    expected = {
        ("Tomato Soups", "we waited for the Tomato Soups"): "Food",
        ("flight", "the flight was delayed"): "Waiting",
        ("flight", "a lovely flight"): "All",
        ("meal", "the meal was cold"): "Food",
        ("firmware", "the firmware is buggy"): "Other",
    }
    assert themes_of(codebook, wording, list(expected)) == list(expected.values())


def test_bare_names_are_a_codebook(wording, tmp_path):
    (tmp_path / "a.toml").write_text('themes = ["Personnel", "Money", "Monitor"]')
    (tmp_path / "b.toml").write_text("[themes.Personnel]\n[themes.Money]\n[themes.Monitor]")
    codebook = read_codebook(tmp_path / "a.toml")
    assert codebook == read_codebook(tmp_path / "b.toml")
    assert themes_of(codebook, wording, [said[:2] for said in SAID[:6:2]]) == [
        "Personnel",
        "Money",
        "Monitor",
    ]


TEXT = st.text(st.characters(codec="utf-8"), min_size=1).filter(str.strip)


@given(
    st.dictionaries(
        TEXT, st.tuples(st.lists(TEXT).map(tuple), st.lists(TEXT).map(tuple), st.booleans()), min_size=1
    )
)
def test_any_codebook_survives_its_file(tmp_path_factory, themes):
    codebook, path = (
        tuple(Theme(name, *rest) for name, rest in themes.items()),
        tmp_path_factory.getbasetemp() / "t.toml",
    )
    path.write_text(to_toml(codebook), encoding="utf-8")
    assert read_codebook(path) == codebook


def test_a_codebook_of_format_1_opens(tmp_path):
    (tmp_path / "t.toml").write_text(
        'format = 1\n[themes."Leg room"]\nterms = ["legroom"]\nexamples = ["no space"]\n'
        "[themes.All]\noverall = true"
    )
    assert read_codebook(tmp_path / "t.toml") == (
        Theme("Leg room", ("legroom",), ("no space",)),
        Theme("All", overall=True),
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[themes.Leg room]", "Quote a name with spaces"),
        ("[Waiting]", "must hold only themes"),
        ('[themes.A]\nterm = ["a"]', "only terms, examples and overall"),
        ('[themes.A]\nterms = "wait"', "as lists"),
        ("format = 2\n[themes.A]", "Upgrade"),
        ("".join(f"[themes.t{n}]\n" for n in range(201)), "limit of 200"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_codebook_says_why(tmp_path, content, message):
    (tmp_path / "t.toml").write_text(content)
    with pytest.raises(DataError, match=message):
        read_codebook(tmp_path / "t.toml")
