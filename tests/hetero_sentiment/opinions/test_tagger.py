import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hetero_sentiment import DataError, OpinionTagger, ReadOptions, UsageError, insights
from hetero_sentiment.opinions.fitting import fit_tagger
from hetero_sentiment.opinions.labelled import read_labelled

STORED = Path(__file__).with_name("tagger-format-1")
SOUP = "The soup was good, but we waited an hour."


@pytest.fixture(scope="module")
def tagger():
    return OpinionTagger(device="cpu", precision="float32")


def said(tagger, text):
    return [(mention.term or mention.clause, mention.polarity) for mention in tagger.tag(text)]


def test_a_term_and_an_opinion_without_one(tagger):
    soup, wait = tagger.tag(SOUP)
    assert (soup.term, soup.start, soup.end, soup.polarity, soup.sentence) == ("soup", 4, 8, "positive", SOUP)
    assert (wait.term, wait.start, wait.polarity, wait.clause) == (
        None,
        None,
        "negative",
        "we waited an hour",
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Great battery life, awful screen.", [("battery life", "positive"), ("screen", "negative")]),
        ("Awful battery life, great screen.", [("battery life", "negative"), ("screen", "positive")]),
        ("The staff were not helpful.", [("staff", "negative")]),
        ("Overpriced.", [("Overpriced", "negative")]),
        ("I bought it in May.", []),
    ],
)
def test_polarity_follows_the_words_about_each_term(tagger, text, expected):
    assert said(tagger, text) == expected


def test_stars_rise_with_the_sentiment_and_an_empty_text_has_none(tagger):
    texts = [
        "Terrible, a waste of money.",
        "It is okay, nothing special.",
        "Wonderful, I love it!",
        " ",
        "\u200b",
    ]
    low, middle, high, *empty = (reading.stars for reading in tagger.read(texts))
    assert 1 <= low < 2 < middle < 4 < high <= 5
    assert empty == [None, None]


def test_a_long_review_is_read_to_its_end(tagger):
    text = "We drove there on a Tuesday in March. " * 120 + "The waiter was rude."
    last = tagger.tag(text)[-1]
    assert (last.term, last.start, last.polarity) == ("waiter", len(text) - 16, "negative")


def test_a_text_is_read_the_same_whatever_stands_beside_it(tagger):
    texts = [SOUP, "", "Rude staff. " * 100, "?" * 700, "Lovely room."]
    assert [reading.mentions for reading in tagger.read(texts)] == [tagger.tag(text) for text in texts]


@given(st.text(st.characters(), max_size=12) | st.text(" \r\n\0😀İß\u0301\ud800", max_size=6))
def test_offsets_count_the_characters_as_given(tagger, opening):
    text = f"{opening} . The pizza was delicious."
    mentions = tagger.tag(text)
    assert all(text[mention.start : mention.end] == mention.term for mention in mentions if mention.term)
    assert all(
        text[one.clause_start : one.clause_end].strip() == one.clause for one in mentions if "<" not in text
    )
    assert mentions[-1].start == text.rindex("pizza")


def test_a_table_has_a_row_for_each_mention_with_the_users_columns(tagger):
    table = pd.DataFrame(
        {"Remarks": [None, SOUP, "Rude staff."], "shop": list("abc"), "stars": [3, 2, 1]}, [9, 9, 2]
    )
    found = tagger.tag_table(table, read=ReadOptions(text_col="Remarks"))
    ours = "row term start end polarity confidence clause sentence stars clause_start clause_end intent field"
    assert " ".join(found) == f"{ours} language shop input_stars" and set(found["field"]) == {"Remarks"}
    assert found[["row", "shop", "input_stars"]].to_numpy().tolist() == [
        [2, "b", 2],
        [2, "b", 2],
        [3, "c", 1],
    ]
    assert found["start"].tolist() == [4, pd.NA, 5]
    nothing = tagger.tag_table(table[:1], read=ReadOptions(text_col="Remarks"))
    assert nothing.empty
    assert nothing.dtypes.equals(found.dtypes)


@pytest.mark.parametrize(
    ("text", "praised", "blamed"),
    [
        ("Das Frühstück war lecker, aber das Personal war unfreundlich.", "Frühstück", "Personal"),
        ("El desayuno estaba delicioso, pero el personal fue grosero.", "desayuno", "personal"),
        ("La chambre était magnifique, mais le personnel était désagréable.", "chambre", "personnel"),
        ("Het ontbijt was heerlijk, maar het personeel was onvriendelijk.", "ontbijt", "personeel"),
        ("A comida estava deliciosa, mas o atendimento foi péssimo.", "comida", "atendimento"),
    ],
)
def test_other_languages(multilingual, text, praised, blamed):
    assert said(multilingual, text) == [(praised, "positive"), (blamed, "negative")]


