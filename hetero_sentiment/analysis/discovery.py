"""Finding a codebook in a table of mentions: subjects from terms and from clauses, clustered by meaning."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from importlib import import_module

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.codebook import OTHER, Codebook, Theme
from hetero_sentiment.analysis.contrasts import rise_p_value
from hetero_sentiment.analysis.wording import Stems, Wording, words
from hsent_core.encoder import Vectors, unit
from keyext.themes.clustering import cluster

OVERALL = "Overall"
MOST_THEMES, FEWEST_THEMES = 30, 15

_MOST_MENTIONS, _MOST_SUBJECTS, _CLAUSES_OF_A_SUBJECT = 150_000, 500, 8
_LIKENESS = 0.2
_CONTEXT_WEIGHT = 1.0
_POINTED_AT, _CAPITALISED = 0.2, 0.7
_THIS = re.compile(r"(?i)\b(this|these|diese[rsnm]?|est[aeo]s?|ce|cet|cette|ces|deze|dit) (\w+ )?$")
# The encoder carries these over to the other languages.
_WHOLE = ("product", "item", "thing", "experience", "purchase", "company", "brand", "place", "overall", "it")
_VERDICTS = (
    "I would recommend it",
    "never again",
    "I love it",
    "very disappointed",
    "five stars",
    "it was fine",
)
_EVALUATIVE = (
    *(
        "good",
        "great",
        "excellent",
        "amazing",
        "nice",
        "perfect",
        "best",
        "fine",
        "okay",
        "love",
        "enjoy",
        "happy",
    ),
    *(
        "bad",
        "terrible",
        "awful",
        "poor",
        "worst",
        "disappointed",
        "unacceptable",
        "ridiculous",
        "hate",
        "annoying",
    ),
    *("recommend", "avoid", "thanks", "impressed", "pleased", "problem", "unfortunately", "really", "better"),
)


@dataclass
class _Subject:
    """A term, or a word of the clauses that name nothing, such as "waited"."""

    rows: list[int] = field(default_factory=list)
    spellings: Counter[str] = field(default_factory=Counter)

    @property
    def name(self) -> str:
        return self.spellings.most_common(1)[0][0]

    def add(self, row: int, spelling: str) -> None:
        self.rows.append(row)
        self.spellings[spelling] += 1


def discover(mentions: pd.DataFrame, reviews: pd.DataFrame, wording: Wording) -> Codebook:
    """`mentions` has `row`, `term`, `clause` and `polarity`. `reviews`, indexed by row, has `product` and `date`."""
    mentions = mentions.assign(term=mentions["term"].fillna(""))
    # In an order of their own, so that the file's plays no part.
    order = pd.util.hash_pandas_object(mentions[["term", "clause"]], index=False).to_numpy()
    mentions = mentions.iloc[np.argsort(order, kind="stable")[:_MOST_MENTIONS]].reset_index(drop=True)
    least = max(2, min(len(mentions) // 400, 4), len(mentions) // 4000)
    terms = _term_subjects(mentions, wording, least)
    whole = _about_the_whole(terms, mentions, set(reviews["product"].tolist()), wording)
    unnamed = [*np.flatnonzero(mentions["term"] == ""), *(row for key in whole for row in terms[key].rows)]
    subjects = {key: subject for key, subject in terms.items() if key not in whole}
    for key, subject in _clause_subjects(mentions, unnamed, wording, least, whole).items():
        subjects.setdefault(key, subject)
    listed = sorted(subjects.values(), key=lambda subject: -len(subject.rows))[:_MOST_SUBJECTS]
    overall = Theme(OVERALL, tuple(terms[key].name for key in terms if key in whole), _VERDICTS, overall=True)
    if not listed:
        return (overall,)
    vectors, counts = _vectors(listed, mentions, wording), np.array([len(s.rows) for s in listed], float)
    labels = cluster(vectors, np.sqrt(counts), likeness=_LIKENESS)
    groups = _chosen_groups(labels, counts, _new_complaints(listed, mentions, reviews), vectors)
    return (
        *(_theme([listed[i] for i in group], vectors[group], mentions, wording) for group in groups),
        overall,
    )


def _term_subjects(mentions: pd.DataFrame, wording: Wording, least: int) -> dict[Stems, _Subject]:
    """Each mention counts for its whole term if that is common, and else for the term's head word."""
    spelt = {term: words(term) for term in mentions["term"].unique()}
    stems = {term: tuple(map(wording.stem, found)) for term, found in spelt.items()}
    uses, subjects = Counter(stems[term] for term in mentions["term"]), defaultdict(_Subject)
    for row, term in enumerate(mentions["term"]):
        if key := stems[term]:
            key = (
                key if uses[key] >= 2 * least else next(part for part in wording.parts(key) if len(part) == 1)
            )
            at = stems[term].index(key[0])
            subjects[key].add(row, " ".join(spelt[term][at : at + len(key)]))
    common = sorted(subjects.items(), key=lambda item: -len(item[1].rows))[: 2 * _MOST_SUBJECTS]
    return {key: subject for key, subject in common if len(subject.rows) >= least and len(subject.name) > 1}


