"""The review table: reading it from any source, splitting it and describing it."""

from hetero_sentiment.data.demo import demo_reviews, planted_opinions
from hetero_sentiment.data.ratings import rating_label
from hetero_sentiment.data.reviews import Reviews, iter_unrated, load_reviews
from hetero_sentiment.data.splits import assign_splits, fingerprints
from hetero_sentiment.data.summary import summarize
from hetero_sentiment.read_options import ReadOptions

__all__ = [
    "ReadOptions",
    "Reviews",
    "assign_splits",
    "demo_reviews",
    "fingerprints",
    "iter_unrated",
    "load_reviews",
    "planted_opinions",
    "rating_label",
    "summarize",
]
