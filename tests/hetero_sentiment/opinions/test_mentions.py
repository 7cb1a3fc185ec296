import numpy as np

from hetero_sentiment.opinions.decoding import Decoder, Heads
from hetero_sentiment.opinions.labels import Aspect, Labelled, examples, token_ranges
from hetero_sentiment.opinions.passages import passages

OUT, BEGIN, INSIDE = POSITIVE, NEGATIVE, NEUTRAL = NONE, REQUEST, LEAVING = (1, 0, 0), (0, 1, 0), (0, 0, 1)
HEADS = {
    "span": (6, 0, 3),
    "polarity": (6, 3, 6),
    "tone": (8, 0, 3),
    "intent": (8, 3, 6),
    "overall": (8, 6, 8),
}


def decode(text, said, tone=NEUTRAL, intent=NONE, offset=0):
    """Through heads that pass probabilities on. `said` gives some words their span and polarity."""
    weights = {}
    for head, (width, first, end) in HEADS.items():
        weights |= {f"{head}.weight": np.eye(width)[first:end], f"{head}.bias": np.zeros(end - first)}
    (passage,) = passages(text, offset=offset)
    words = [np.concatenate(said.get(text[start:end], (OUT, NEUTRAL))) for start, end in passage.words]
    clauses = [(*tone, *intent, 1, 0)] * len(passage.clauses)
    found = Decoder(Heads(weights)).opinions(
        passage, *(np.log(np.add(rows, 1e-6)) for rows in (words, clauses))
    )
    return [one.mention(" " * offset + text, "en") for _, one in found]


def test_a_term_has_its_place_in_the_whole_text_and_weighs_its_polarity_with_its_clauses():
    said = {"pea": ((0.2, 0.8, 0), (0.6, 0.4, 0)), "soup": ((0.4, 0, 0.6), (0.2, 0.8, 0))}
    (one,) = decode("Fine pea soup.", said, (0.9, 0.1, 0), offset=100)
    assert (one.term, one.start, one.end, one.clause_start, one.clause_end) == (
        "pea soup",
        105,
        113,
        100,
        113,
    )
    assert (one.polarity, one.confidence) == ("positive", round(0.7 * 0.36 / (0.36 + 0.06), 3))


def test_a_term_ends_at_a_new_beginning_and_with_its_sentence():
    said = {
        "tea": (BEGIN, NEUTRAL),
        "cake": (BEGIN, NEUTRAL),
        "Staff": (INSIDE, NEUTRAL),
        "!": (BEGIN, NEUTRAL),
    }
    assert [mention.term for mention in decode("tea cake\nStaff !", said)] == ["tea", "cake", "Staff"]


def test_a_term_never_ends_inside_a_hyphenated_word():
    said = {"check": (BEGIN, NEUTRAL), "fi": (BEGIN, NEUTRAL)}
    assert [one.term for one in decode("The check-in - and wi-fi", said)] == ["check-in", "wi-fi"]


def test_the_clauses_tone_decides_whether_there_is_an_opinion():
    def found(text, *clause):
        said = {"food": (BEGIN, (0.3, 0.4, 0.3)), "bus": (BEGIN, NEUTRAL)}
        return [(one.term, one.polarity, one.intent) for one in decode(text, said, *clause)]

    assert found("Late", (0.1, 0.5, 0.4)) == [(None, "negative", None)]
    assert found("Late", (0.1, 0.4, 0.5)) == []
    assert found("Late", NEUTRAL, REQUEST) == [(None, "neutral", "request")]
    assert found("Late food", NEGATIVE, LEAVING) == [("food", "negative", "leaving")]
    assert found("Late bus", (0, 0.6, 0.4)) == [("bus", "neutral", None), (None, "negative", None)]


def test_targets_keep_the_longer_of_nested_aspects_and_split_a_conflict():
    aspects = [Aspect(0, 3, "positive"), Aspect(0, 8, "negative"), Aspect(10, 13, "conflict")]
    targets = examples(Labelled("pea soup, tea", aspects))[0].targets
    assert targets["span"].argmax(1).tolist() == [1, 2, 0, 1]
    assert targets["polarity"].tolist() == [[0, 1, 0], [0, 1, 0], [0, 0, 0], [0.5, 0.5, 0]]


def test_a_word_that_the_tokenizer_dropped_takes_a_neighbours_token():
    tokens = np.array([[0, 2], [2, 4], [7, 9]])
    assert token_ranges(np.array([[0, 4], [5, 6], [7, 9], [10, 11]]), tokens)[:, 0].tolist() == [0, 2, 2, 2]