def _about_the_whole(
    terms: dict[Stems, _Subject], mentions: pd.DataFrame, products: set[str], wording: Wording
) -> set[Stems]:
    """Terms for the product itself: "this guitar", a product's or a brand's name, or a word like "item"."""
    names, whole = set(map(wording.stems, products)), set()
    likeness = (wording.embed([subject.name for subject in terms.values()]) @ wording.embed(_WHOLE).T).max(
        1, initial=0
    )
    written, clauses = mentions["term"].tolist(), mentions["clause"].tolist()
    for (key, subject), generic in zip(terms.items(), likeness, strict=True):
        uses = [(clauses[row].partition(written[row])[0], written[row]) for row in subject.rows[:200]]
        pointed = sum(bool(_THIS.search(before)) for before, _ in uses)
        inside = [term.split()[-1] for before, term in uses if before]
        is_name = wording.lang != "de" and sum(map(str.istitle, inside)) > max(2, _CAPITALISED * len(inside))
        if generic > 0.8 or key in names or is_name or pointed > max(1, _POINTED_AT * len(uses)):
            whole.add(key)
    return whole | {
        key
        for key in terms
        if len(key) > 1
        and key[-1:] in whole
        and wording.stem(terms[key].name.split()[-1]) in map(wording.stem, _WHOLE[:3])
    }


def _clause_subjects(
    mentions: pd.DataFrame, rows: list[int], wording: Wording, least: int, whole: set[Stems]
) -> dict[Stems, _Subject]:
    """Words that say what went wrong or right where no term does: they go with one polarity, but judge nothing."""
    stop_words = import_module(f"spacy.lang.{wording.lang}.stop_words").STOP_WORDS
    clauses, negative = mentions["clause"].tolist(), (mentions["polarity"] == "negative").to_numpy()
    subjects: dict[Stems, _Subject] = defaultdict(_Subject)
    for row in rows:
        for word in dict.fromkeys(words(clauses[row])):
            if word not in stop_words and word.isalpha() and len(word) > 2:
                subjects[(wording.stem(word),)].add(row, word)
    common = {key: s for key, s in subjects.items() if len(s.rows) >= 2 * least and key not in whole}
    kept = {}
    names = wording.embed([subject.name for subject in common.values()])
    judging = (names @ wording.embed(_EVALUATIVE).T).max(1, initial=0)
    for (key, subject), judges, name in zip(common.items(), judging, names, strict=True):
        share = negative[subject.rows].mean()
        if judges < 0.55 and max(share, 1 - share) >= 0.8:
            # A word is a subject if its clauses are about it, as those with "rude" are and with "told" are not.
            about = (
                unit(wording.embed([clauses[row] for row in subject.rows[:_CLAUSES_OF_A_SUBJECT]]).mean(0))
                @ name
            )
            if about >= 0.55:
                kept[key] = subject
    return kept


