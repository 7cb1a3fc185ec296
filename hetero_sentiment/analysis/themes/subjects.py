"""What mentions are about: their terms, and the telling words of clauses that have none, such as "waited"."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from importlib import import_module

import pandas as pd

from hetero_sentiment.analysis.themes.wording import Stems, Wording, words
from hsent_core.encoder import unit

SAMPLED_CLAUSES = 8
# Words are compared with these by meaning, which carries them over to the other languages.
PRAISE = (
    "good",
    "great",
    "excellent",
    "amazing",
    "nice",
    "perfect",
    "best",
    "fine",
    "love",
    "enjoy",
    "happy",
)
BLAME = ("bad", "terrible", "awful", "poor", "worst", "disappointed", "unacceptable", "hate", "annoying")
_JUDGING = (
    *PRAISE,
    *BLAME,
    "recommend",
    "avoid",
    "thanks",
    "pleased",
    "problem",
    "really",
    "better",
    "overall",
)
_UNNAMED = (
    "waited",
    "delayed",
    "rude",
    "broken",
    "overpriced",
    "dirty",
    "noisy",
    "cancelled",
    "refund",
    "flimsy",
)
_WHOLE = ("product", "item", "thing", "experience", "purchase", "company", "brand", "place", "overall", "it")

_MOST_TERMS, _TEXTS_COUNTED = 1000, 10_000
_THIS = re.compile(r"(?i)\b(this|these|diese[rsnm]?|est[aeo]s?|ce|cet|cette|ces|deze|dit) (\w+ )?$")


@dataclass
class Subject:
    rows: list[int] = field(default_factory=list)
    """Its places in the table of mentions."""
    spellings: Counter[str] = field(default_factory=Counter)

    @property
    def name(self) -> str:
        return self.spellings.most_common(1)[0][0]

    def add(self, row: int, spelling: str) -> None:
        self.rows.append(row)
        self.spellings[spelling] += 1


class SubjectFinder:
    """`mentions` has `term` ("" for none), `clause` and `polarity`, and `reviews` has `text` and
    `product`."""

    def __init__(self, mentions: pd.DataFrame, reviews: pd.DataFrame, wording: Wording) -> None:
        self._terms, self._clauses = mentions["term"].tolist(), mentions["clause"].tolist()
        self._negative = (mentions["polarity"] == "negative").to_numpy(bool)
        self._wording, self._products = wording, set(reviews["product"].tolist())
        self._least = max(2, min(len(mentions) // 400, 4), len(mentions) // 10_000)
        self._stop_words = import_module(f"spacy.lang.{wording.lang}.stop_words").STOP_WORDS
        step = len(reviews) // _TEXTS_COUNTED + 1
        texts = [wording.stems(text) for text in sorted(reviews["text"].tolist())[::step]]
        self._reviews_with = Counter(stem for text in texts for stem in set(text))
        self._texts, self._step = len(texts), step
        self._uses = Counter(stem for text in texts for stem in text)

    def find(self) -> tuple[list[Subject], list[Subject]]:
        """The subjects that could be in a theme, commonest first; and the terms for the product as
        a whole."""
        terms = self._term_subjects()
        whole = {key: terms.pop(key) for key in self._about_the_whole(terms)}
        unnamed = [row for row, term in enumerate(self._terms) if not term]
        unnamed += [row for subject in whole.values() for row in subject.rows]
        for key, subject in self._clause_subjects(sorted(unnamed)).items():
            if key in terms:
                terms[key].rows += subject.rows
            elif key not in whole:
                terms[key] = subject
        return sorted(terms.values(), key=lambda subject: -len(subject.rows)), list(whole.values())

    def _term_subjects(self) -> dict[Stems, Subject]:
        """Each mention counts for its whole term if that is common, and else for the term's head word."""
        spelt = {term: words(term) for term in set(self._terms)}
        stems = {term: tuple(map(self._wording.stem, found)) for term, found in spelt.items()}
        uses = Counter(stems[term] for term in self._terms)
        subjects: dict[Stems, Subject] = defaultdict(Subject)
        for row, term in enumerate(self._terms):
            if key := stems[term]:
                if uses[key] < 2 * self._least:
                    key = next(part for part in self._wording.parts(key) if len(part) == 1)
                at = stems[term].index(key[0])
                subjects[key].add(row, " ".join(spelt[term][at : at + len(key)]))
        common = sorted(subjects.items(), key=lambda item: -len(item[1].rows))[:_MOST_TERMS]
        return {
            key: subject
            for key, subject in common
            if len(subject.rows) >= self._least
            and len(subject.name) > 1
            and subject.name not in self._stop_words
        }

    def _about_the_whole(self, terms: dict[Stems, Subject]) -> list[Stems]:
        """Terms for the product itself: "item", "this guitar", a name, or "flight" in reviews of flights."""
        embed, found = self._wording.embed, []
        names = set(map(self._wording.stems, self._products))
        names |= {("".join(stem[0] for stem in name),) for name in names}  # Initials.
        generic = (embed([subject.name for subject in terms.values()]) @ embed(_WHOLE).T).max(1, initial=0)
        for (key, subject), likeness in zip(terms.items(), generic, strict=True):
            uses = [self._clauses[row].partition(self._terms[row])[:2] for row in subject.rows[:200]]
            pointed_at = sum(bool(_THIS.search(before)) for before, _ in uses) > max(1, 0.2 * len(uses))
            inside = [term.split()[-1].istitle() for before, term in uses if before and term]
            is_name = self._wording.lang != "de" and sum(inside) > max(2, 0.7 * len(inside))
            everywhere = len(key) == 1 and self._reviews_with[key[0]] > max(30, 0.6 * self._texts)
            is_setting = everywhere and self._share_of_uses(key, subject) < 0.35
            if likeness > 0.8 or key in names or pointed_at or is_name or is_setting:
                found.append(key)
        return found

    def _clause_subjects(self, rows: list[int]) -> dict[Stems, Subject]:
        """Words that say what was wrong or right where no term does."""
        embed, subjects = self._wording.embed, defaultdict[Stems, Subject](Subject)
        for row in rows:
            for word in dict.fromkeys(words(self._clauses[row])):
                if word not in self._stop_words and word.isalpha() and len(word) > 2:
                    subjects[(self._wording.stem(word),)].add(row, word)
        common = {key: subject for key, subject in subjects.items() if len(subject.rows) >= self._least}
        names, kept = embed([subject.name for subject in common.values()]), {}
        judging, usual = ((names @ embed(seeds).T).max(1, initial=0) for seeds in (_JUDGING, _UNNAMED))
        for (key, subject), name, judges, is_usual in zip(common.items(), names, judging, usual, strict=True):
            blame = self._negative[subject.rows].mean()
            if is_usual > max(0.62, judges):
                kept[key] = subject
            elif judges < 0.52 and abs(blame - 0.5) >= 0.3 and self._share_of_uses(key, subject) >= 0.2:
                # Its clauses must be about it, as those with "sturdy" are and those with "told" are not.
                about = unit(embed([self._clauses[row] for row in subject.rows[:SAMPLED_CLAUSES]]).mean(0))
                if about @ name >= 0.55 and len(subject.rows) >= 2 * self._least:
                    kept[key] = subject
        return kept

    def _share_of_uses(self, key: Stems, subject: Subject) -> float:
        """How often the word, where it is written, is in one of the subject's mentions."""
        return len(subject.rows) / max(self._step * self._uses[key[0]], 1)
