"""The passages that the teachers label, and their answers as lessons for a small tagger.

The labelled sets disagree on what an aspect is. So a teacher reads each text after the name of a set, as in
"dmaste: Great grip.", and learns to answer by that set's rule. We then choose the rule for each domain.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from hetero_sentiment.opinions.batches import Tokens
from hetero_sentiment.opinions.labels import (
    OUTSIDE,
    POLARITY,
    SPAN,
    STAR_WEIGHT,
    STARS,
    TASK_WEIGHTS,
    TONE,
    Example,
)
from hetero_sentiment.opinions.network import Network
from hetero_sentiment.opinions.segments import clause_spans, passage_spans, sentence_spans, word_spans
from hsent_core.encoder import Encoder
from hsent_core.files import atomic
from recipes.opinions.examples import Lesson

# The rule that each of the three teachers is asked to follow. Their answers are averaged.
_RULES = {
    "products": ("dmaste", "dmaste", "dmaste"),
    "services": ("dmaste", "oats", "mabsa"),
    "semeval": ("semeval14", "semeval14", "semeval14"),
}
_SERVICES = {"airlines", "apps", "coursera", "employers", "hotel", "hotels", "ride-hailing"}
_SEMEVAL = {"restaurants": "restaurants", "restaurant": "restaurants", "": "restaurants"}  # MAMS has none.
_SEMEVAL |= {"laptops": "laptops", "laptop": "laptops"}
_SHARES = {"airlines": 0.5, "clothing": 0.7}  # Of an epoch, since these have half of all the words.
_REMIXES = 14_000  # For each of SemEval's two domains.
_JOINTS = (" ", " ", ", but ", ", and ")
_PREFIX_WORDS = 2  # The rule's name, and a colon.
_LEVELS = 255  # Probabilities are stored as bytes.


def for_teacher(lesson: Lesson, teacher: int) -> Lesson:
    """The lesson, after the name of its rule. A rated review has no spans, so any rule will do."""
    rule = _RULES["services"][teacher] if lesson.kind == "rated" else lesson.kind
    example = lesson.example
    words = np.pad(example.words, ((_PREFIX_WORDS, 0), (0, 0), (0, 0)))
    return lesson._replace(example=Example(f"{rule}: {example.text}", words, example.stars))


def passages(corpus: pd.DataFrame) -> pd.DataFrame:
    """The English texts as the tagger would cut them, and remixes of SemEval's: `text`, `domain`, `rating`.

    Only a whole review has a rating.
    """
    rows = []
    english = corpus[corpus["kind"] != "translated"].drop_duplicates("text")
    for text, domain, rating in english[["text", "domain", "rating"]].to_numpy():
        spans = passage_spans(text, sentence_spans(text))
        rows += [(text[slice(*span)], domain, rating if len(spans) == 1 else np.nan) for span in spans]
    for domain, labelled in english.groupby(english["domain"].map(_SEMEVAL)):
        rows += [(text, domain, np.nan) for text in _remixes(labelled)]
    return pd.DataFrame(rows, columns=["text", "domain", "rating"])


def _remixes(labelled: pd.DataFrame) -> Iterator[str]:
    """Synthetic texts: sentences with their terms swapped for others, alone or joined in pairs."""
    rng = random.Random(0)
    sentences = labelled[["text", "aspects"]].to_numpy().tolist()
    terms = sorted({aspect["term"] for aspects in labelled["aspects"] for aspect in aspects})

    def remix() -> str:
        text, aspects = rng.choice(sentences)
        limit = len(text)
        for aspect in sorted(aspects, key=lambda aspect: -aspect["start"]):
            if aspect["end"] <= limit and rng.random() < 0.6:
                text = text[: aspect["start"]] + rng.choice(terms) + text[aspect["end"] :]
                limit = aspect["start"]
        return text.strip()

    for _ in range(_REMIXES):
        first, second, joint = remix(), remix(), rng.choice(_JOINTS)
        if joint != " ":
            first, second = first.rstrip(".!?"), second[:1].lower() + second[1:]
        yield first + joint + second if rng.random() < 0.4 else first


def write_answers(path: Path, network: Network, encoder: Encoder, asked: pd.DataFrame, teacher: int) -> None:
    def rule(domain: str) -> str:
        kind = "semeval" if domain in _SEMEVAL else "services" if domain in _SERVICES else "products"
        return _RULES[kind][teacher]

    texts = (asked["domain"].map(rule) + ": " + asked["text"]).tolist()
    words, stars = network.predict(Tokens.of(texts, encoder), 32_768)
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez(file, words=np.rint(words * _LEVELS).astype(np.uint8), stars=stars)


def teacher_lessons(files: list[Path], asked: pd.DataFrame, epochs: float) -> list[Lesson]:
    """The teachers' mean answers. A word's polarity counts as far as the word is likely to be in a term."""
    answers = [np.load(file) for file in files]
    words = sum(one["words"].astype(np.float32) for one in answers) / np.float32(_LEVELS * len(answers))
    stars = np.stack([one["stars"] for one in answers]).mean(0)
    rated = asked["rating"].notna().to_numpy()
    stars[rated] = (stars[rated] + (asked["rating"].to_numpy(float)[rated, None] == STARS)) / 2
    words[:, POLARITY] *= np.sqrt(1 - words[:, SPAN, OUTSIDE, None].clip(max=1))
    words *= TASK_WEIGHTS
    ends = np.cumsum([_PREFIX_WORDS + len(word_spans(text)) for text in asked["text"]])
    return [
        Lesson(
            "taught",
            Example(text, said[_PREFIX_WORDS:], 2 * STAR_WEIGHT * overall),
            epochs * _SHARES.get(domain, 1),
        )
        for text, domain, said, overall in zip(
            asked["text"], asked["domain"], np.split(words, ends[:-1]), stars, strict=True
        )
    ]


def translated_lessons(corpus: pd.DataFrame, taught: list[Lesson]) -> Iterator[Lesson]:
    """A translation has its source's stars and, if that is a single clause, its tone."""
    examples = {lesson.example.text: lesson.example for lesson in taught}
    sources = corpus[corpus["kind"] == "mabsa"].set_index("id")["text"].str.strip().to_dict()
    for text, name in corpus.loc[corpus["kind"] == "translated", ["text", "id"]].to_numpy():
        if source := examples.get(sources[name]):
            words = np.zeros((len(word_spans(text)), *source.words.shape[1:]), np.float32)
            if len(clause_spans(source.text, (0, len(source.text)))) == 1:
                words[:, TONE] = source.words[:, TONE].mean(0)
            yield Lesson("translated", Example(text, words, source.stars), 2)
