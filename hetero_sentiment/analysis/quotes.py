"""Choosing the sentences that show a theme."""

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.themes.assignment import BY_CLAUSE, BY_TERM
from hetero_sentiment.analysis.themes.wording import words

MAX_QUOTE = 300
"""Characters. Sentences are quoted whole, so a longer one is not quoted."""


def quotable(mentions: pd.DataFrame) -> pd.DataFrame:
    """A mention for each review, theme and polarity, those whose sentence shows its theme best first.

    That is a sure mention, found by a usual word of its theme, in a sentence of middling length that says
    little else, from a review whose tone agrees.
    """
    mentions = mentions[mentions["polarity"] != "neutral"]
    sentences, length = mentions.groupby(["row", "sentence"]), mentions["sentence"].str.len()
    tone = (mentions["stars"] - 3).clip(-1, 1) * np.where(mentions["polarity"] == "positive", 1, -1)
    subject = mentions["term"].str.lower().where(mentions["matched"] == BY_TERM)
    uses = subject.groupby([mentions["theme"], subject]).transform("size").astype(float)
    merit = (
        mentions["confidence"]
        + 0.1 * tone
        + mentions["matched"].map({BY_TERM: 0.4, BY_CLAUSE: 0.3}).astype(float).fillna(0)
        + 0.2 * (uses / uses.groupby(mentions["theme"]).transform("max")).fillna(0) ** 0.5
        - 0.3 * (sentences["polarity"].transform("nunique") - 1)
        - 0.1 * (sentences["theme"].transform("nunique") - 1)
        - 0.002 * (length - length.clip(50, 140)).abs()
    )
    ranked = mentions.assign(merit=merit.astype(float))[length <= MAX_QUOTE]
    ranked = ranked.sort_values(["merit", "sentence"], ascending=False, kind="stable")
    return ranked.drop_duplicates(["row", "theme", "polarity"])


def varied(ranked: pd.DataFrame, count: int) -> pd.DataFrame:
    """`count` of the best of `quotable`, passing over sentences much like one that is taken."""
    taken: dict[int, set[str]] = {}
    for place, sentence in enumerate(ranked["sentence"].iloc[: 20 * count]):
        bag = {word for word in words(sentence) if len(word) > 3} or {sentence}
        if len(taken) < count and all(len(bag & other) <= 0.3 * len(bag | other) for other in taken.values()):
            taken[place] = bag
    return ranked.iloc[list(taken)]
