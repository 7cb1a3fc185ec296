"""Finding a codebook in a table of mentions, by clustering what they are about."""

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.statistics.contrasts import segments, steep_rises
from hetero_sentiment.analysis.themes.codebook import OTHER, Codebook, Theme
from hetero_sentiment.analysis.themes.subjects import BLAME, PRAISE, SAMPLED_CLAUSES, Subject, SubjectFinder
from hetero_sentiment.analysis.themes.wording import Wording
from hsent_core.batching import slices
from hsent_core.clustering import cluster
from hsent_core.encoder import Vectors, unit

OVERALL = "Overall"
MOST_THEMES, FEWEST_THEMES = 30, 15

_MOST_MENTIONS, _MOST_SUBJECTS = 150_000, 600
_MOST_NEW, _NEW_ALPHA, _SUBJECTS_AT_ONCE = 3, 0.05, 64
_OWN = 3  # Times as common as for the other products.
_LIKENESS = 0.15
_LEAST_SHARE = 0.004  # Of the mentions, for a theme past the first few.
_VERDICTS = (
    "I would recommend it",
    "never again",
    "I love it",
    "very disappointed",
    "five stars",
    "it was fine",
)


def discover(mentions: pd.DataFrame, reviews: pd.DataFrame, wording: Wording) -> Codebook:
    """The themes of `mentions`, and last the one for the product as a whole.

    `mentions` has `row`, `term`, `clause` and `polarity`; `reviews` has `text`, `product` and `date` by row.
    """
    mentions = mentions.assign(term=mentions["term"].fillna(""))
    # In an order of their own, so that the file's plays no part.
    order = pd.util.hash_pandas_object(mentions[["term", "clause"]], index=False).to_numpy()
    mentions = mentions.iloc[np.argsort(order, kind="stable")[:_MOST_MENTIONS]].reset_index(drop=True)
    subjects, whole = SubjectFinder(mentions, reviews, wording).find()
    overall = Theme(OVERALL, tuple(subject.name for subject in whole), _VERDICTS, overall=True)
    if not (subjects := subjects[:_MOST_SUBJECTS]):
        return (overall,)
    clauses, negative = mentions["clause"].tolist(), (mentions["polarity"] == "negative").to_numpy(bool)
    # Where praise abounds, a complaint counts for more.
    worth = np.where(negative, max(1, (~negative).sum() / (negative.sum() + 1)) ** 0.5, 1)
    vectors, sizes = _vectors(subjects, clauses, wording), np.array([worth[s.rows].sum() for s in subjects])
    labels = cluster(vectors, np.sqrt(sizes), likeness=_LIKENESS)
    complaints = mentions["row"].where(negative).to_numpy(float)
    groups = _chosen_groups(labels, sizes, _new_complaints(subjects, complaints, reviews), vectors)
    return (
        *(_theme([subjects[i] for i in group], vectors[group], clauses, wording) for group in groups),
        overall,
    )


def _vectors(subjects: list[Subject], clauses: list[str], wording: Wording) -> Vectors:
    """(subjects, 2d): what each is called, and what is said around it whatever the tone; both centred."""
    samples = [subject.rows[:SAMPLED_CLAUSES] for subject in subjects]
    said = wording.embed([clauses[row] for sample in samples for row in sample])
    contexts = unit(np.add.reduceat(said, np.cumsum([0, *map(len, samples[:-1])])))
    tone = unit(wording.embed(PRAISE).mean(0) - wording.embed(BLAME).mean(0))
    halves = wording.embed([subject.name for subject in subjects]), contexts - np.outer(contexts @ tone, tone)
    trust = len(subjects) / (len(subjects) + 5)  # The mean of a few subjects says little.
    return np.hstack([unit(half - trust * half.mean(0)) for half in halves])


def _new_complaints(subjects: list[Subject], complaints: np.ndarray, reviews: pd.DataFrame) -> list[int]:
    """Subjects that hardly drew complaints before some date: a few of all reviews, and a few that are one
    product's own. A large theme would hide them.

    `complaints` has each mention's row, or NaN if it is no complaint.
    """
    dated = reviews[reviews["date"].notna()]
    days, products = dated["date"].to_numpy(), [inside for *_, inside in segments(dated[["product"]])]
    alpha = _NEW_ALPHA / (len(subjects) * (1 + len(products)))
    general, own = np.zeros((2, len(subjects)))
    for some in slices(len(subjects), _SUBJECTS_AT_ONCE):
        hits = np.column_stack([dated.index.isin(complaints[subject.rows]) for subject in subjects[some]])
        general[some] = steep_rises(days, hits, alpha)
        for inside in products:
            theirs = hits[inside]
            is_own = theirs.mean(0) >= _OWN * hits[~inside].mean(0)
            own[some] = np.maximum(own[some], steep_rises(days[inside], theirs & is_own, alpha))
    steepest = (
        number
        for rises in (general, own)
        for number in np.argsort(-rises, kind="stable")[:_MOST_NEW].tolist()
        if rises[number]
    )
    return list(dict.fromkeys(steepest))


def _chosen_groups(
    labels: np.ndarray, sizes: np.ndarray, new: list[int], vectors: Vectors
) -> list[list[int]]:
    """The subjects of each theme, largest first. Each of `new` leads a theme."""
    labels = labels.copy()
    for number in sorted(new):
        kin = np.flatnonzero(labels == labels[number])
        if number != kin[0] and kin[0] not in new:
            close = (unit(vectors[kin]) @ unit(vectors[number]) > 0.5) & (kin >= number)
            labels[kin[close]] = labels.max() + 1
    totals = np.bincount(labels, sizes)
    ranked = list(dict.fromkeys([*labels[new], *np.argsort(-totals, kind="stable")]))[:MOST_THEMES]
    chosen = ranked[:FEWEST_THEMES] + [
        n for n in ranked[FEWEST_THEMES:] if totals[n] >= _LEAST_SHARE * sizes.sum()
    ]
    return [np.flatnonzero(labels == label).tolist() for label in sorted(chosen, key=lambda n: -totals[n])]


def _theme(subjects: list[Subject], vectors: Vectors, clauses: list[str], wording: Wording) -> Theme:
    """Named after its commonest subject, and after a second that is common too and says something else."""
    first = subjects[0]
    seconds = [
        subject.name
        for subject, likeness in zip(subjects, unit(vectors) @ unit(vectors[0]), strict=True)
        if likeness < 0.7
        and len(subject.rows) >= 0.25 * len(first.rows)
        and set(wording.stems(subject.name)).isdisjoint(wording.stems(first.name))
    ]
    name = " & ".join([first.name, *seconds[:1]]).capitalize()
    examples = (
        min((clauses[row] for row in s.rows[:SAMPLED_CLAUSES]), key=lambda c: abs(len(c) - 40))
        for s in subjects[:3]
    )
    terms = tuple(subject.name for subject in subjects)
    return Theme(
        name + " (theme)" * (name in (OVERALL, OTHER)), terms, tuple(e for e in examples if len(e) <= 120)
    )
