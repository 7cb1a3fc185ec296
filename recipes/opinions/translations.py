"""M-ABSA's translations as examples. Their clauses learn what the English tagger says of the original's."""

import pandas as pd

from hetero_sentiment.opinions.batches import Tokens
from hetero_sentiment.opinions.labels import CLAUSE_HEADS, NEUTRAL, VECTOR_HEADS, Labelled, examples
from hetero_sentiment.opinions.network import Network
from hsent_core.encoder import Encoder
from recipes.opinions.examples import Weighted, with_terms

_TAUGHT = 0.6  # The weight of the English tagger's answer, as a share of a label's.


def of_translations(corpus: pd.DataFrame, teacher: Network, encoder: Encoder, repeats: float) -> Weighted:
    """Clauses are paired in order, where a translation has as many as its original."""
    rows = corpus[corpus["kind"] == "translated"]
    originals = {text: found[0] for text in rows["original"].unique() if (found := examples(Labelled(text)))}
    asked = list(originals.values())
    answers = dict(zip(originals, teacher.predict(asked, Tokens(asked, encoder)), strict=True))
    for text, aspects, original in rows[["text", "aspects", "original"]].to_numpy():
        found = with_terms(text, aspects) if isinstance(aspects, list) else examples(Labelled(text))
        if len(found) != 1 or not (said := answers.get(original)):
            continue
        targets = found[0].targets
        if len(said["tone"]) == len(found[0].clauses):
            judged = said["tone"][:, NEUTRAL, None] < 0.5
            targets |= {head: targets[head] + _TAUGHT * said[head] for head in CLAUSE_HEADS}
            targets |= {head: (said[head] * judged).astype("f2") for head in VECTOR_HEADS}
            targets["overall"] *= judged
        targets["stars"] = _TAUGHT / 2 * said["stars"]
        yield found[0], repeats
