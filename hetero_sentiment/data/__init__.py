"""The review table: reading it from any source, splitting it and describing it.

Names load on first use, so that `options` can be imported without pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hetero_sentiment.data.options import ReadOptions

if TYPE_CHECKING:
    from hetero_sentiment.data.demo import demo_reviews, planted_opinions
    from hetero_sentiment.data.ratings import rating_label
    from hetero_sentiment.data.reviews import Reviews, iter_unrated, load_reviews
    from hetero_sentiment.data.splits import assign_splits, fingerprints
    from hetero_sentiment.data.summary import summarize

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


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (
        import_module(f".{part}", __name__) for part in ("demo", "ratings", "reviews", "splits", "summary")
    )
    return next(getattr(module, name) for module in modules if hasattr(module, name))
