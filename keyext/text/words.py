"""Tagged words. Each has a one-letter kind, so that a grammar is a regular expression.

N noun        J adjective    G gerund         O link ("of")   T determiner   V verb     & conjunction
P proper      C number       D participle     S possessive    I preposition  R adverb   x anything else
. end of a sentence          , other punctuation, or removed debris          / end of a paragraph
"""

import re
import threading
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
import Stemmer
from numpy.typing import NDArray

from keyext.text.casing import recase
from keyext.text.cleaning import CleanText, pieces
from keyext.text.languages import Language
from keyext.text.pipelines import load_pipeline
from keyext.text.stems import singular, word_key

if TYPE_CHECKING:
    import spacy
    from spacy.tokens import Doc

Range = tuple[int, int]
"""The index of a first word, and of the word after the last."""

_LONGEST_HIGHLIGHT = 100
_MOST_REMEMBERED = 500_000
# Taggers share their pipelines, and leaving a memory zone frees strings that any thread added meanwhile.
_PIPELINES_IN_USE = threading.Lock()
_TAGS = {
    "N": "NN NNS NOUN",
    "P": "NNP NNPS PROPN",
    "J": "JJ JJR JJS AFX ADJ",
    "C": "CD NUM",
    "G": "VBG",
    "D": "VBN",
    "S": "POS",
    "T": "DT PDT PRP$ DET",
    "I": "IN TO ADP",
    "V": "VB VBD VBP VBZ MD VERB AUX",
    "R": "RB RBR RBS ADV",
    "&": "CC CCONJ",
}
KIND_OF_TAG = {tag: kind for kind, tags in _TAGS.items() for tag in tags.split()}
# spaCy lists these as stop words, but "call center", "side effect" and "third party" need them.
_CONTENT_WORDS = {"back", "bottom", "call", "empty", "front", "full", "name", "part", "side", "third", "top"}
_ABBREVIATIONS = {"al", "al.", "cf.", "e.g", "e.g.", "et", "etc", "etc.", "i.e", "i.e.", "ibid", "vs", "vs."}
_ABBREVIATIONS |= {"mr", "mr.", "mrs", "mrs.", "ms.", "dr.", "m.", "mme"}
_SUBJECT_STARTS = {"the", "this", "my", "our"}
_WORD = re.compile(r"[^\W_](?:[\w'’&+#./\u00ad\u2010\u2011-]*[\w+#.])?")
_ACCENTED = re.compile(".[\u0300-\u036f]+")
_ADDRESS = re.compile(r"\.(?:com|org|net|edu|gov|io|html?|php|pdf|co\.\w\w)\b|\.\w+/")


@dataclass(frozen=True)
class Words:
    """The words of a clean text, as parallel sequences."""

    text: str
    cased: str
    """`text` as it was tagged, without the capitals of headlines."""
    offsets: NDArray[np.int64]
    """Each word's start and end in `text`: (n, 2)."""
    kinds: str
    keys: list[str]
    """Each word without its case and inflection. A hyphen becomes a space."""
    highlight: int
    """How many of the first words are the title, or else the first sentence."""
    chunks: list[Range]
    """spaCy's noun chunks, if the text was parsed."""

    def key(self, start: int, end: int) -> str:
        return " ".join(self.keys[start:end])

    def characters(self, start: int, end: int) -> tuple[int, int]:
        return self.offsets.item(start, 0), self.offsets.item(end - 1, 1)

    def spelling(self, start: int, end: int) -> str:
        return self.text[slice(*self.characters(start, end))]

    def find(self, phrases: "PhraseSet") -> Iterator[Range]:
        """Every occurrence of the phrases, whatever its tags."""
        for start in [index for index, key in enumerate(self.keys) if key in phrases.prefixes]:
            key, end = self.keys[start], start + 1
            while key in phrases.prefixes:
                if key in phrases.keys:
                    yield start, end
                if end == len(self.keys):
                    break
                key, end = f"{key} {self.keys[end]}", end + 1


class PhraseSet:
    """The keys of phrases to look for in one pass, however many they are."""

    def __init__(self, keys: Collection[str]) -> None:
        self.keys = frozenset(filter(None, keys))
        parts = [key.split(" ") for key in self.keys]
        self.prefixes = {" ".join(words[: n + 1]) for words in parts for n in range(len(words))}


