"""Reading the training reviews for their opinions of each theme. Those themes are the graph's aspects."""

import logging
from itertools import chain, islice

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.redaction import masked
from hetero_sentiment.analysis.tagging import Tagging
from hetero_sentiment.analysis.themes.assignment import Coder
from hetero_sentiment.analysis.themes.codebook import Codebook
from hetero_sentiment.analysis.themes.discovery import discover_themes
from hetero_sentiment.opinions.streaming import tag_batches
from hetero_sentiment.opinions.tagger import TEXTS_AT_ONCE, OpinionTagger
from hetero_sentiment.opinions.texts import row_texts
from hetero_sentiment.ratings.aspects.vocabulary import Vocabulary, tokens
from hsent_core.batching import batched
from hsent_core.language import AUTO
from hsent_core.progress import Progress
from hsent_core.workers import Workers

MAX_QUOTATION = 120
_SIGNS = {"positive": 1.0, "negative": -1.0, "neutral": 0.0}
_BATCHES_FOR_THEMES = 16
_TERMS, _LEAST_USES = 40, 3

log = logging.getLogger(__name__)


def read_aspects(
    reviews: pd.DataFrame, codebook: Codebook | None, device: str, progress: Progress, workers: Workers
) -> tuple[pd.DataFrame, Codebook]:
    """Each mention that has a theme, with its `row` in `reviews`, from 0. No rating is read."""
    tagger = OpinionTagger(device=device)
    tagging = Tagging(tagger, keep=False)
    texts = (
        row_texts(pd.DataFrame({"text": some}), AUTO) for some in batched(reviews["text"], TEXTS_AT_ONCE)
    )
    batches = tag_batches(texts, tagger, workers)
    first = list(islice(batches, 0 if codebook else _BATCHES_FOR_THEMES))
    codebook = codebook or discover_themes(tagging.of_readings([*chain(*first)]), tagging, reviews["product"])
    coder, parts = Coder(codebook, tagging), []
    for number, readings in enumerate(chain(first, batches)):
        tagged = tagging.of_readings(readings)
        table = tagged.table.assign(**coder.code(tagged), row=tagged.table["row"] + number * TEXTS_AT_ONCE)
        table = table[~table["theme"].isin(codebook.set_apart())]
        parts.append(table[["row", "theme", "term", "clause", "polarity", "confidence", "fits"]])
        progress("Finding opinions", number * TEXTS_AT_ONCE + len(readings), len(reviews))
    return pd.concat(parts, ignore_index=True), codebook


def vocabulary_of(mentions: pd.DataFrame, codebook: Codebook) -> Vocabulary:
    """Each theme with the words by which a new text names it: its name, and its listed and usual terms."""
    ends = [" ".join(tokens(term)[-2:]) for term in mentions["term"].fillna("")]
    uses = mentions.groupby([pd.Series(ends, mentions.index, name="words"), "theme"]).size()
    uses = uses[(uses >= _LEAST_USES) & (2 * uses > uses.groupby(level=0).transform("sum"))]
    common = (
        uses.sort_values(ascending=False, kind="stable").reset_index().groupby("theme")["words"].agg(list)
    )
    variants = {}
    for name in mentions["theme"].value_counts().index:
        listed = (" ".join(tokens(term)[-2:]) for term in [name, *codebook.themes[name].terms])
        spellings = dict.fromkeys([*listed, *common.get(name, [])[:_TERMS]])
        variants[name] = [words for words in spellings if words.replace(" ", "").isalpha()]
    log.info("Found %d aspects%s", len(variants), "".join(f", {name}" for name in list(variants)[:5]))
    return Vocabulary(variants)


def by_aspect(mentions: pd.DataFrame) -> pd.DataFrame:
    """A row for each review and aspect, with the mean `polarity`, and the surest quotation of that sign."""
    found = mentions.assign(aspect=mentions["theme"], polarity=mentions["polarity"].map(_SIGNS).astype(float))
    mean = found.groupby(["row", "aspect"])["polarity"].transform("mean")
    fit = (found["fits"] + (found["fits"] <= 0)).clip(0, 1)
    found = found.assign(
        polarity=mean, confidence=found["confidence"] * fit * (found["polarity"] == np.sign(mean))
    )
    found = found.loc[found.groupby(["row", "aspect"])["confidence"].idxmax()]
    return found.assign(quotation=list(map(_quotation, found["term"], map(masked, found["clause"]))))


def _quotation(term: str | None, clause: str) -> str:
    """The clause word for word; of a long one, the whole words around the term."""
    if len(clause) <= MAX_QUOTATION:
        return clause
    at = 0 if pd.isna(term) else clause.find(str(term))
    start = max(0, min(at - MAX_QUOTATION // 3, len(clause) - MAX_QUOTATION))
    start = start and (clause.find(" ", start - 1, at) + 1 or at)
    end = start + MAX_QUOTATION
    space = clause.rfind(" ", at + 1, end + 1)
    return clause[start : space if space > 0 and end < len(clause) else end]
