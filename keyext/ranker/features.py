"""The input features of a fitted ranker. Stored rankers name these features, so none may change."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from hsent_core.batching import ranges
from hsent_core.encoder import Vectors
from keyext.methods.frequencies import idf
from keyext.methods.method import Scores
from keyext.text.candidates import Analysis, Candidate, acronyms
from keyext.text.words import composed

SHORTLIST = 1000
WINDOW = 256  # Tokens.
_NEIGHBOURS = {
    **{"noun": "NP", "adjective": "J", "participle": "GD", "determiner": "TS", "preposition": "I"},
    **{"link": "O", "verb": "V", "conjunction": "&", "comma": ",", "stop": ".", "break": "/", "number": "C"},
}
_MEMBERS = {"noun": "N", "proper": "P", "adjective": "J", "gerund": "G", "participle": "D"}

Indices = NDArray[np.int64]
Columns = Iterator[tuple[str, NDArray]]


@dataclass(frozen=True)
class PhraseFeatures:
    """The features of the n candidates whose indices are `shortlist`. Each column is (n,)."""

    shortlist: list[int]
    columns: dict[str, NDArray]
    vectors: Vectors
    """Each phrase's mean token vector, of length 1: (n, d), or (n, 0) without an encoder.

    In format 3 its first and its last token's follow: (n, 3 d).
    """
    document: Vectors = field(default_factory=lambda: np.zeros(0, np.float32))
    """In format 3, the mean of all the tokens that were read."""

    def matrix(self, names: list[str]) -> Vectors:
        return np.array([self.columns[name] for name in names], dtype=np.float32).T


def describe_text(analysis: Analysis, tokenizer: Tokenizer) -> PhraseFeatures:
    """The features that need no vectors. `excerpt` adds the others."""
    shortlist, phrases, columns = without_encoder(analysis)
    columns.update([*word_pieces(phrases, tokenizer), *_prominence(phrases)])
    return PhraseFeatures(shortlist, columns, np.zeros((len(shortlist), 0), dtype=np.float32))


def weight(candidate: Candidate) -> int:
    """How much a phrase's repeats say for it. A longer phrase seldom repeats by chance."""
    return (len(candidate.ranges) - 1) * min(candidate.key.count(" ") + 1, 3) ** 2


def without_encoder(analysis: Analysis) -> tuple[list[int], "Phrases", dict[str, NDArray]]:
    shortlist = _shortlist(analysis.candidates)
    phrases = Phrases(analysis, [analysis.candidates[index] for index in shortlist])
    columns = dict([*_grammar(phrases), *_spelling(phrases), *_position(phrases), *_repetition(phrases)])
    if analysis.language.code == "en":
        columns.update(_rarity(phrases))
    return shortlist, phrases, columns


def _shortlist(candidates: list[Candidate]) -> list[int]:
    """The indices of at most `SHORTLIST` candidates: the most repeated, then the earliest."""
    weights = list(map(weight, candidates))
    return sorted(np.argsort(-np.array(weights), kind="stable")[:SHORTLIST].tolist())


class Phrases:
    """Candidates as flat arrays of their occurrences, and of the words of their first occurrences."""

    def __init__(self, analysis: Analysis, candidates: list[Candidate]) -> None:
        self.analysis, self.words, self.candidates = analysis, analysis.words, candidates
        self.size = len(self.words.kinds)
        self.counts = np.array([len(c.ranges) for c in candidates])
        self.starts, self.ends = np.array([r for c in candidates for r in c.ranges]).T
        self.first = self.counts.cumsum() - self.counts
        self.lengths = (self.ends - self.starts)[self.first]
        self.members = ranges(self.starts[self.first], self.lengths)
        self.first_member = self.lengths.cumsum() - self.lengths
        self.member_keys = [self.words.keys[index] for index in self.members.tolist()]
        self.key_counts = Counter(self.words.keys)
        # The break appended here is both the word before the first and the word after the last.
        self.kinds = np.frombuffer(f"{self.words.kinds}/".encode(), dtype=np.uint8)

    def total(self, by_occurrence: NDArray) -> Scores:
        return np.add.reduceat(by_occurrence, self.first, dtype=np.float64)

    def share(self, by_occurrence: NDArray) -> Scores:
        return self.total(by_occurrence) / self.counts

    def mean(self, by_member: NDArray) -> Scores:
        return np.add.reduceat(by_member, self.first_member, dtype=np.float64) / self.lengths

    def summary(self, name: str, by_member: NDArray) -> Columns:
        yield f"{name}_mean", self.mean(by_member)
        yield f"{name}_min", np.minimum.reduceat(by_member, self.first_member)
        yield f"{name}_max", np.maximum.reduceat(by_member, self.first_member)
        yield f"{name}_first", by_member[self.first_member]
        yield f"{name}_last", by_member[self.first_member + self.lengths - 1]

    def is_a(self, kinds: str) -> NDArray[np.bool_]:
        return _membership(kinds)[self.kinds]


