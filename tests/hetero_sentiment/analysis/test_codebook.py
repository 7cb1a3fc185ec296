from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hetero_sentiment import DataError, insights
from hetero_sentiment.analysis.themes.codebook import Codebook, Issue, Theme, read_codebook, to_toml

TEXT = st.text(st.characters(codec="utf-8"), min_size=1, max_size=8).filter(str.strip)
TEXTS = st.lists(TEXT, max_size=2)
ISSUES = st.dictionaries(TEXT, st.builds(Issue, examples=TEXTS, automatic=st.booleans()), max_size=2)
THEME = st.builds(Theme, overall=st.booleans(), terms=TEXTS, examples=TEXTS, issues=ISSUES, strengths=ISSUES)


@given(st.dictionaries(TEXT, THEME, min_size=1, max_size=3), st.lists(TEXT, min_size=1, max_size=2))
def test_any_codebook_survives_its_file(tmp_path_factory, themes, neutral):
    codebook, path = (
        Codebook(themes=themes, polarity={"neutral": neutral}),
        tmp_path_factory.getbasetemp() / "t",
    )
    path.write_text(to_toml(codebook), encoding="utf-8")
    assert read_codebook(path) == codebook


@pytest.mark.parametrize(("stored", "issue"), [("format-1", None), ("format-2", "No room for my knees")])
def test_a_stored_codebook_applies(stored, issue):
    path = Path(__file__).with_name(f"codebook-{stored}.toml")
    codebook = read_codebook(path)
    assert codebook.themes["Leg room"].terms == ["legroom"] and codebook.set_apart() == ["All", "Other"]
    texts = ["The legroom was awful.", "No space for my knees.", "The soup was cold.", "I love this airline."]
    mentions = insights(pd.DataFrame({"text": texts}), themes=path).mentions.drop_duplicates("row")
    assert mentions["theme"].tolist() == ["Leg room", "Leg room", "Food", "All"]
    assert issue is None or mentions["issue"].iloc[1] == issue


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[themes.Leg room]", "Quote a name with spaces"),
        ("[Waiting]", "must hold themes"),
        ('[themes.A]\nterm = ["a"]', "at themes.A.term: Extra inputs"),
        ('[themes.A]\nterms = "wait"', "as lists"),
        ("[themes.A.issues.B]\nexamples = [1]", "at themes.A.issues.B.examples.0"),
        ("format = 3\n[themes.A]", "Upgrade"),
        ("".join(f"[themes.t{n}]\n" for n in range(201)), "limit of 200"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_codebook_says_why(tmp_path, content, message):
    (tmp_path / "t.toml").write_text(content)
    with pytest.raises(DataError, match=message):
        read_codebook(tmp_path / "t.toml")
