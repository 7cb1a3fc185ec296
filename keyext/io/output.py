"""Writing ranked documents as JSON Lines, as a table for spreadsheets, or as a page."""

import gzip
import json
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice, pairwise
from typing import IO, Any

from hsent_core.atomic import atomic
from keyext.documents import Document, Keyphrase
from keyext.text.cleaning import unwrap

Results = Iterable[tuple[Document, list[Keyphrase]]]

_TYPES = {"id": "string", "rank": "Int64", "keyphrase": "string", "score": "Float64", "occurrences": "Int64"}


def write_jsonl(results: Results, path: str | None) -> None:
    records = (
        {
            "id": document.id,
            "keyphrases": [{**vars(p), "spans": [vars(span) for span in p.spans]} for p in phrases],
        }
        for document, phrases in results
    )
    # On a terminal, escapes keep an id from carrying control characters.
    escape = path is None and sys.stdout.isatty()
    write_text((json.dumps(record, ensure_ascii=escape) + "\n" for record in records), path)


def write_rows(results: Results, path: str | None, *, verbatim: bool = False) -> None:
    """A row for each phrase, followed by the other columns of the input's row.

    A document without phrases still gets a row, so that none vanishes. The rows wait in a temporary
    file until every input's columns are known.
    """
    import pandas as pd

    from hsent_core.tables import cell_text, table_writer
    from hsent_core.tables.writing import spare_name

    others: dict[str, None] = {}
    with table_writer(path, verbatim=verbatim) as write, tempfile.TemporaryFile("w+") as waiting:
        for document, phrases in results:
            cells = {name: cell_text(cell) or None for name, cell in (document.columns or {}).items()}
            others |= dict.fromkeys(cells)
            ranked = [(document.id, n, p.text, p.score, len(p.spans)) for n, p in enumerate(phrases, 1)]
            print(json.dumps([ranked or [(document.id, None, None, None, None)], cells]), file=waiting)
        types = _TYPES | {
            spare_name(name, [name] if name.lower() in _TYPES else [], others): "string" for name in others
        }
        waiting.seek(0)
        rows = (
            row + list(map(cells.get, others)) for ranked, cells in map(json.loads, waiting) for row in ranked
        )
        for batch in chain([list(islice(rows, 2000))], iter(lambda: list(islice(rows, 2000)), [])):
            write(pd.DataFrame(batch, columns=list(types)).astype(types))


def write_page(results: Results, path: str | None, *, lang: str = "en") -> None:
    """One HTML file that needs no other, with each document's phrases marked in its text."""
    from jinja2 import Environment, PackageLoader

    templates = Environment(loader=PackageLoader("keyext.io", "."), autoescape=True, trim_blocks=True)
    write_text(templates.get_template("page.html").generate(results=results, marked=marked, lang=lang), path)


def marked(document: Document, field: str, phrases: list[Keyphrase]) -> Iterator[tuple[str, list[int]]]:
    """The field's text in runs, each with the ranks of the phrases that cover it, best first."""
    text = unwrap(getattr(document, field))
    opening: dict[int, list[tuple[int, int]]] = {0: [], len(text): []}
    for rank, phrase in enumerate(phrases, 1):
        for span in (span for span in phrase.spans if span.field == field):
            opening.setdefault(span.start, []).append((rank, span.end))
            opening.setdefault(span.end, [])
    covering: list[tuple[int, int]] = []
    for start, end in pairwise(sorted(opening)):
        covering = [(rank, until) for rank, until in covering if until > start] + opening[start]
        yield text[start:end], sorted({rank for rank, _ in covering})


def write_text(parts: Iterable[str], path: str | None) -> None:
    """UTF-8 to standard output as it comes, or to a file that appears whole or not at all."""
    if path is not None:
        with text_file(path) as file:
            file.writelines(parts)
        return
    for part in parts:
        sys.stdout.buffer.write(part.encode(errors="replace"))
        if part.endswith("\n"):
            sys.stdout.buffer.flush()


@contextmanager
def text_file(path: str) -> Iterator[IO[str]]:
    opener: Callable[..., Any] = gzip.open if path.lower().endswith(".gz") else open
    with (
        atomic(path) as partial,
        opener(partial, "wt", encoding="utf-8", errors="replace", newline="") as file,
    ):
        yield file
