"""The keyphrase sets that the benchmarks read."""

import gzip
import json
import random
import re
from collections import defaultdict
from pathlib import Path

from keyext.documents import Document, as_document

CROSS_FITTED = Path("runs/cross-fitted")


def language_of(name: str) -> str:
    """From a set's name, as in `taln-fr.test` or `pt-bn-kp.dev`."""
    return next((part for part in re.split("[-.]", name) if part in ("fr", "es", "pt")), "en")


def read_set(data: Path, name: str) -> dict[int | None, list[Document]]:
    """The documents of `name.jsonl.gz` by their `fold`, which is None in a set that has splits."""
    folds = defaultdict(list)
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            folds[record.get("fold")].append(as_document(record))
    return dict(folds)


def sample(data: Path, name: str, most: int | None = None) -> list[Document]:
    """The first `most` documents of a set, in a seeded random order."""
    documents = [document for fold in read_set(data, name).values() for document in fold]
    random.Random(0).shuffle(documents)
    return documents[:most]