@cache
def _membership(kinds: str) -> NDArray[np.bool_]:
    return np.isin(np.arange(128), list(kinds.encode()))


def log_rank(values: NDArray) -> Scores:
    """log(1 + how many values are greater)."""
    return np.log1p(len(values) - np.sort(values).searchsorted(values, side="right"))


def _grammar(p: Phrases) -> Columns:
    for name, kinds in _NEIGHBOURS.items():
        is_kind = p.is_a(kinds)
        yield f"after_{name}", p.share(is_kind[p.starts - 1])
        yield f"before_{name}", p.share(is_kind[p.ends])
    for name, kinds in _MEMBERS.items():
        is_kind = p.is_a(kinds)
        yield f"starts_{name}", p.share(is_kind[p.starts])
        yield f"ends_{name}", p.share(is_kind[p.ends - 1])
        yield f"has_{name}", p.mean(is_kind[p.members])
    for name, kinds in {"link": "O&I", "possessive": "S", "adverb": "R", "number": "C"}.items():
        yield f"has_{name}", p.mean(p.is_a(kinds)[p.members]) > 0
    whole = (
        ~p.is_a("JNP")[p.starts - 1]
        & ~p.is_a("JNP" if p.analysis.language.adjectives_follow else "NP")[p.ends]
    )
    yield "whole_share", p.share(whole)
    yield "whole_count", np.log1p(p.total(whole))
    yield "whole_ever", p.total(whole) > 0
    yield "document_length", np.full(len(p.counts), np.log(np.clip(p.size, 30, 15_000)))
    yield "document_names", np.full(len(p.counts), min(p.words.kinds.count("P") / p.size, 0.25))


