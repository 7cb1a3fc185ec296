import numpy as np

from hetero_sentiment.opinions.labels import Aspect, aspect_targets, first_tokens
from hetero_sentiment.opinions.mentions import Mention, Thresholds, find_mentions, without_doubtful_complaints
from hetero_sentiment.opinions.segments import word_spans

OUT, BEGIN, INSIDE = POSITIVE, NEGATIVE, NEUTRAL = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def decode(text, said, offset=0):
    """`said` gives some words their span, polarity and tone. The others are outside, and neutral."""
    words = word_spans(text)
    rows = [said.get(text[start:end], (OUT, NEUTRAL, NEUTRAL)) for start, end in words]
    return list(find_mentions(text, offset, words, np.array(rows, np.float32), Thresholds(0.4, 0.9, 0.6)))


def test_a_term_has_its_place_in_the_whole_text_and_the_product_of_two_probabilities():
    said = {"pea": ((0.2, 0.8, 0), (0.9, 0.1, 0), POSITIVE), "soup": ((0.4, 0, 0.6), (0.7, 0.3, 0), POSITIVE)}
    assert decode("Fine pea soup. We left.", said, offset=100) == [
        Mention("pea soup", 105, 113, "positive", 0.56, "Fine pea soup", "Fine pea soup.")
    ]


def test_a_term_ends_at_a_new_beginning_and_with_its_sentence():
    said = {"tea": (BEGIN, POSITIVE, NEUTRAL), "cake": (BEGIN, NEGATIVE, NEUTRAL)}
    said |= {"Staff": (INSIDE, NEUTRAL, NEUTRAL), "!": (BEGIN, NEUTRAL, NEUTRAL)}
    assert [mention.term for mention in decode("tea cake\nStaff !", said)] == ["tea", "cake", "Staff"]


def test_a_term_never_ends_inside_a_hyphenated_word():
    said = {"check": (BEGIN, NEUTRAL, NEUTRAL), "fi": (BEGIN, NEUTRAL, NEUTRAL)}
    assert [one.term for one in decode("The check-in - and wi-fi", said)] == ["check-in", "wi-fi"]


def test_a_clause_counts_only_if_it_is_sure_and_no_term_speaks_for_it():
    def found(text, tone):
        said = {"Late": (OUT, NEUTRAL, tone), "food": (BEGIN, NEGATIVE, tone), "bus": (BEGIN, NEUTRAL, tone)}
        return [(mention.term, mention.polarity) for mention in decode(text, said)]

    assert found("Late", NEGATIVE) == [(None, "negative")]
    assert found("Late", (0, 0.8, 0.2)) == found("Late", NEUTRAL) == []
    assert found("Late food", NEGATIVE) == [("food", "negative")]
    assert found("Late bus", NEGATIVE) == [("bus", "neutral"), (None, "negative")]


def test_a_doubtful_complaint_is_dropped_however_sure_its_term():
    def found(span, polarity):
        return [(one.polarity, one.confidence) for one in decode("tea", {"tea": (span, polarity, NEUTRAL)})]

    assert found(BEGIN, (0.3, 0.55, 0.15)) == []
    assert found(BEGIN, (0.55, 0.3, 0.15)) == [("positive", 0.55)]
    assert found((0.5, 0.5, 0), (0.2, 0.7, 0.1)) == [("negative", 0.35)]


def test_the_happier_a_text_the_surer_its_complaints_must_be():
    faint, clear, praise = said = [
        Mention("tea", 0, 3, polarity, sure, "tea", "tea")
        for polarity, sure in [("negative", 0.3), ("negative", 0.7), ("positive", 0.1)]
    ]
    assert without_doubtful_complaints(said, 2, Thresholds(per_star=0.2)) == [faint, clear, praise]
    assert without_doubtful_complaints(said, 3, Thresholds(per_star=0.2)) == [clear, praise]
    assert without_doubtful_complaints(said, 5, Thresholds(per_star=0.2)) == [praise]


def test_targets_keep_the_longer_of_nested_aspects_and_split_a_conflict():
    aspects = [Aspect(0, 3, "positive"), Aspect(0, 8, "negative"), Aspect(10, 13, "conflict")]
    targets = aspect_targets(word_spans("pea soup, tea"), aspects)
    assert targets[:, 0].argmax(1).tolist() == [1, 2, 0, 1]
    assert targets[:, 1].tolist() == [[0, 1, 0], [0, 1, 0], [0, 0, 0], [0.5, 0.5, 0]]


def test_a_word_that_the_tokenizer_dropped_takes_a_neighbours_token():
    tokens = np.array([[0, 2], [2, 4], [7, 9]])
    assert first_tokens(np.array([[0, 4], [5, 6], [7, 9], [10, 11]]), tokens).tolist() == [0, 2, 2, 2]
