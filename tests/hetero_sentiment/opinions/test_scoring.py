import json

import pytest

from hetero_sentiment import DataError
from hetero_sentiment.opinions.labelled import Labelled, read_labelled
from hetero_sentiment.opinions.labels import Aspect, Clause
from hetero_sentiment.opinions.mentions import Mention
from hetero_sentiment.opinions.scoring import score_clauses, score_mentions


def test_scores_worked_out_by_hand():
    gold = [
        (0, 4, "positive"),
        (10, 20, "negative"),
        (30, 34, "conflict"),
        (40, 44, "neutral"),
        (50, 54, "negative"),
    ]
    found = [
        (0, 4, "positive"),  # Exact.
        (10, 14, "negative"),  # Overlaps.
        (15, 20, "negative"),  # Overlaps an aspect that is taken.
        (30, 34, "negative"),  # A conflict: counts as a term only.
        (40, 44, "positive"),  # The wrong polarity, on a neutral aspect.
        (50, 54, "positive"),  # The wrong polarity.
        (None, None, "negative"),
    ]
    mentions = [
        Mention("", start, end, polarity, 1.0, "", "", 0, 0, None, None, "en")
        for start, end, polarity in found
    ]
    assert score_mentions([Labelled("", [Aspect(*one) for one in gold])], [mentions]) == pytest.approx(
        {"term": 8 / 11, "exact": 2 / 9, "overlap": 4 / 9, "complaints": 2 / 4, "polarity": 3 / 4}
    )


def labelled(tmp_path, aspects):
    lines = [{"text": "Fine.", "aspects": []}, {"text": " Café soup, more soup", "aspects": aspects}]
    (file := tmp_path / "labels.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return read_labelled(file)


def test_an_aspect_is_given_by_its_offsets_or_by_a_term_that_occurs_once(tmp_path):
    aspects = [
        {"start": 6, "end": 10, "polarity": "Negative"},
        {"term": "Café", "polarity": "positive"},
        {"term": None, "start": None, "end": None, "polarity": "negative"},
    ]
    assert labelled(tmp_path, aspects)[1][:2] == (
        " Café soup, more soup",
        [(6, 10, "negative"), (1, 5, "positive")],
    )


@pytest.mark.parametrize(
    ("aspects", "message"),
    [
        (
            [{"term": "soup", "start": 7, "end": 11, "polarity": "negative"}],
            '2: characters 7 to 11 are "oup,"',
        ),
        ([{"term": "soup", "polarity": "negative"}], "in the text 2 times"),
        ([{"start": 6, "end": 99, "polarity": "negative"}], "no span of a text of 21 characters"),
        ([{"start": "6", "end": 10, "polarity": "negative"}], "no span"),
        ([{"start": 6, "end": 10, "polarity": "bad"}], 'polarity "bad" is unknown'),
        ([{"from": 6, "to": 10, "sentiment": "negative"}], "has the keys from, to, sentiment"),
        (["soup"], "not a list of objects"),
        (None, "not a list of objects"),
        ([], "no labelled aspect"),
    ],
)
def test_bad_labels_are_named(tmp_path, aspects, message):
    with pytest.raises(DataError, match=message):
        labelled(tmp_path, aspects)


def test_clause_scores_worked_out_by_hand():
    gold = [Clause(0, 10, "negative", "request"), Clause(10, 20, "negative"), Clause(20, 30, "positive")]
    found = [(None, 0, 14, "negative", "request"), (22, 0, 30, "negative", None)]
    mentions = [
        Mention("", start, start, tone, 1.0, "", "", first, last, intent, None, "en")
        for start, first, last, tone, intent in found
    ]
    expected = {"complaint": 2 / 4, "praise": 0, "request": 1, "leaving": 0}
    assert score_clauses([Labelled("", None, gold)], [mentions]) == expected
