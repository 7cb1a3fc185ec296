"""The protocol of JointGL's code (Liang et al., 2021), under which HGUKE's published figures are reached.

A document is its text, without a title that is given apart, cut to the encoder's first window. A word's
vector is the mean of its pieces, a repeated prediction counts as a hit again, and F1 is a mean by document.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeGuard

import numpy as np

from hsent_core.encoder import Encoder, Window, pool_spans
from hsent_core.errors import DataError
from keyext.documents import Document, batches
from keyext.evaluation.matching import CUTS, porter
from keyext.methods.method import Method, Windows
from keyext.text.candidates import Analysis, Candidate, noun_phrases
from keyext.text.cleaning import PIECE, CleanText, clean
from keyext.text.languages import get_language
from keyext.text.words import KIND_OF_TAG, Range, Tagger, Words

_PIECES = 510
# Those of NLTK's stop words that a tagger may take for a noun or an adjective.
_STOP_WORDS = {"above", "few", "further", "more", "most", "only", "other", "own", "same", "such", "very"}
_STOP_WORDS |= {"a", "d", "i", "m", "o", "s", "t", "y", "am", "can", "don", "it", "ma", "re", "will", "won"}


class PaperTagger(Tagger):
    """spaCy's tags, with the stop words and the adjectives of the protocol in place of our own."""

    kind_of_tag = KIND_OF_TAG | {"JJR": "x", "JJS": "x"}

    def __init__(self) -> None:
        super().__init__(get_language("en"))
        self._stop_words = _STOP_WORDS


def prepare(
    documents: Sequence[Document], encoder: Encoder, *, vectors: bool = True
) -> Iterator[tuple[Analysis, list[Window]]]:
    """Each document's start with its candidates, and one window with a vector for each word.

    A record's own `tokens` and Penn `tags`, each a list of sentences, take the place of our tagger's.
    """
    tagger = PaperTagger()
    for batch in batches(documents):
        analyses = [_analysis(_first_window(_words(d, tagger), encoder), tagger) for d in batch]
        if not vectors:
            yield from ((analysis, []) for analysis in analyses)
            continue
        encoded = encoder.windows_many(analysis.words.text for analysis in analyses)
        for analysis, pieces in zip(analyses, map(list, encoded), strict=True):
            offsets = analysis.words.offsets
            yield analysis, [Window(offsets, pool_spans(pieces, offsets.tolist(), "mean"), pieces[0].first)]


def ranking(method: Method, analysis: Analysis, windows: Windows) -> list[str]:
    """All the candidates, best first. A method that scores occurrences lists a phrase once for each."""
    if method.by_occurrence:
        apart = (Candidate(c.key, [place]) for c in analysis.candidates for place in c.ranges)
        analysis = replace(analysis, candidates=sorted(apart, key=lambda c: c.ranges))
    order = np.argsort(-method.score(analysis, windows), kind="stable") if analysis.candidates else ()
    return [analysis.spelling(analysis.candidates[index]) for index in order]


def f1_scores(documents: Sequence[Document], predictions: Sequence[Sequence[str]]) -> dict[str, float]:
    """Precision, recall and F1 at each cut, as means over documents. Repeats can lift recall above 1."""
    hits, sizes = [], []
    for document, phrases in zip(documents, predictions, strict=True):
        gold = {stems(phrase, stemmed=document.stemmed) for phrase in document.keyphrases}
        hits.append([stems(phrase) in gold for phrase in phrases[: max(CUTS)]])
        sizes.append(len(gold))
    scores = {}
    for cut in CUTS:
        right, given = np.array([(sum(found[:cut]), len(found[:cut])) for found in hits]).T
        scores[f"precision@{cut}"] = float(np.mean(right / np.maximum(given, 1)))
        scores[f"recall@{cut}"] = float(np.mean(right / np.maximum(sizes, 1)))
        scores[f"f1@{cut}"] = float(np.mean(2 * right / np.maximum(given + sizes, 1)))
    return scores


def stems(phrase: str, *, stemmed: bool = False) -> str:
    """NLTK's default Porter stems of the words between spaces, so that hyphens count."""
    words = phrase.lower().split()
    return " ".join(words if stemmed else map(porter("NLTK_EXTENSIONS"), words))


def _words(document: Document, tagger: Tagger) -> Words:
    sentences, tags = ((document.columns or {}).get(name) for name in ("tokens", "tags"))
    if not _is_nested(sentences) or not _is_nested(tags):
        return tagger.tag([clean(Document(document.text[:PIECE]), tagger.language.is_word)])[0]
    if list(map(len, sentences)) != list(map(len, tags)):
        raise DataError(f'{document.id or "A record"} needs one of "tags" for each of its "tokens".')
    tokens = [str(token) for sentence in sentences for token in sentence]
    kinds = "".join(map(_kind, tokens, (tag for sentence in tags for tag in sentence)))
    bounds = np.cumsum([0, *(len(token) + 1 for token in tokens)])
    offsets = np.array(list(pairwise(bounds))).reshape(-1, 2) - [0, 1]
    text = " ".join(tokens)
    return Words(
        text, text, offsets, kinds, list(map(tagger.word_key, tokens)), max(len(sentences[0]), 1), []
    )


def _is_nested(cell: Any) -> TypeGuard[Sequence[Sequence[str]]]:
    lists = list | np.ndarray
    return isinstance(cell, lists) and len(cell) > 0 and all(isinstance(part, lists) for part in cell)


def _kind(token: str, tag: str) -> str:
    return "x" if token.lower() in _STOP_WORDS else PaperTagger.kind_of_tag.get(tag, "x")


def _first_window(words: Words, encoder: Encoder) -> Words:
    pieces = encoder.tokenizer.encode(words.text[:PIECE], add_special_tokens=False).offsets
    limit = pieces[_PIECES][0] if len(pieces) > _PIECES else PIECE
    count = int(words.offsets[:, 1].searchsorted(limit, side="right"))
    end = words.offsets[count - 1, 1] if count else 0
    kept = words.offsets[:count], words.kinds[:count], words.keys[:count]
    return Words(words.text[:end], words.cased[:end], *kept, min(words.highlight, count), [])


def _analysis(words: Words, tagger: Tagger) -> Analysis:
    grouped: dict[str, list[Range]] = {}
    for place in noun_phrases(words, tagger.language):
        grouped.setdefault(words.key(*place), []).append(place)
    candidates = [Candidate(key, ranges) for key, ranges in grouped.items()]
    return Analysis(tagger.language, CleanText(words.text), words, candidates)