@pytest.fixture(scope="module")
def multilingual():
    return OpinionTagger(lang="de", device="cpu", precision="float32")


def test_wrong_arguments_are_named(tagger):
    with pytest.raises(UsageError, match='language "it"'):
        OpinionTagger(lang="it")
    with pytest.raises(UsageError, match="not float"):
        tagger.tag(float("nan"))
    with pytest.raises(UsageError, match="many texts"):
        list(tagger.read(SOUP))


@pytest.mark.parametrize(
    "stored", [STORED, STORED.with_name("tagger-format-2")], ids=["format 1", "format 2"]
)
def test_a_stored_tagger_gives_its_recorded_mentions_and_insights(stored):
    """It was fitted to a few sentences, on a tiny encoder."""
    recorded = json.loads(stored.with_suffix(".json").read_text())
    found = insights(pd.DataFrame({"text": [recorded["text"]] * 3}), tagger=stored, keep_repeats=True)
    assert len(found.themes) and len(found.mentions) == 3 * len(recorded["mentions"])
    reading = next(OpinionTagger(stored, device="cpu", precision="float32").read([recorded["text"]]))
    assert reading.stars == pytest.approx(recorded["stars"], abs=0.011)
    assert [{name: getattr(one, name) for name in recorded["mentions"][0]} for one in reading.mentions] == [
        pytest.approx(one, abs=0.002) for one in recorded["mentions"]
    ]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("tagger.json", None, "is not a tagger"),
        ("tagger.json", '{"format": 3}', "newer version"),
        ("tagger.json", "[1", "is damaged"),
        ("heads.safetensors", "", "heads.safetensors has changed"),
        ("adapter.safetensors.gz", None, "is damaged"),
    ],
)
def test_a_damaged_or_newer_folder_says_so(tmp_path, file, content, message):
    folder = shutil.copytree(STORED, tmp_path / "tagger")
    (folder / file).unlink()
    if content is not None:
        (folder / file).write_text(content)
    with pytest.raises(DataError, match=message):
        OpinionTagger(folder)


@pytest.mark.parametrize(
    ("text", "question", "expected"),
    [
        ("Please add a dark mode.", None, ("neutral", "request")),
        ("I am cancelling my subscription.", None, ("negative", "leaving")),
        ("It snapped in half on the second day.", None, ("negative", None)),
        ("Parking", "Cons", ("negative", None)),
        ("Parking", "What did you like most?", ("positive", None)),
        ("Nothing", "What could we improve?", None),
        ("👎😡", None, ("negative", None)),
        ("😍", None, ("positive", None)),
    ],
)
def test_clauses_questions_and_emoji(tagger, text, question, expected):
    assert {(one.polarity, one.intent) for one in tagger.tag(text, question=question)} == {expected} - {None}


def test_labels_markup_and_a_notice_are_no_opinion(tagger):
    pros, cons = tagger.tag(text := "Pros: the screen<br />Cons: the battery &amp; fan<br/>")[:2]
    assert (pros.clause, pros.polarity, cons.polarity) == ("the screen", "positive", "negative")
    assert cons.clause == "the battery & fan" and text[cons.start : cons.end] == "battery"
    texts = [
        f"Product received for free. The {part} broke." for part in ("lid", "zip", "strap", "pump", "tap")
    ]
    assert set(tagger.tag_table(pd.DataFrame({"text": texts}))["polarity"]) == {"negative"}


def test_a_users_clause_labels_teach_it(tmp_path):
    texts = [f"The {part} is zorpy" for part in ("lid", "zip", "strap", "pump", "tap", "door")]
    lines = [
        {"text": text, "clauses": [{"clause": text, "tone": "negative", "act": "request"}]} for text in texts
    ]
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, lines)))
    fit_tagger(read_labelled(tmp_path / "labels.jsonl"), tmp_path / "mine")
    mine = OpinionTagger(tmp_path / "mine")
    assert {(one.polarity, one.intent) for one in mine.tag("The handle is zorpy")} == {
        ("negative", "request")
    }
    assert [one.polarity for one in mine.tag("The soup was delicious.")] == ["positive"]
