"""The aspects of a format-1 model. A mention is worth the words around it, by a lexicon stored in the model.

Nothing fits such a lexicon any more. This is what listing a stored model's aspects, and updating it, need;
the rules and word lists here are part of that format, and must not change.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse, stats

from hetero_sentiment.ratings.aspects.opinions import ASPECTS, KEYS, MAX_QUOTATION, MENTIONS, Opinions
from hetero_sentiment.ratings.aspects.vocabulary import Naming, Vocabulary, token_spans, tokens
from hetero_sentiment.ratings.storage.format1_passages import passages

LEXICON = "lexicon.parquet"

_FITS = [f"fit{number}" for number in range(12)]  # The lexicon's refits. Their spread is its uncertainty.
_REACH = 7  # Tokens on each side of a mention.
_SHORT = 20  # In a review much longer than this many tokens, each word counts for less.
_NEGATIONS = {"not", "no", "never", "without", "hardly", "barely", "cannot", "nothing", "dont", "doesnt"}
_NEGATED, _NEGATION_REACH = -0.5, 3  # "not great" is bad, but less so than "great" is good.
_IDIOMS = {  # Nouns that are not meant after these words.
    "tea": "my cup of",
    "box": "out of the",
    "cake": "a piece of",
    "trick": "does the",
    "charm": "like a",
    "whistles": "bells and",
}


class VocabularyWithoutIdioms(Vocabulary):
    def find(self, words: Sequence[str]) -> Iterator[Naming]:
        for found in super().find(words):
            idiom = _IDIOMS.get(words[found.start])
            if not idiom or not " ".join(words[max(0, found.start - 3) : found.start]).endswith(idiom):
                yield found


@dataclass(frozen=True)
class LexiconOpinions(Opinions):
    lexicon: pd.DataFrame
    """Each word's worth in rating points, by each of the refits."""

    schema = pa.schema(KEYS + [(name, pa.float16()) for name in _FITS])

    @classmethod
    def load(cls, folder: Path) -> "LexiconOpinions":
        return cls(
            VocabularyWithoutIdioms(json.loads((folder / ASPECTS).read_bytes())),
            (folder / MENTIONS).read_bytes(),
            pd.read_parquet(folder / LEXICON).set_index("word"),
        )

    def save(self, folder: Path) -> None:
        self.write(folder, self.vocabulary.variants)
        self.lexicon.rename_axis("word").reset_index().to_parquet(folder / LEXICON)

    def without(self, side: str, name: str) -> "LexiconOpinions":
        """Also less the words that only the removed quotations had."""
        left = super().without(side, name)
        before, after = (
            {word for text in found.stored(columns=["quotation"])["quotation"] for word in tokens(text)}
            for found in (self, left)
        )
        return replace(left, lexicon=self.lexicon[~self.lexicon.index.isin(before - after)])

    def valued(self, mentions: pd.DataFrame) -> pd.DataFrame:
        mentions = mentions.astype(dict.fromkeys(_FITS, np.float32))
        return mentions.assign(worth=mentions[_FITS].mean(axis=1), confidence=1.0)

    def margins(self, mentions: pd.DataFrame, counts: pd.Series, variances: pd.Series) -> pd.Series:
        by_fit = mentions.groupby("aspect")[_FITS].sum().div(counts, axis=0)
        return stats.t.ppf(0.975, len(_FITS) - 1) * np.sqrt(variances + by_fit.var(axis=1))

    def read(self, reviews: pd.DataFrame) -> pd.DataFrame:
        """A mention is worth the words of its passage, less those that name other aspects."""
        names = list(self.vocabulary.variants)
        number_of = {word: number for number, word in enumerate(self.lexicon.index)}
        found, starts, columns, values = [], [0], [], []
        for review, text in enumerate(reviews["text"]):
            words, spans = tokens(text), token_spans(text)
            mentions, emphasis = list(self.vocabulary.find(words)), _emphases(words)
            named = {at: mention.aspect for mention in mentions for at in range(mention.start, mention.end)}
            for mention, passage in passages(words, mentions):
                for at in _near(mention, passage, _REACH):
                    if words[at] in number_of and named.get(at, mention.aspect) == mention.aspect:
                        columns.append(number_of[words[at]])
                        values.append(emphasis[at])
                starts.append(len(columns))
                found.append((review, names[mention.aspect], _quotation(text, spans, mention, passage)))
        counts = sparse.csr_array((values, columns, starts), (len(found), len(number_of)), np.float32)
        table = pd.DataFrame(found, columns=["review", "aspect", "quotation"])
        table[_FITS] = counts @ self.lexicon.to_numpy()
        strongest_first = table.iloc[np.argsort(-table[_FITS].mean(axis=1).abs(), kind="stable")]
        groups = strongest_first.groupby(["review", "aspect"])
        table = groups[_FITS].mean().astype(np.float16).assign(quotation=groups["quotation"].first())
        return table.reset_index()


def _emphases(words: Sequence[str]) -> list[float]:
    """What each token's worth is multiplied by in this review."""
    plain, negated, found = (_SHORT / (_SHORT + len(words))) ** 0.5, 0, []
    for word in words:
        if not word[0].isalnum() or word in ("but", "only"):
            negated = 0
        found.append(plain * _NEGATED if negated > 0 else plain)
        negated = _NEGATION_REACH if word in _NEGATIONS or word.endswith("'t") else negated - 1
    return found


def _quotation(text: str, spans: list[tuple[int, int]], mention: Naming, passage: range) -> str:
    """The passage word for word, less its far ends if it is long."""
    for reach in range(2 * _REACH, -1, -2):
        near = _near(mention, passage, reach)
        start, end = spans[near[0]][0], spans[near[-1]][1]
        if end - start <= MAX_QUOTATION:
            break
    return text[start:end][:MAX_QUOTATION]


def _near(mention: Naming, passage: range, reach: int) -> range:
    return range(max(passage.start, mention.start - reach), min(passage.stop, mention.end + reach))
