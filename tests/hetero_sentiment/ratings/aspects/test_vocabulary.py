from hypothesis import given
from hypothesis import strategies as st

from hetero_sentiment.ratings.aspects.vocabulary import Vocabulary, token_spans, tokens

VOCABULARY = Vocabulary(
    {"battery": ["battery", "batteries", "battery life"], "screen": ["screen"], "life": ["life"]}
)


def test_variants_are_found_in_any_case_and_a_pair_wins():
    texts = ["BATTERIES, and a battery", "Battery-life", "", "screens? Life. Screen", "battery. Life"]
    assert VOCABULARY.matrix(texts).toarray().tolist() == [
        [1, 0, 0],
        [1, 0, 0],
        [0, 0, 0],
        [0, 1, 1],
        [1, 0, 1],
    ]


@given(st.text() | st.text("İß aZ-.1\n"))
def test_spans_point_into_the_original_text(text):
    lengths = [end - start for start, end in token_spans(text)]
    assert lengths == list(map(len, tokens(text)))
    assert all(end <= len(text) and text[start:end].strip(" ") for start, end in token_spans(text))
