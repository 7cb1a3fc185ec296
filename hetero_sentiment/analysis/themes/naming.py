"""Naming themes and issues in the customers' own words, and choosing the clauses that stand for them."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from hetero_sentiment.analysis.redaction import MASK
from hetero_sentiment.analysis.tagging import Tagging
from hetero_sentiment.analysis.themes.assignment import name_problems
from hetero_sentiment.analysis.themes.codebook import OTHER, OVERALL
from hetero_sentiment.analysis.themes.wording import Stems, stems, words
from hsent_core.encoder import Vectors, unit

_USUAL_NAMES = Path(__file__).with_name("subjects.txt")
_HANDLE = re.compile(r"@(\w+)")
_TERMS, _CLAUSES_READ, _REVIEWS_READ = 12, 1500, 2000
_OF_THE_WHOLE = 0.2  # A term names the product if so many of its uses are verdicts, or verdicts are on it.
# The tagger also marks verbs and adjectives, as in "it works well". The word before tells them from nouns.
_BEFORE = dict.fromkeys(["the", "a", "an", "my", "our", "your", "their", "its", "no"], 1)
_BEFORE |= dict.fromkeys(
    ["it", "they", "i", "we", "to", "not", "is", "very", "so", "too", "well", "more"], -1
)
# The least cosine of a name and its theme, by the share of the theme's clauses that have the name.
_LEAST_FIT = {0.5: 0.4, 0.1: 0.55, 0.0: 0.75}
_USUAL_FIT = 0.66  # This is enough for a usual name of a subject, even if no clause has it.


class ThemeNamer:
    """A name is one of a theme's terms, or a usual name of a subject, that is near the theme's centre when it
    is read alone. Its use in the theme's clauses counts for it, and an unused one must be much nearer.
    """

    def __init__(self, mentions: pd.DataFrame, tagging: Tagging, products: pd.Series) -> None:
        self._mentions, self._tagging = mentions, tagging
        self._language = str(mentions["language"].mode().get(0, "en"))
        self._is_usual = (mentions["language"] == self._language).to_numpy(bool)
        terms = mentions[self._is_usual].dropna(subset="term")
        heads = terms["term"].astype(object).map(lambda term: self._stems(term)[-1:])
        share = terms["overall"].groupby(heads).agg(["mean", "sum"])
        verdicts = np.maximum(share["mean"], share["sum"] / max(1, share["sum"].sum()))
        self._barred = set(share.index[(verdicts >= _OF_THE_WHOLE) & (share["sum"] > 1)])
        self._products = terms["term"][heads.isin(self._barred)].value_counts().index[:1].tolist()
        self._barred |= {self._stems(name) for name in (*map(str, products.unique()), OVERALL, OTHER)}
        said = mentions.drop_duplicates(["row", "sentence"]).groupby("row")["sentence"].agg(" ".join)
        in_reviews = Counter(stem for text in said[:_REVIEWS_READ] for stem in set(self._stems(text)))
        # What most reviews speak of, and seldom judge, is their setting: "flight", in reviews of flights.
        judged = (
            terms["row"][terms["row"].isin(said.index[:_REVIEWS_READ])].groupby(heads).nunique().to_dict()
        )
        self._barred |= {
            (stem,)
            for stem, count in in_reviews.items()
            if count >= max(30, 0.5 * len(said[:_REVIEWS_READ])) and judged.get((stem,), 0) < 0.6 * count
        }
        self._capital, self._small, self._nominal = Counter[str](), Counter[str](), Counter[str]()
        for sentence in mentions["sentence"].drop_duplicates().tolist():
            if 2 * sum(map(str.islower, own := words(sentence))) > len(own):
                self._capital.update(word.lower() for word in own[1:] if word.istitle())
                self._small.update(filter(str.islower, own := words(_HANDLE.sub("", sentence))))
                for before, word in pairwise(own):
                    self._nominal[word] += _BEFORE.get(before.lower(), 0)
            self._capital.update(_HANDLE.findall(sentence.lower()))

    def names(self, groups: list[np.ndarray], vectors: Vectors) -> list[str | None]:
        """None for a group that no name fits."""
        said = [self._mentions.iloc[rows[self._is_usual[rows]][:_CLAUSES_READ]] for rows in groups]
        terms = [self._terms(own["term"].dropna().tolist()) + self._shared_words(own) for own in said]
        usual = [
            name for name in _USUAL_NAMES.read_text().splitlines() if self._stems(name) not in self._barred
        ]
        own = sorted({term for some in terms for term in some})
        read = [
            self._tagging.meanings(*asked) for asked in ((usual, "en"), (own, self._language)) if asked[0]
        ]
        names, subjects = [*usual, *own], np.concatenate([one.subjects for one in read])
        is_problem = np.r_[
            name_problems(usual, self._tagging, "en"), name_problems(own, self._tagging, self._language)
        ]
        product = (
            self._tagging.meanings(self._products, self._language).subjects
            if self._products
            else subjects[:0]
        )
        found: list[str | None] = []
        for rows, clauses, its_terms in zip(groups, said, terms, strict=True):
            centre = vectors[rows].mean(0)
            centre = centre - self._share_on_the_product(clauses) * (product @ centre) @ product
            fit = subjects @ unit(centre)
            bags = [set(self._stems(clause)) for clause in clauses["clause"].tolist()]
            praise = (self._mentions["polarity"].iloc[rows] == "positive").mean()
            scores = {}
            for number in np.flatnonzero(fit >= min(_LEAST_FIT.values())):
                if (is_usual := number < len(usual)) or names[number] in its_terms:
                    used = sum(map(set(self._stems(names[number])).issubset, bags)) / max(len(bags), 1)
                    least = next(least for share, least in _LEAST_FIT.items() if used >= share)
                    if fit[number] >= min(least, _USUAL_FIT if is_usual else 1):
                        one_sided = praise * is_problem[number]
                        scores[names[number]] = fit[number] + 0.2 * used**0.5 + 0.04 * is_usual - one_sided
            best = max(scores, key=scores.__getitem__, default=None)
            found.append(best and best[0].upper() + best[1:])
        return found

    def _share_on_the_product(self, mentions: pd.DataFrame) -> float:
        heads = [self._stems(term)[-1:] for term in mentions["term"].dropna()]
        return sum(head in self._barred for head in heads) / max(len(mentions), 1)

    def _shared_words(self, mentions: pd.DataFrame) -> list[str]:
        """Where the terms only name the product, the fault is among the other words: "the tap leaks"."""
        if self._share_on_the_product(mentions) < 0.5:
            return []
        counts = Counter(word for clause in mentions["clause"] for word in set(words(clause.lower())))
        common = (word for word in sorted(counts) if 4 * counts[word] > len(mentions) and len(word) > 3)
        return [word for word in common if self._stems(word) not in self._barred]

    def _terms(self, terms: list[str]) -> list[str]:
        """The commonest last words and pairs, each in its commonest spelling."""
        ends = (" ".join(own[-size:]) for own in map(words, terms) for size in (1, 2) if len(own) >= size)
        spelt = Counter(end if end.isupper() and len(end) < 4 else end.lower() for end in ends)
        uses, spelling = Counter[Stems](), dict[Stems, str]()
        for term, count in spelt.most_common():
            uses[self._stems(term)] += count
            spelling.setdefault(self._stems(term), term)
        common = (key for key, count in uses.most_common() if count > (len(terms) > 3))
        return [spelling[key] for key in common if self._can_name(key, spelling[key])][:_TERMS]

    def _can_name(self, key: Stems, spelling: str) -> bool:
        """The product, a brand or a person cannot. In German, every noun has a capital."""
        is_name = any(self._capital[word] > 2 * self._small[word] for word in spelling.lower().split())
        is_verb = self._nominal[spelling] < 0 and self._language == "en"
        is_barred = key in self._barred or key[-1:] in self._barred or len(spelling) < 2
        return not (is_barred or is_verb or (is_name and self._language != "de"))

    def _stems(self, text: str) -> Stems:
        return stems(text, self._language)


def is_quotable(clauses: pd.Series) -> pd.Series:
    """Fit to stand in a codebook."""
    return (clauses.str.len() <= 160) & ~clauses.str.contains(MASK * 2, regex=False)


def trimmed(clause: str) -> str:
    """A clause as an issue's name."""
    name = (
        " ".join(re.sub(r"^(?:\W*@\w+)+|https?://\S+", "", clause).split()).strip(' .,;:!-–—*"“”') or clause
    )
    name = name.lower() if name.isupper() else name
    return name[0].upper() + name[1:]