class Tagger:
    """Splits clean texts into words with spaCy, and gives each word its kind and key."""

    kind_of_tag = KIND_OF_TAG

    def __init__(self, language: Language, *, parse: bool = False) -> None:
        self.language = language
        self._parse = parse
        self._nlp = load_pipeline(language.pipeline, parser=parse)
        self._stop_words = (self._nlp.Defaults.stop_words - _CONTENT_WORDS) | _ABBREVIATIONS
        stem = singular if language.code == "en" else Stemmer.Stemmer(language.code).stemWord
        self.word_key = partial(word_key, stem=stem)
        self._describe = lru_cache(2**17)(self._kind_and_key)

    def key(self, phrase: str) -> str:
        """What `Words.key` gives for this phrase, in any case or inflection."""
        tidy = composed(" ".join(phrase.split()))
        with self._pipeline() as nlp:
            return " ".join(self.word_key(token.text) for token in nlp.tokenizer(tidy))

    def tag(self, texts: Sequence[CleanText]) -> list[Words]:
        # German capitalises every noun, so its titles are as they should be.
        cased = [recase(text, headlines=self.language.code != "de") for text in texts]
        parts = (
            (composed(piece), (index, start + _source_offsets(piece)))
            for index, text in enumerate(cased)
            for start, piece in pieces(text)
        )
        with self._pipeline() as nlp:
            tagged = nlp.pipe(parts, as_tuples=True, batch_size=8)
            return [
                self._words(texts[index], cased[index], ((places, doc) for doc, (_, places) in group))
                for index, group in groupby(tagged, lambda result: result[1][0])
            ]

    @contextmanager
    def _pipeline(self) -> Iterator["spacy.Language"]:
        """The pipeline, for one thread. Its store of strings only grows, but for a slower memory zone."""
        with _PIPELINES_IN_USE:
            is_full = len(self._nlp.vocab.strings) > _MOST_REMEMBERED
            with self._nlp.memory_zone() if is_full else nullcontext():
                yield self._nlp

    def _words(self, source: CleanText, cased: str, docs: Iterable[tuple[NDArray, "Doc"]]) -> Words:
        offsets, chunks = [], []
        described: list[tuple[str, str]] = []
        for places, doc in docs:
            if self._parse:
                chunks += [(len(described) + c.start, len(described) + c.end) for c in doc.noun_chunks]
            tag = "TAG" if self.language.code == "en" else "POS"
            table = doc.to_array(["IDX", "LENGTH", "ORTH", tag]).reshape(-1, 4)
            offsets.append(places[table[:, :2].astype(np.int64).cumsum(axis=1)])
            if len(doc) == 1 and not places[0]:  # Without context the tagger guesses. A lone word is a term.
                table[0, 3] = self._nlp.vocab.strings["NOUN"]
            described += map(self._describe, *table[:, 2:].T.tolist())
        kinds, keys = "".join(kind for kind, _ in described), [key for _, key in described]
        characters = np.concatenate(offsets)
        if self.language.code == "en":
            kinds = _with_final_verbs(kinds, keys, cased, characters)
        stop = re.search("/" if source.has_title else "[./]", kinds)
        highlight = min(stop.start() + 1 if stop else len(kinds), _LONGEST_HIGHLIGHT)
        return Words(source.text, cased, characters, kinds, keys, highlight, chunks)

    def _kind_and_key(self, word_id: int, tag_id: int) -> tuple[str, str]:
        word, tag = self._nlp.vocab.strings[word_id], self._nlp.vocab.strings[tag_id]
        return self._kind(word, self.kind_of_tag.get(tag, "x")), self.word_key(word)

    def _kind(self, word: str, kind: str) -> str:
        if not any(map(str.isalnum, word)):
            return "/" if "\n" in word else "." if word in ".!?" else "S" if kind == "S" else ","
        if word.lower() in self.language.links.split():
            return "O"
        if not any(map(str.isalpha, word)):
            return "C" if word.isdigit() else "x"
        if kind == "S":
            return kind
        unmarked = "".join(c for c in word if not unicodedata.category(c).startswith("M"))
        if not _WORD.fullmatch(unmarked) or _ADDRESS.search(word):
            return "x"
        is_acronym = len(word) > 1 and word.isupper()
        if word.lower() in self._stop_words and not (is_acronym and kind in "NP"):
            return "x" if kind in "NPJCGD" else kind
        if "-" in word and kind not in "NPG" and self.language.code == "en":
            return "J"  # The tagger never saw whole hyphenated words, and most of them modify a noun.
        return "P" if kind in "xC" and is_acronym else kind


def _with_final_verbs(kinds: str, keys: list[str], text: str, offsets: NDArray[np.int64]) -> str:
    """A sentence such as "The gas boiler leaks." has a verb, though the tagger takes it for a plural."""

    def retag(sentence: re.Match[str]) -> str:
        first, last = sentence.start(), sentence.end() - 1
        ends_in_s = re.search("[^sui]s$", text[slice(*offsets[last])])
        return sentence[0][:-1] + "V" if ends_in_s and keys[first] in _SUBJECT_STARTS else sentence[0]

    return re.sub(r"(?<![^./])TJ*[NP]+N(?=\.)", retag, kinds)


def composed(text: str) -> str:
    """The text with each combining accent joined to its letter (NFC), which is what the tagger expects."""
    if text.isascii():
        return text
    # A few rare marks grow when composed, which would push offsets past the text's end.
    return _ACCENTED.sub(lambda m: min(unicodedata.normalize("NFC", m[0]), m[0], key=len), text)


def _source_offsets(text: str) -> NDArray[np.int64]:
    """The offset in `text` of each character of `composed(text)`, followed by `len(text)`."""
    kept = np.ones(len(text) + 1, dtype=bool)
    for match in () if text.isascii() else _ACCENTED.finditer(text):
        kept[match.start() + len(composed(match[0])) : match.end()] = False
    return np.flatnonzero(kept)
