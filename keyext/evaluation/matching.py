"""Matching predicted phrases to gold ones by their stems, and precision, recall and F1."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

from keyext.documents import Document

CUTS = (5, 10, 15)


def match_key(phrase: str, *, stemmed: bool = False) -> str:
    """A phrase's Porter stems, without case or punctuation."""
    words = re.findall(r"\w+", unicodedata.normalize("NFC", phrase).lower())
    return " ".join(words if stemmed else map(porter("MARTIN_EXTENSIONS"), words))


def gold_keys(document: Document) -> set[str]:
    return {match_key(phrase, stemmed=document.stemmed) for phrase in document.keyphrases}


def f1_scores(documents: Sequence[Document], predictions: Iterable[Iterable[str]]) -> dict[str, float]:
    """Micro-averaged precision, recall and F1 at each cut.

    Repeats are removed before the cut, and gold phrases absent from the text still count.
    """
    pairs = [
        (list(dict.fromkeys(map(match_key, phrases))), gold_keys(document))
        for document, phrases in zip(documents, predictions, strict=True)
    ]
    relevant = sum(len(gold) for _, gold in pairs)
    scores = {}
    for cut in CUTS:
        hits = sum(len(gold.intersection(found[:cut])) for found, gold in pairs)
        given = sum(len(found[:cut]) for found, _ in pairs)
        scores[f"precision@{cut}"] = hits / max(given, 1)
        scores[f"recall@{cut}"] = hits / max(relevant, 1)
        scores[f"f1@{cut}"] = 2 * hits / max(given + relevant, 1)
    return scores


@cache
def porter(variant: str) -> Callable[[str], str]:
    """One of NLTK's Porter stemmers. SemEval's stemmed labels need `MARTIN_EXTENSIONS`, Porter's own."""
    from nltk.stem.porter import PorterStemmer

    return lru_cache(2**17)(PorterStemmer(variant).stem)
