import pytest
from hypothesis import given
from hypothesis import strategies as st

from hetero_sentiment.opinions.segments import (
    PASSAGE_CHARACTERS,
    clause_spans,
    passage_spans,
    sentence_spans,
    word_spans,
)

PIECES = st.sampled_from(
    ["but", "and we", "Dr.", "Good", "é", "😀", *".,;!?()\n\r-… ", "  ", "x" * 500, "3.5"]
)
TEXTS = st.text() | st.lists(PIECES, max_size=30).map("".join) | st.lists(PIECES, max_size=30).map(" ".join)


def cut(text, spans):
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Li was 2.5 hours late. ", "Never again!!! ", "Why?"],
        ['He said "no." ', "We left"],
        ["It broke.", "The seller hid."],
        ["Pros:\n", "- Light\n", "- Cheap"],
        ["A line that an old\nmail program wrapped."],
        ["Order at shop.com, e.g. on Monday."],
    ],
)
def test_sentences(sentences):
    text = "".join(sentences)
    assert cut(text, sentence_spans(text)) == [sentence.strip() for sentence in sentences]


@pytest.mark.parametrize(
    ("sentence", "clauses"),
    [
        ("The soup was good, but we waited an hour.", ["The soup was good", "we waited an hour"]),
        ("The soup was good and we waited an hour.", ["The soup was good", "we waited an hour"]),
        ("Overpriced, but tasty!", ["Overpriced", "tasty"]),
        ("Sadly, it broke in a week.", ["Sadly, it broke in a week"]),
        ("The screen is big, bright and sharp.", ["The screen is big, bright and sharp"]),
        ("It cost us $1,200 at 10:30 that day.", ["It cost us $1,200 at 10:30 that day"]),
        ("Das Zimmer war schön, aber viel zu laut.", ["Das Zimmer war schön", "viel zu laut"]),
        ("!!!", []),
    ],
)
def test_clauses(sentence, clauses):
    assert cut(sentence, clause_spans(sentence, (0, len(sentence)))) == clauses


def test_an_accent_stays_with_its_letter_and_an_article_apart_from_its_noun():
    text = "l'e\u0301cran 2x"
    assert cut(text, word_spans(text)) == ["l", "'", "e\u0301cran", "2x"]


@given(TEXTS)
def test_passages_are_short_and_hold_every_character_once(text):
    passages = cut(text, passage_spans(text, sentence_spans(text)))
    assert all(len(passage) <= PASSAGE_CHARACTERS for passage in passages)
    assert "".join("".join(passages).split()) == "".join(text.split())


@given(TEXTS)
def test_clauses_lie_in_order_within_their_sentence(text):
    for sentence in sentence_spans(text):
        clauses = clause_spans(text, sentence)
        bounds = [sentence[0], *(bound for clause in clauses for bound in clause), sentence[1]]
        assert bounds == sorted(bounds)
        assert all(start < end for start, end in clauses)
