"""From a table's texts to its mentions, each in a theme and perhaps an issue."""

import hashlib
import re

import numpy as np
import pandas as pd
from scipy import sparse

from hetero_sentiment.analysis import sorting_cache
from hetero_sentiment.analysis.feedback import Feedback
from hetero_sentiment.analysis.statistics.contrasts import steep_rises
from hetero_sentiment.analysis.statistics.stratified import Said
from hetero_sentiment.analysis.tagging import Tagged, Tagging
from hetero_sentiment.analysis.themes.assignment import Coder
from hetero_sentiment.analysis.themes.codebook import Codebook
from hetero_sentiment.analysis.themes.corrections import corrected
from hetero_sentiment.analysis.themes.discovery import discover_themes
from hetero_sentiment.analysis.themes.issues import with_issues
from hsent_core.progress import Progress


def sorted_mentions(
    feedback: Feedback,
    tagging: Tagging,
    given: Codebook | None,
    corrections: pd.DataFrame | None,
    progress: Progress,
) -> tuple[pd.DataFrame, Codebook, list[str]]:
    """The mentions, each with its `review`; the codebook; and the issues that `given` lacked."""
    reviews = feedback.reviews
    tagged = tagging.mentions(feedback.texts, reviews["text"], progress)
    progress("Finding themes", 0, 1)
    if given:
        codebook, coded = _completed(given, tagged, tagging, feedback, keep_themes=True)
    elif kept := sorting_cache.load(path := sorting_cache.path_for(tagged, reviews), tagged):
        codebook, coded = kept
    else:
        codebook, coded = _completed(
            discover_themes(tagged, tagging, reviews["product"]), tagged, tagging, feedback
        )
        sorting_cache.save(path, tagged, codebook, coded)
    known = {name for *_, name, _ in (given or codebook).issues()}
    new = [name for *_, name, _ in codebook.issues() if known and name not in known]
    if corrections is not None:
        codebook = corrected(codebook, corrections, tagged.table.assign(**coded))
        coded = Coder(codebook, tagging).code(tagged)
    progress("Finding themes", 1, 1)
    mentions = pd.concat(
        [tagged.table.assign(**coded), *_overlooked(codebook, tagged, reviews)], ignore_index=True
    )
    mentions = mentions.astype(tagged.table.dtypes.to_dict() | coded.dtypes.to_dict())
    mentions = mentions.sort_values("row", kind="stable", ignore_index=True)
    return (
        mentions.assign(review=mentions["row"], row=reviews["row"][mentions["row"]].to_numpy()),
        codebook,
        new,
    )


def _completed(
    codebook: Codebook, tagged: Tagged, tagging: Tagging, feedback: Feedback, *, keep_themes: bool = False
) -> tuple[Codebook, pd.DataFrame]:
    """With the issues that it lacks. With `keep_themes`, a new issue draws no mention from another theme."""
    coded, digest = Coder(codebook, tagging).code(tagged), _digest(feedback.reviews["text"])
    if codebook.data == digest:
        return codebook, coded
    codebook = with_issues(codebook, tagged, coded, tagging, lambda crowds: _rising(crowds, feedback))
    found = Coder(codebook, tagging).code(tagged)
    if keep_themes:
        found = found.where((found["theme"] == coded["theme"]).astype(bool), coded)
    return codebook.model_copy(update={"data": digest}), found


def _rising(crowds: list[np.ndarray], feedback: Feedback) -> list[int]:
    if not crowds:
        return []
    places = (
        feedback.reviews.index.get_indexer(np.concatenate(crowds)),
        np.repeat(range(len(crowds)), list(map(len, crowds))),
    )
    hits = sparse.csr_array(
        (np.ones(len(places[0]), np.float32), places), (len(feedback.reviews), len(crowds))
    )
    return steep_rises(
        Said([("", None, "")] * len(crowds), hits), feedback.reviews, feedback.reviews[["product"]]
    )


def _overlooked(codebook: Codebook, tagged: Tagged, reviews: pd.DataFrame) -> list[pd.DataFrame]:
    """Mentions for the sentences that the user has listed, and in which the tagger found none."""
    sides = {"issues": "negative", "strengths": "positive"}
    listed: list[tuple] = [(name, None, "neutral", theme.examples) for name, theme in codebook.themes.items()]
    listed += [(theme, name, sides[kind], issue.examples) for theme, kind, name, issue in codebook.issues()]
    said, found = {*tagged.table["clause"], *tagged.table["sentence"]}, []
    for theme, issue, polarity, examples in listed:
        for example in (
            text.strip(" .!?") for text in examples if text not in said and len(text.split()) > 2
        ):
            for row, text in reviews["text"][
                reviews["text"].str.contains(example, case=False, regex=False)
            ].items():
                own, match = (
                    tagged.table[tagged.table["row"] == row],
                    re.search(re.escape(example), text, re.IGNORECASE),
                )
                if (
                    match
                    and not (
                        (own["sentence_start"] < match.end()) & (own["sentence_end"] > match.start())
                    ).any()
                ):
                    record = {
                        "row": row,
                        "theme": theme,
                        "issue": issue,
                        "polarity": polarity,
                        "overall": False,
                    }
                    for part in ("clause", "sentence"):
                        record |= {part: match[0], f"{part}_start": match.start(), f"{part}_end": match.end()}
                    found.append(
                        record
                        | {"confidence": 1, "fits": 1, "stars": 3, "language": reviews["language"][row]}
                    )
    return [pd.DataFrame(found).drop_duplicates(["row", "clause_start"])] if found else []


def _digest(texts: pd.Series) -> str:
    return hashlib.sha256(np.sort(pd.util.hash_pandas_object(texts, index=False)).tobytes()).hexdigest()[:12]
