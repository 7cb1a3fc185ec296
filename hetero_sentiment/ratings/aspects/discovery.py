"""From the terms that the tagger found in the training reviews to a vocabulary of aspects.

A term's last two words are kept if enough users judge it, unless they name the product itself. Plurals,
compounds and synonyms join the commonest term, which names the aspect. Two terms are synonyms if the encoder
finds them alike and reviews seldom use both.
"""

import logging

import numpy as np
import pandas as pd
import Stemmer
from numpy.typing import NDArray
from scipy import sparse

from hetero_sentiment.ratings.aspects.vocabulary import Vocabulary, tokens
from hsent_core.encoder import Encoder, Vectors, unit

_MAX_TERMS = 400
_MIN_USERS, _MIN_SHARE_OF_REVIEWS = 3, 0.002
_MAX_POINTED_AT = 0.12  # Of a term's mentions. What is often "this phone" is the product, not an aspect.
_SAME_WORD, _SYNONYM, _RELATED = 0.82, 0.69, 0.4  # Degrees of likeness.
_MAX_SHARED, _MIN_EXPECTED = 0.5, 6

log = logging.getLogger(__name__)


def discover(mentions: pd.DataFrame, reviews: pd.DataFrame, encoder: Encoder) -> Vocabulary:
    """`mentions` has `row` (a row of `reviews`, from 0), `term` and `clause`. No rating is read."""
    uses = _uses(mentions, reviews)
    if uses.empty:
        log.warning("Found no aspects. They need reviews in which several users judge the same thing.")
        return Vocabulary({})
    keys = uses.groupby("key")["review"].nunique().sort_values(ascending=False, kind="stable").index
    keys = keys[:_MAX_TERMS]
    uses = uses[uses["key"].isin(keys)]
    counts = uses.groupby("key")["spelling"].value_counts()
    spellings = {key: counts[key].index.tolist() for key in keys}
    pairs = uses.drop_duplicates(["review", "key"])
    used = sparse.csr_array(
        (np.ones(len(pairs)), (pairs["review"], keys.get_indexer(pairs["key"]))), (len(reviews), len(keys))
    )
    vectors = encoder.embed([found[0] for found in spellings.values()])
    for word, key in _inflections(mentions).items():
        if key in spellings and word not in spellings[key]:
            spellings[key].append(word)
    vocabulary = merge(spellings, vectors, used, pd.factorize(reviews["product"])[0])
    log.info("Found %d aspects, such as %s", len(vocabulary), ", ".join(list(vocabulary.variants)[:5]))
    return vocabulary


def merge(
    spellings: dict[str, list[str]], vectors: Vectors, used: sparse.csr_array, products: NDArray[np.intp]
) -> Vocabulary:
    """Commonest first, each term joins the aspect that it is a variant of, or gives its name to a new one.

    `spellings` are by the term's stems. `used` is (reviews, terms): 1 where a review has the term.
    """
    likeness = _likeness(vectors)
    synonyms = _synonyms(used, likeness, products)
    names = [found[0] for found in spellings.values()]
    aspect_of: dict[str, str] = {}
    variants: dict[str, list[str]] = {}
    for number, (key, found) in enumerate(spellings.items()):
        aspects = list(aspect_of.values())
        # "tan head" is a head, and "battery life" is of the battery.
        of_a_word = (aspect_of[word] for word in reversed(key.split()) if word in aspect_of)
        # Synonyms of synonyms drift apart, so only another spelling may join by way of a variant.
        alike = (
            aspects[other]
            for other in np.argsort(-likeness[number, :number])
            if likeness[number, other] >= _SAME_WORD or (synonyms[number, other] and names[other] in variants)
        )
        aspect_of[key] = next(of_a_word, None) or next(alike, names[number])
        variants.setdefault(aspect_of[key], []).extend(found)
    return Vocabulary(variants)


def _uses(mentions: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    """Each mention of a term that several users name: its `review`, its last two words, and their stems."""
    stem = Stemmer.Stemmer("english").stemWords
    rows = []
    for review, term, clause in mentions[["row", "term", "clause"]].dropna().itertuples(index=False):
        words = tokens(term)[-2:]
        if words and all(word.isalpha() for word in words):
            pointed_at = any(f"{word} {term.lower()}" in clause.lower() for word in ("this", "these"))
            rows.append((review, " ".join(words), " ".join(stem(words)), pointed_at))
    uses = pd.DataFrame(rows, columns=["review", "spelling", "key", "pointed_at"])
    users = reviews["user"].to_numpy(object)[uses["review"].to_numpy(np.intp)]
    terms = uses.assign(user=np.where(users == "", uses["review"], users)).groupby("key")
    return uses[
        (terms["user"].transform("nunique") >= _MIN_USERS)
        & (terms["review"].transform("nunique") >= _MIN_SHARE_OF_REVIEWS * len(reviews))
        & (terms["pointed_at"].transform("mean") <= _MAX_POINTED_AT)
    ]


def _inflections(mentions: pd.DataFrame) -> dict[str, str]:
    """The stem of each word in opinions without a term, so that "we waited an hour" is about the wait."""
    words = sorted(
        {word for clause in mentions["clause"][mentions["term"].isna()] for word in tokens(clause)}
    )
    return dict(zip(words, Stemmer.Stemmer("english").stemWords(words), strict=True))


def _likeness(vectors: Vectors) -> np.ndarray:
    """0 for a usual pair of terms and 1 for equals, so that any encoder's cosines will do."""
    cosines = unit(vectors) @ unit(vectors).T
    usual = np.median(cosines[np.triu_indices(len(cosines), 1)]) if len(cosines) > 1 else 0
    return (cosines - usual) / max(1 - usual, 1e-6)


def _synonyms(used: sparse.csr_array, likeness: Vectors, products: NDArray[np.intp]) -> NDArray[np.bool_]:
    """An encoder finds lemon as like citrus as flavor is like taste. But a writer picks one of two
    synonyms, so these share fewer of a product's reviews than chance would have it, and siblings more.
    """
    of_product = sparse.csr_array((np.ones(len(products)), (products, np.arange(len(products)))))
    counts = of_product @ used
    expected = (counts.T @ (sparse.diags_array(1 / np.bincount(products).clip(1)) @ counts)).toarray()
    avoided = (likeness >= _RELATED) & ((used.T @ used).toarray() <= _MAX_SHARED * expected)
    return np.where(expected >= _MIN_EXPECTED, avoided, likeness >= _SYNONYM)
