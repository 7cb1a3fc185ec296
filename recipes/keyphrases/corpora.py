"""The labelled documents that the default rankers learn from, made to look like the text that users bring.

A corpus's quirks, such as lower case or a missing last full stop, would tell a ranker whose labels to
imitate, and a user's results would then hang on them. So they are evened out here.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks.keyphrases_data import read_set
from keyext.documents import Document

JOINED = ", joined"
_LOWER_CASED = ("kp20k-sample", "stackexchange")
_WELL_SPELT = ("inspec.train", "papyrus-en.train", "semeval2010.train", "citeulike180.train")
_UNTITLED = _RUN_IN = 0.15  # The shares of documents that lose their title, and the break after it.


def training_documents(data: Path, part: str, most: int | None = None) -> list[Document]:
    """At most `most` documents of a part, such as `inspec.train`, `duc2001:0` or `duc2001:0, joined`."""
    name, _, fold = part.removesuffix(JOINED).partition(":")
    rng = random.Random(0)
    documents = read_set(data, name)[int(fold) if fold else None]
    documents = rng.sample(documents, len(documents))
    if name.startswith(_LOWER_CASED):
        respell = _respeller(data)
        documents = [
            replace(d, text=respell(d.text), title=respell(d.title or "").removesuffix("."))
            for d in documents[:most]
        ]
    if part.endswith(JOINED):
        documents = joined(documents)
        rng.shuffle(documents)
    return [_with_varied_title(_with_full_stop(document), rng.random()) for document in documents[:most]]


def joined(documents: list[Document]) -> list[Document]:
    """Documents of several subjects, with the labels of all: three in a row, or one with a short second.

    Real ones state their subject at the start, which teaches a ranker to ignore what comes late.
    """

    def join(parts: list[Document], sizes: list[int]) -> Document:
        return Document(
            "\n\n".join(part.text[:size] for part, size in zip(parts, sizes, strict=True)),
            parts[0].title,
            keyphrases=tuple(phrase for part in parts for phrase in part.keyphrases),
            stemmed=parts[0].stemmed,
        )

    third, half = len(documents) // 3, len(documents) // 2
    pairs = zip(documents[:half], documents[half:], strict=False)
    return [join(documents[index::third][:3], [12_000] * 3) for index in range(third)] + [
        join([first, second], [20_000, min(len(second.text) // 2, 4000)]) for first, second in pairs
    ]


def respeller(texts: Iterable[str]) -> Callable[[str], str]:
    """A function that gives lower-cased text the capitals and hyphens that are usual in `texts`."""
    text = " ".join(texts)
    forms = Counter(re.findall(r"(?<=[a-z,] )[A-Za-z]+|(?<=\()[A-Za-z]+", text))
    usual = {form.lower(): form for form, count in reversed(forms.most_common()) if count > 1}
    pairs = Counter(re.findall(r"\b(?=([a-z]+[ -][a-z]+))", text.lower()))

    def hyphenate(match: re.Match[str]) -> str:
        word, following = match.groups()
        return word + ("-" if pairs[f"{word}-{following}"] > pairs[f"{word} {following}"] + 1 else " ")

    def respell(lower: str) -> str:
        hyphenated = re.sub(r"\b([a-z]+) (?=([a-z]+))", hyphenate, lower)
        cased = re.sub(r"(?<![\w'])[a-z]+", lambda word: usual.get(word[0], word[0]), hyphenated)
        return re.sub(r"(?:^|(?<=[.?!] ))[a-z]", lambda letter: letter[0].upper(), cased)

    return respell


@cache
def _respeller(data: Path) -> Callable[[str], str]:
    return respeller(d.text[:10_000] for name in _WELL_SPELT for d in read_set(data, name)[None])


def _with_full_stop(document: Document) -> Document:
    return replace(document, text=f"{document.text}.") if document.text[-1:].isalnum() else document


def _with_varied_title(document: Document, draw: float) -> Document:
    if not document.title or draw >= _UNTITLED + _RUN_IN:
        return document
    text = document.text if draw < _UNTITLED else f"{document.title} {document.text}"
    return replace(document, text=text, title=None)
