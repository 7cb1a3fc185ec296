"""Review ratings from the text, and from who wrote it about what. Only `__all__` is public.

insights("reviews.csv").save("report.html")
model = train("reviews.csv", preset="fast")
model.predict(new_reviews)
OpinionTagger().tag("The soup was good, but we waited an hour.")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hetero_sentiment.reviews.options import ReadOptions
from hsent_core.errors import DataError, HsentError, UsageError

if TYPE_CHECKING:
    from hetero_sentiment.analysis.api import insights
    from hetero_sentiment.analysis.results import Insights
    from hetero_sentiment.opinions.mentions import Mention
    from hetero_sentiment.opinions.tagger import OpinionTagger
    from hetero_sentiment.ratings.api import RatingModel, train
    from hetero_sentiment.ratings.estimator import RatingClassifier

__all__ = [
    "DataError",
    "HsentError",
    "Insights",
    "Mention",
    "OpinionTagger",
    "RatingClassifier",
    "RatingModel",
    "ReadOptions",
    "UsageError",
    "insights",
    "train",
]

_HEAVY = {
    "RatingModel": ".ratings.api",
    "train": ".ratings.api",
    "RatingClassifier": ".ratings.estimator",
    "Insights": ".analysis.results",
    "insights": ".analysis.api",
    "Mention": ".opinions.mentions",
    "OpinionTagger": ".opinions.tagger",
}


def __getattr__(name: str) -> Any:
    """torch and DGL take seconds to import, so they wait until a model is asked for."""
    if name not in _HEAVY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HEAVY[name], __name__), name)
