"""A tagger of format 1. It has one head for words, a tone for each of them, and four thresholds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hetero_sentiment.opinions.decoding import Decoder, Heads, opinion, terms_by_clause
from hetero_sentiment.opinions.labels import VECTOR_HEADS, Floats
from hetero_sentiment.opinions.mentions import Opinion
from hetero_sentiment.opinions.passages import Passage, touched
from hsent_core.encoder.adapters import Weights


def migrated_heads(stored: Weights) -> Heads:
    """It finds no intent and no verdict on the whole, and a clause's vectors are the encoder's own."""
    width = stored["words.weight"].shape[1]
    heads = {name: array for name, array in stored.items() if name.startswith("stars.")}
    for part in ("weight", "bias"):
        for head, array in zip(
            ("span", "polarity", "tone"), np.split(stored[f"words.{part}"], 3), strict=True
        ):
            heads[f"{head}.{part}"] = array
    for head, bias in {"intent": [8, 0, 0], "overall": [8, 0]}.items():
        heads |= {f"{head}.weight": np.zeros((len(bias), width), "f4"), f"{head}.bias": np.array(bias, "f4")}
    for head in VECTOR_HEADS:
        heads |= {f"{head}.weight": np.eye(width, dtype="f4"), f"{head}.bias": np.zeros(width, "f4")}
    return Heads(heads)


@dataclass(frozen=True)
class ThresholdDecoder(Decoder):
    """The least probabilities that count."""

    term: float
    """That a word is part of a term."""
    clause: float
    """That a clause without a term is praise, or a complaint."""
    complaint: float
    """That a term is blamed, given that it is one."""
    per_star: float
    """That there is a complaint, for each of the text's stars past the first."""

    def opinions(self, passage: Passage, words: Floats, clauses: Floats) -> Iterator[tuple[int, Opinion]]:
        span, polarity, tone = (self.heads(head, words) for head in ("span", "polarity", "tone"))
        for number, terms in enumerate(terms_by_clause(passage, span, self.term)):
            found = [
                one
                for run, is_term in terms
                if (one := opinion(passage, number, run, polarity[run].mean(0) * is_term)).polarity
                != "negative"
                or one.confidence >= self.complaint * is_term
            ]
            if all(one.polarity == "neutral" for one in found):
                whole = opinion(
                    passage, number, None, tone[touched(passage.words, *passage.clauses[number][0])].mean(0)
                )
                found += [whole] if whole.polarity != "neutral" and whole.confidence >= self.clause else []
            yield from ((number, one) for one in found)

    def keeps(self, opinion: Opinion, stars: float) -> bool:
        return opinion.polarity != "negative" or opinion.confidence >= self.per_star * (stars - 1)
