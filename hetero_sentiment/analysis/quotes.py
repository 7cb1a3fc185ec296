"""Choosing the sentences that show a theme or an issue."""

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.themes.wording import words

MAX_QUOTE = 300
"""Characters. Sentences are quoted whole, so a longer one is quoted by its clause, or not at all."""


def quotable(mentions: pd.DataFrame) -> pd.DataFrame:
    """The mentions with their `quote`, those that show their theme or issue best first.

    That is a sure mention that fits well, in a sentence of middling length that says little else, from a
    review whose tone agrees.
    """
    quotes = mentions["sentence"].where(mentions["sentence"].str.len() <= MAX_QUOTE, mentions["clause"])
    sentences, length = mentions.groupby(["review", "sentence_start"]), quotes.str.len().astype(float)
    tone = (mentions["stars"] - 3).clip(-1, 1) * np.where(mentions["polarity"] == "positive", 1, -1)
    merit = (
        mentions["confidence"]
        + 0.1 * tone
        + 2 * mentions["fits"]
        - 0.3 * (sentences["polarity"].transform("nunique") - 1)
        - 0.15 * (sentences["theme"].transform("nunique") - 1)
        - 0.004 * (length - length.clip(45, 120)).abs()
    )
    ranked = mentions.assign(merit=merit.astype(float), quote=quotes)[length <= MAX_QUOTE]
    return ranked.sort_values(["merit", "quote"], ascending=False, kind="stable")


def varied(ranked: pd.DataFrame, count: int, unlike: str = "") -> list[dict]:
    """`count` of the best of `quotable`, each from another review and unlike the others.

    The first is not just the words `unlike` over again, if there is another.
    """
    best = ranked.iloc[: 20 * count].drop_duplicates("row")[["row", "polarity", "quote"]].to_numpy().tolist()
    taken, bags = list[dict](), list[set[str]]()
    for row, polarity, text in sorted(
        best, key=lambda one: bool(unlike) and unlike.lower() in one[2].lower()
    ):
        bag = {word.lower() for word in words(text) if len(word) > 3} or {text}
        if len(taken) < count and all(len(bag & other) <= 0.5 * len(bag | other) for other in bags):
            taken.append({"row": row, "polarity": polarity, "text": text})
            bags.append(bag)
    return taken
