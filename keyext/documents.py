"""The types that an extractor takes (`Document`) and returns (`Keyphrase`, `Span`)."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from hsent_core.errors import DataError

MAX_CHARACTERS = 10_000_000


@dataclass(frozen=True)
class Document:
    """A text to rank. `keyphrases` are its labels, which only `evaluate` and `fit` read."""

    text: str
    title: str | None = None
    id: str = ""
    keyphrases: tuple[str, ...] = ()
    stemmed: bool = False
    """Whether the labels are Porter stems already."""

    def __post_init__(self) -> None:
        name = self.id or "The document"
        if not isinstance(self.text, str) or not isinstance(self.title, str | None):
            kinds = f"{type(self.text).__name__} and {type(self.title).__name__}"
            raise DataError(f"{name} needs a string as its text, and a string or None as title, not {kinds}.")
        if (size := len(self.text) + len(self.title or "")) > MAX_CHARACTERS:
            raise DataError(
                f"{name} has {size:,} characters, over the limit of {MAX_CHARACTERS:,}. Split it."
            )


@dataclass(frozen=True)
class Span:
    """One occurrence of a phrase: `getattr(document, field)[start:end]`."""

    field: Literal["title", "text"]
    start: int
    end: int


@dataclass(frozen=True)
class Keyphrase:
    """A phrase as the document most often spells it, its score from 0 to 1, and where it occurs."""

    text: str
    score: float
    spans: tuple[Span, ...]


DocumentLike = Document | str | Mapping[str, Any]


def as_document(item: DocumentLike) -> Document:
    """A `Document` from a string, or from a record with `text` and, optionally, the other fields."""
    if isinstance(item, Document):
        return item
    if not isinstance(item, Mapping):
        return Document(item)
    if "text" not in item:
        raise DataError(f'A record needs a "text" field, but this one has {list(item)}.')
    labels = item.get("keyphrases") or ()
    return Document(
        item["text"],
        item.get("title"),
        str(item.get("id", "")),
        (labels,) if isinstance(labels, str) else tuple(labels),
        bool(item.get("stemmed")),
    )


def batches(items: Iterable[DocumentLike]) -> Iterator[list[Document]]:
    """The documents in lists of at most 128, or about 100,000 characters, which bounds memory."""
    batch, characters = [], 0
    for document in map(as_document, items):
        batch.append(document)
        characters += len(document.text)
        if len(batch) == 128 or characters >= 100_000:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
