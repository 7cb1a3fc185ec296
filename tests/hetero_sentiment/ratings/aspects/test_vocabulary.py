from hetero_sentiment.ratings.aspects.vocabulary import Vocabulary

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
