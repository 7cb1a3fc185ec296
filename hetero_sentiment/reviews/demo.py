"""The synthetic `demo` set: reviews of imaginary laptops, with planted causes for their ratings.

A rating comes from the user's leniency, the product's quality and the opinions in the text. The
text shows only the last, so a model that knows the user and the product can do better.
"""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import pandas as pd


class _Aspect(NamedTuple):
    names: tuple[str, ...]
    lean: float
    """How the aspect fares over all products, from -1 (blamed) to 1 (praised)."""
    praise: tuple[str, ...]
    blame: tuple[str, ...]


_ASPECTS = (
    _Aspect(("battery", "battery life"), 0.6, ("long-lasting", "dependable"), ("weak", "unreliable")),
    _Aspect(("screen", "display"), -0.5, ("bright", "sharp"), ("dim", "blurry")),
    _Aspect(("keyboard", "backlit keyboard"), 0.5, ("comfortable", "responsive"), ("mushy", "cramped")),
    _Aspect(("speaker", "speaker system"), -0.6, ("rich", "clear"), ("tinny", "muffled")),
    _Aspect(("camera", "webcam"), 0.0, ("crisp", "sharp"), ("grainy", "blurry")),
    _Aspect(("customer service", "customer support"), -0.4, ("helpful", "friendly"), ("rude", "useless")),
    _Aspect(("build quality", "build"), 0.4, ("sturdy", "solid"), ("flimsy", "shoddy")),
    _Aspect(("trackpad", "touchpad"), 0.0, ("smooth", "precise"), ("jumpy", "sluggish")),
)
_PRAISE = ("great", "excellent", "wonderful", "superb")
_BLAME = ("awful", "terrible", "disappointing", "poor")
_ONE = (
    "The {0} is {1}.",
    "I found the {0} {1}.",
    "Honestly, the {0} is {1}.",
    "{1} {0}.",
    "The {0} has been {1} from the start.",
    "I have to say that the {0} is really {1}.",
    "So far the {0} seems {1}.",
)
_ALIKE = (
    "The {0} is {1} and the {2} is {3}.",
    "{1} {0}, {3} {2}.",
    "The {0} is {1}, and the {2} is {3} too.",
)
_MIXED = ("The {0} is {1}, but the {2} is {3}.", "{1} {0}, {3} {2}.", "While the {0} is {1}, the {2} is {3}.")
_OPENINGS = (
    "I bought this for work.",
    "It arrived on Tuesday.",
    "I have had it since spring.",
    "This replaced my old one.",
    "I use it every day.",
    "I mostly use it while travelling.",
    "My sister has the same one.",
    "I ordered it online.",
)
_VERDICTS = (
    ("I sent it back.", "Avoid it.", "I regret buying it."),
    ("I expected better.", "I would not buy it again.", "Not for me."),
    ("It is okay overall.", "It will do for now.", "I can live with it."),
    ("I am happy with it.", "I would buy it again.", "Pretty good overall."),
    ("I love it.", "Highly recommended.", "I could not be happier."),
)
_CUTS = (-1.4, -0.65, 0.05, 0.85)


def planted_opinions(n: int = 4000, seed: int = 0) -> pd.DataFrame:
    """The truth behind `demo_reviews(n, seed)`: a row for each `product` and `aspect`.

    `names` are the words that reviews use for the aspect. `opinion` is the expected sign of a
    mention, from -1 (always blamed) to 1 (always praised).
    """
    rows = [
        (_product_id(product), aspect.names[0], aspect.names, opinion)
        for product, opinions in enumerate(_opinions(n, seed).tolist())
        for aspect, opinion in zip(_ASPECTS, opinions, strict=True)
    ]
    return pd.DataFrame(rows, columns=["product", "aspect", "names", "opinion"])


def demo_reviews(n: int = 4000, seed: int = 0) -> pd.DataFrame:
    """`n` synthetic reviews as a user's file would hold them: `user`, `product`, `rating`, `date`, `text`."""
    rng, words = np.random.default_rng([seed, 1]), Random(seed)
    opinions = _opinions(n, seed)
    leniency, quality = rng.normal(0, 0.6, max(n // 14, 3)), rng.normal(0, 0.4, len(opinions))
    users, products = (_long_tailed(rng, len(traits), n) for traits in (leniency, quality))
    topics = rng.random((n, len(_ASPECTS))).argsort(axis=1)[:, :4]
    praised = rng.uniform(-1, 1, topics.shape) < opinions[products[:, None], topics]
    counts = rng.choice([1, 2, 3, 4], n, p=[0.2, 0.35, 0.3, 0.15])
    said = 0.55 * np.where(praised, 1, -1).sum(axis=1, where=np.arange(4) < counts[:, None])
    ratings = np.digitize(said + leniency[users] + quality[products] + rng.normal(0, 0.25, n), _CUTS) + 1
    moods = np.digitize(said + quality[products] + rng.normal(0, 0.3, n), _CUTS)
    texts = [
        _review(words, list(zip(topic, praise, strict=True))[:count], mood)
        for topic, praise, count, mood in zip(topics.tolist(), praised.tolist(), counts, moods, strict=True)
    ]
    dates = np.datetime64("2021-01-01") + np.sort(rng.integers(0, 3 * 365, n))
    return pd.DataFrame(
        {
            "user": [f"demo-user-{user:03}" for user in users.tolist()],
            "product": list(map(_product_id, products.tolist())),
            "rating": ratings,
            "date": dates.astype(str),
            "text": texts,
        }
    )


def _product_id(number: int) -> str:
    return f"demo-laptop-{number:02}"


def _opinions(n: int, seed: int) -> np.ndarray:
    """(products, aspects)"""
    spread = np.random.default_rng([seed, 0]).normal(0, 0.6, (max(n // 80, 3), len(_ASPECTS)))
    return np.clip(spread + [aspect.lean for aspect in _ASPECTS], -0.9, 0.9)


def _long_tailed(rng: np.random.Generator, count: int, size: int) -> np.ndarray:
    weights = (np.arange(count) + 5.0) ** -0.8
    return rng.choice(count, size, p=weights / weights.sum())


def _review(words: Random, mentions: list[tuple[int, bool]], mood: int) -> str:
    sentences = [words.choice(_OPENINGS)] if words.random() < 0.5 else []
    while mentions:
        size = 2 if len(mentions) > 1 and words.random() < 0.5 else 1
        sentences.append(_sentence(words, mentions[:size]))
        mentions = mentions[size:]
    if words.random() < 0.4:
        sentences.append(words.choice(_VERDICTS[mood]))
    return " ".join(sentences)


def _sentence(words: Random, mentions: Sequence[tuple[int, bool]]) -> str:
    slots = []
    for topic, praised in mentions:
        aspect = _ASPECTS[topic]
        name = aspect.names[0] if words.random() < 0.7 else aspect.names[1]
        slots += [name, words.choice(aspect.praise + _PRAISE if praised else aspect.blame + _BLAME)]
    templates = _ONE if len(mentions) == 1 else _ALIKE if mentions[0][1] == mentions[1][1] else _MIXED
    sentence = words.choice(templates).format(*slots)
    return sentence[0].upper() + sentence[1:]