def _vectors(subjects: list[_Subject], mentions: pd.DataFrame, wording: Wording) -> Vectors:
    """(subjects, 2d): what each is called, and what is said around it, both less their mean."""
    clauses = mentions["clause"].tolist()
    samples = [[clauses[row] for row in subject.rows[:_CLAUSES_OF_A_SUBJECT]] for subject in subjects]
    said = np.split(
        wording.embed([clause for sample in samples for clause in sample]),
        np.cumsum(list(map(len, samples)))[:-1],
    )
    names, contexts = (
        wording.embed([subject.name for subject in subjects]),
        unit(np.array([part.mean(0) for part in said])),
    )
    tone = wording.embed(_EVALUATIVE[:12]).mean(0) - wording.embed(_EVALUATIVE[12:22]).mean(0)
    contexts -= np.outer(contexts @ unit(tone), unit(tone))
    shrunk = len(subjects) / (len(subjects) + 5)  # The mean of a few subjects says little.
    return np.hstack(
        [unit(names - shrunk * names.mean(0)), _CONTEXT_WEIGHT * unit(contexts - shrunk * contexts.mean(0))]
    )


def _new_complaints(subjects: list[_Subject], mentions: pd.DataFrame, reviews: pd.DataFrame) -> list[int]:
    """Up to three subjects that hardly drew complaints before some date. In a large theme they would be lost."""
    dated, rows = (
        reviews[reviews["date"].notna()],
        mentions["row"].where(mentions["polarity"] == "negative").to_numpy(),
    )
    p_values = [rise_p_value(dated, dated.index.isin(rows[subject.rows])) for subject in subjects]
    return [
        number
        for number in np.argsort(p_values, kind="stable")[:3]
        if p_values[number] * len(subjects) < 1e-4
    ]


def _chosen_groups(
    labels: np.ndarray, counts: np.ndarray, apart: list[int], vectors: Vectors
) -> list[list[int]]:
    """The subjects of each theme, commonest first. Those of small clusters join a theme that is near enough."""
    labels = labels.copy()
    for number in apart:
        kin = np.flatnonzero(labels == labels[number])
        if counts[number] < 0.5 * counts[kin].sum():
            close = kin[(unit(vectors[kin]) @ unit(vectors[number]) > 0.6) & (counts[kin] <= counts[number])]
            labels[close] = labels.max() + 1
    sizes = np.bincount(labels, counts)
    ranked = list(dict.fromkeys([*labels[apart], *np.argsort(-sizes, kind="stable")]))[:MOST_THEMES]
    chosen = [
        label
        for place, label in enumerate(ranked)
        if sizes[label] and (place < FEWEST_THEMES or sizes[label] >= 0.004 * counts.sum())
    ]
    return [
        np.flatnonzero(labels == label).tolist() for label in sorted(chosen, key=lambda label: -sizes[label])
    ]


def _theme(subjects: list[_Subject], vectors: Vectors, mentions: pd.DataFrame, wording: Wording) -> Theme:
    """Named after its commonest subject, and after a second that is common too and says something else."""
    first = subjects[0]
    seconds = (
        subject.name
        for subject, likeness in zip(subjects, unit(vectors) @ unit(vectors[0]), strict=True)
        if likeness < 0.7
        and len(subject.rows) >= 0.25 * len(first.rows)
        and set(wording.stems(subject.name)).isdisjoint(wording.stems(first.name))
    )
    name = " & ".join([first.name, *list(seconds)[:1]])
    name = name[0].upper() + name[1:] + " (theme)" * (name.title() in (OVERALL, OTHER))
    clauses = mentions["clause"].iloc[[row for subject in subjects[:3] for row in subject.rows[:1]]]
    return Theme(
        name,
        tuple(subject.name for subject in subjects),
        tuple(clause for clause in clauses if len(clause) <= 120),
    )
