"""Gathering the report's figures, and filling in its template."""

from pathlib import Path
from typing import Any

import pandas as pd

from hetero_sentiment.analysis.report import charts
from hetero_sentiment.analysis.report.templates import templates
from hetero_sentiment.graph.edges import SIDES
from hetero_sentiment.ratings.aspects.effects import strongest
from hetero_sentiment.ratings.aspects.opinions import Opinions
from hetero_sentiment.ratings.evaluation.held_out import rows_of_split
from hetero_sentiment.ratings.evaluation.metrics import evaluation, scores
from hetero_sentiment.ratings.inference.predictor import Predictor
from hetero_sentiment.ratings.inference.record import Record
from hetero_sentiment.ratings.report import quality, standouts
from hetero_sentiment.reviews.ratings import rating_label
from hetero_sentiment.reviews.table import Reviews
from hsent_core.errors import UsageError
from hsent_core.progress import Progress

_ASPECTS, _ASPECTS_OF_A_PRODUCT = 12, 4


def report_page(
    predictor: Predictor, record: Record, reviews: Reviews, split: str, progress: Progress
) -> str:
    if split not in ("dev", "test"):
        raise UsageError(f'A report scores the split dev or test, not "{split}".')
    rows = rows_of_split(reviews, split, record.splits)
    family, ratings = predictor.family, predictor.scale.ratings
    truth = rows["rating"].to_numpy(float)
    probabilities, anonymous = predictor.variants(rows, [(), SIDES], progress)
    reliability = quality.reliability(probabilities, truth, ratings)
    leanings = standouts.leanings(reviews.table)
    users, products = (standouts.extremes(leanings[side]) for side in SIDES)
    environment = templates(__package__)
    environment.globals["frame"] = charts
    environment.filters |= {"rating": rating_label, "signed": _signed}
    return environment.get_template("page.html").render(
        name=Path(reviews.name).name,
        synthetic=reviews.synthetic or record.summary["synthetic"],
        total=len(reviews.table),
        counts={side: len(table) for side, table in leanings.items()},
        config=family.settings,
        has=family.has,
        split=split,
        result=evaluation(probabilities, rows, predictor.graph, predictor.scale),
        text_alone=scores(anonymous, truth, ratings) if family.has("text") and family.has("graph") else None,
        usual=quality.usual_ratings(predictor, rows),
        confusion=quality.confusion(probabilities, truth, ratings),
        reliability=reliability,
        calibration=charts.chart({"model": reliability[["confidence", "accuracy"]].to_numpy()}, shares=True),
        history=record.history,
        learning=_learning_curve(record.history),
        aspects=_aspects(record.opinions, _ASPECTS),
        users=users,
        products=products,
        aspects_of={
            product: _aspects(record.opinions, _ASPECTS_OF_A_PRODUCT, product=product)
            for product in pd.concat(products)["id"]
        },
        contradictions=standouts.contradictions(rows, anonymous @ ratings),
    )


def _learning_curve(history: list[dict[str, Any]]) -> charts.Chart:
    epochs = list(enumerate(history, 1))
    return charts.chart(
        {
            "train": [(number, epoch["train_nll"]) for number, epoch in epochs],
            "dev": [(number, epoch["dev"]["nll"]) for number, epoch in epochs],
        }
    )


def _aspects(opinions: Opinions | None, top: int, **chosen: str) -> list[dict[str, Any]]:
    return strongest(opinions.mentions(**chosen), opinions, top).to_dict("records") if opinions else []


def _signed(value: float) -> str:
    return f"{value:+z.2f}".replace("-", "−")
