import pytest
from hypothesis import given
from hypothesis import strategies as st

from hetero_sentiment.reviews.ratings import Rating, parse_rating, rating_label


@pytest.mark.parametrize(
    ("rating", "spellings"),
    [
        (
            Rating(4),
            [
                "4",
                "4.0",
                "4,0",
                " 4 ",
                "+4",
                "4 stars",
                "4-star",
                "4 Stars",
                "4★",
                "★★★★☆",
                "４",
                "4e0",
                "FOUR",
                "four_stars",
                "Rating: 4",
                "4 - Good",
                "Good (4)",
                "A 4-star stay",
            ],
        ),
        (Rating(4.5), ["4.5", "4,5", "4½", "★★★★½", "4.5\u00a0stars", "Four and a half stars"]),
        (
            Rating(4, 5),
            [
                "4/5",
                "4 / 5",
                "4.0 out of 5 stars",
                "4 stars out of 5",
                "4 of 5",
                "Rated 4 out of 5 stars",
                "4,0 von 5 Sternen",
                "four out of five",
            ],
        ),
        (Rating(80, 100), ["80%", "80/100"]),
        (Rating(-1), ["-1", "\u22121"]),
    ],
)
def test_spellings(rating, spellings):
    assert {spelling: parse_rating(spelling) for spelling in spellings} == dict.fromkeys(spellings, rating)


@pytest.mark.parametrize(
    "cell",
    [
        "superb",
        "inf",
        "1e999",
        "about 4",
        "3-4",
        "4 5",
        "6/5",
        "0/0",
        "1,234.5",
        "2024-04-05",
        "4 stars, 2 nights",
    ],
)
def test_what_is_no_rating(cell):
    assert parse_rating(cell) is None


def test_labels():
    assert list(map(rating_label, [4.0, 4.5, 10.0, -0.0, 0.1 + 0.2])) == ["4", "4.5", "10", "0", "0.3"]


@given(st.integers(-10_000, 10_000))
def test_a_label_reads_back(hundredths):
    assert parse_rating(rating_label(hundredths / 100)) == Rating(hundredths / 100)
