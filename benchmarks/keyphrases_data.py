"""The keyphrase sets that the benchmarks read."""

import gzip
import json
from collections import defaultdict
from pathlib import Path

from keyext.documents import Document, as_document

CROSS_FITTED = Path("runs/cross-fitted")


def read_set(data: Path, name: str) -> dict[int | None, list[Document]]:
    """The documents of `name.jsonl.gz` by their `fold`, which is None in a set that has splits."""
    folds = defaultdict(list)
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            folds[record.get("fold")].append(as_document(record))
    return dict(folds)
