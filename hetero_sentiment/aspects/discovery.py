"""From training reviews to a vocabulary of aspects. No rating has a part in it."""

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

from hetero_sentiment.aspects.terms import Term, find_terms, is_filler
from hetero_sentiment.aspects.vocabulary import Vocabulary, tokens
from hsent_core.encoder import Encoder, Vectors
from hsent_core.progress import Progress
from keyext.text.candidates import Analysis, CandidateFinder

_TOKENS_TO_TAG = 250_000  # An aspect of one review in 500 turns up some ten times in this many.
_CHARACTERS_OF_A_REVIEW = 5000
_ENGLISH = {"the", "and", "is", "it", "this", "with", "of", "but", "for", "not", "very"}
_TERSE = 12  # An English review of fewer tokens may lack all of those.

_SAME_WORD, _SYNONYM, _RELATED = 0.82, 0.69, 0.4  # Degrees of likeness.
_MAX_SHARED, _MIN_EXPECTED = 0.5, 6

log = logging.getLogger(__name__)


def discover(train: pd.DataFrame, encoder: Encoder, progress: Progress) -> Vocabulary:
    """`train` is in an arbitrary order, so its first rows are a fair sample."""
    sample = _sample(train)

    def analyses() -> Iterator[Analysis]:
        for done, analysis in enumerate(CandidateFinder("en", "pattern").analyse(sample["text"].tolist()), 1):
            progress("Finding aspects", done, len(sample))
            yield analysis

    terms = find_terms(analyses(), sample["user"].tolist())
    if not terms:
        log.warning("Found no aspects. They need English reviews, in which several users describe a thing.")
        return Vocabulary({})
    vectors = encoder.embed([term.name for term in terms.values()])
    vocabulary = merge(terms, vectors, pd.factorize(sample["product"])[0])
    log.info("Found %d aspects, such as %s", len(vocabulary), ", ".join(list(vocabulary.variants)[:5]))
    return vocabulary


def merge(terms: dict[str, Term], vectors: Vectors, products: NDArray[np.intp]) -> Vocabulary:
    """Commonest first, each term joins the aspect that it is a variant of, or gives its name to a new one."""
    likeness = _likeness(vectors)
    synonyms = _synonyms(list(terms.values()), likeness, products)
    names = [term.name for term in terms.values()]
    aspect_of: dict[str, str] = {}
    variants: dict[str, list[str]] = {}
    for number, (key, term) in enumerate(terms.items()):
        aspects = list(aspect_of.values())
        # Synonyms of synonyms drift apart, so only another spelling may join by way of a variant.
        alike = (
            aspects[other]
            for other in np.argsort(-likeness[number, :number])
            if likeness[number, other] >= _SAME_WORD or (synonyms[number, other] and names[other] in variants)
        )
        aspect_of[key] = aspect_of.get(_main_word(key, term)) or next(alike, term.name)
        variants.setdefault(aspect_of[key], []).extend(word for word, _ in term.spellings.most_common())
    return Vocabulary(variants)


def _main_word(key: str, term: Term) -> str:
    """Of "tan head" it is the last, and of "battery life" the first."""
    return key.split()[0 if is_filler(term.name.split()[-1]) else -1]


def _likeness(vectors: Vectors) -> Vectors:
    """0 for a usual pair of terms and 1 for equals, so that any encoder's cosines will do."""
    cosines = normalize(vectors) @ normalize(vectors).T
    usual = np.median(cosines[np.triu_indices(len(cosines), 1)]) if len(cosines) > 1 else 0
    return (cosines - usual) / max(1 - usual, 1e-6)


def _synonyms(terms: list[Term], likeness: Vectors, products: NDArray[np.intp]) -> NDArray[np.bool_]:
    """An encoder finds lemon as like citrus as flavor is like taste. But a writer picks one of two
    synonyms, so these share fewer of a product's reviews than chance would have it, and siblings more.
    """
    used = np.zeros((len(products), len(terms)), np.float32)
    for number, term in enumerate(terms):
        used[list(term.reviews), number] = 1
    by_product = pd.DataFrame(used).groupby(products)
    shared, expected = used.T @ used, by_product.sum().to_numpy().T @ by_product.mean().to_numpy()
    avoided = (likeness >= _RELATED) & (shared <= _MAX_SHARED * expected)
    return np.where(expected >= _MIN_EXPECTED, avoided, likeness >= _SYNONYM)


def _sample(train: pd.DataFrame) -> pd.DataFrame:
    """Reviews in other languages are passed over, since the tagger would take all their words for nouns."""
    rows, total = [], 0
    for user, product, text in zip(train["user"], train["product"], train["text"], strict=True):
        words = tokens(text[:_CHARACTERS_OF_A_REVIEW])
        if len(words) < _TERSE or not _ENGLISH.isdisjoint(words):
            rows.append((user, product, text[:_CHARACTERS_OF_A_REVIEW]))
            total += len(words) + 1
        if total >= _TOKENS_TO_TAG:
            break
    return pd.DataFrame(rows, columns=["user", "product", "text"])