def _spelling(p: Phrases) -> Columns:
    spellings = [
        composed(p.words.cased[slice(*p.words.characters(*c.ranges[len(c.ranges) // 2]))])
        for c in p.candidates
    ]
    for length in (1, 2, 3, 4):
        yield f"over_{length}_words", p.lengths > length
    yield "hyphens", np.minimum([text.count("-") for text in spellings], 3)
    yield "capitals", np.array([sum(map(str.isupper, text)) / len(text) for text in spellings])
    yield "capitalised", np.array([text.istitle() for text in spellings])
    yield "inner_capital", np.array([not (text.istitle() or text[1:].islower()) for text in spellings])
    yield "digits", np.array([any(map(str.isdigit, text)) for text in spellings])
    yield (
        "plural",
        np.array([t[-1] == "s" != c.key[-1] for t, c in zip(spellings, p.candidates, strict=True)]),
    )
    yield from p.summary("letters", np.log([min(len(key), 20) or 1 for key in p.member_keys]))
    marks = np.array([key in ('"', "“", "”", "''", "'", "«", "»") for key in p.words.keys] + [False])
    yield "quoted", p.total(marks[p.starts - 1] & marks[p.ends]) > 0


def _position(p: Phrases) -> Columns:
    first, last = p.starts[p.first], p.starts[p.first + p.counts - 1]
    yield "first_word", np.log1p(np.minimum(first, 15_000))
    yield "first_share", first / p.size
    yield "last_share", last / p.size
    yield "spread", (last - first) / p.size
    yield "earliness", np.log1p(p.total(10 / (10 + p.starts)))
    for words in (60, 250, 1000):
        yield f"in_first_{words}", np.log1p(p.total(p.starts < words))
    yield "in_last_eighth", np.log1p(np.minimum(p.total(p.starts > p.size * 7 / 8), 30))
    tenths = np.bitwise_or.reduceat(1 << (10 * p.starts // p.size), p.first)
    yield "tenths", np.array([mask.bit_count() for mask in tenths.tolist()])
    yield "in_highlight", first < p.words.highlight
    highlight = set(p.words.keys[: p.words.highlight])
    yield from p.summary("highlight_words", np.array([key in highlight for key in p.member_keys]))


def _repetition(p: Phrases) -> Columns:
    # A book's counts are scaled to those of a long paper, the longest text that rankers have seen.
    scale = min(1, 15_000 / p.size)
    counts = {c.key: len(c.ranges) for c in p.analysis.candidates}
    yield "count", np.log1p((p.counts - 1) * scale)
    yield "repeated", p.counts > 1
    yield "count_rank", log_rank(p.counts)
    yield "count_rank_by_length", log_rank(p.counts * np.minimum(p.lengths, 3) ** 2)
    word_counts = np.array([p.key_counts[key] for key in p.member_keys])
    yield from p.summary("word_count", np.log1p((word_counts - 1) * scale))
    yield from p.summary("cohesion", np.minimum(np.repeat(p.counts, p.lengths) / word_counts, 1))

    extended: Counter[str] = Counter()
    for key, count in counts.items():
        for part in (key.partition(" ")[2], key.rpartition(" ")[0]):
            extended[part] = max(extended[part], count)
    keys = [c.key for c in p.candidates]
    yield "longer_share", np.minimum(np.array([extended[key] for key in keys]) / p.counts, 1)
    for name, parts in {
        "head": (key.partition(" ")[2] for key in keys),
        "modifiers": (key.rpartition(" ")[0] for key in keys),
    }.items():
        yield f"{name}_elsewhere", np.log(np.clip([counts.get(part, 1) for part in parts] / p.counts, 1, 100))

    pairs = {p.words.key(*long): p.words.key(*short) for long, short in acronyms(p.words)}
    short_forms = set(pairs.values())
    yield "is_expansion", np.array([key in pairs for key in keys])
    yield "is_acronym", np.array([key in short_forms for key in keys])
    yield "acronym_count", np.log1p([counts.get(pairs.get(key, ""), 0) * scale for key in keys])


def _prominence(p: Phrases) -> Columns:
    """How a phrase's repeats compare with those of the others, wherever in the text they stand."""
    whole = p.total(~p.is_a("JNP")[p.starts - 1] & ~p.is_a("JNP")[p.ends])
    for name, counts in {"count": p.counts, "whole": whole}.items():
        yield f"{name}_of_most", counts / max(counts.max(), 2)
        longer = counts * (p.lengths > 1)
        yield f"{name}_of_most_longer", longer / max(longer.max(), 2)
    yield "whole_rank", log_rank(whole)
    reach = p.starts[p.first + p.counts - 1] - p.starts[p.first]
    yield "density", np.log1p(100 * (p.counts - 1) / (reach + 200))


def _rarity(p: Phrases) -> Columns:
    rarity = idf(key.rpartition(" ")[2] for key in p.member_keys)
    yield from p.summary("idf", rarity)
    phrase_rarity = idf(c.key for c in p.candidates)
    yield "phrase_idf", phrase_rarity
    yield "tfidf_rank", log_rank(p.counts * phrase_rarity)
    yield "word_tfidf_rank", log_rank(p.mean(rarity * [p.key_counts[k] for k in p.member_keys]) * p.lengths)
    nominal = p.is_a("JNPGD")
    for name, places in {"previous": p.starts[p.first] - 1, "next": p.ends[p.first]}.items():
        keys = [p.words.keys[place % p.size] for place in places.tolist()]
        yield f"{name}_idf", idf(keys) * nominal[places]
        yield f"{name}_count", np.log(np.minimum([p.key_counts[key] for key in keys], 300)) * nominal[places]


def word_pieces(p: Phrases, tokenizer: Tokenizer) -> Columns:
    """Rarity in general text: a tokenizer's vocabulary is in order of frequency."""
    size = tokenizer.get_vocab_size()
    spellings = (composed(p.words.text[start:end]) for start, end in p.words.offsets[p.members].tolist())
    ids = [tokenizer.token_to_id(w.lower()) or tokenizer.token_to_id(f"▁{w}") or size for w in spellings]
    yield from p.summary("vocabulary", np.log(np.array(ids) / size))
