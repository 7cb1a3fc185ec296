"""The types that an extractor takes (`Document`) and returns (`Keyphrase`, `Span`)."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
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
    columns: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)
    """The other cells of the table's row or the record that it came from."""

    def __post_init__(self) -> None:
        if _is_missing(self.text):
            object.__setattr__(self, "text", "")
        if _is_missing(self.title):
            object.__setattr__(self, "title", None)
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
    cells = {name: value for name, value in item.items() if not _is_missing(value)}
    labels = cells.pop("keyphrases", ())
    return Document(
        cells.pop("text", ""),
        cells.pop("title", None),
        str(cells.pop("id", "")),
        tuple(filter(None, [labels])) if isinstance(labels, str) else tuple(labels),
        bool(cells.pop("stemmed", False)),
        cells,
    )


def _is_missing(value: object) -> bool:
    """None, NaN or pandas' NA, told without importing pandas."""
    return value is None or type(value).__name__ == "NAType" or (isinstance(value, float) and value != value)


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
