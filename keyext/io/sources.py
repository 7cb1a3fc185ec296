"""Documents from files, folders, tables and standard input."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from hsent_core.decoding import display_name
from hsent_core.errors import DataError, HsentError
from keyext.documents import Document
from keyext.io.files import read_file

OnError = Callable[[HsentError], None]

# The table readers import pandas, which a plain text should not wait for.
_TABLE = re.compile(r"\.(csv|tsv|tab|jsonl?|ndjson|parquet|pq|xls[xmb]?|ods)(\.(gz|bz2|xz|zip))?$", re.I)
_RECORDS = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"')
_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".markdown", ".rst", ".html", ".htm", ".xhtml", ".pdf")

log = logging.getLogger(__name__)


def refuse(error: HsentError) -> None:
    raise error


def read_documents(
    sources: str | Path | Iterable[str | Path],
    *,
    text_col: str | Sequence[str] | None = None,
    title_col: str | None = None,
    id_col: str | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    on_error: OnError = refuse,
) -> Iterator[Document]:
    """Each document of the sources, lazily and in order. `-` is standard input.

    A file or row that cannot be read goes to `on_error`, which raises it by default. If it returns,
    reading goes on. Several `text_col`s are joined by an empty line.
    """
    named = {"text": text_col, "title": title_col, "id": id_col, "sheet": sheet}
    columns = {role: [name] if isinstance(name, str) else list(name or ()) for role, name in named.items()}
    for source in [sources] if isinstance(sources, str | Path) else sources:
        for path in files_in(source, on_error):
            try:
                yield from _read(path, columns, encoding, on_error)
            except DataError as error:
                on_error(error)


def files_in(source: str | Path, on_error: OnError = refuse) -> list[str]:
    """The source itself, or the documents and tables in a folder and below it, by name."""
    folder = Path(source)
    if str(source) == "-" or not folder.is_dir():
        return [str(source)]
    found: list[Path] = []
    others: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=lambda error: on_error(_unlistable(error))):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        for path in (Path(parent, name) for name in names if not name.startswith((".", "~$"))):
            readable = path.suffix.lower() in _TEXT_SUFFIXES or _TABLE.search(path.name)
            (found if readable and (path.is_file() or not path.exists()) else others).append(path)
    if others:
        log.warning(
            "%s: passed over %d file(s) of other kinds, such as %s", source, len(others), min(others).name
        )
    if not found:
        on_error(DataError(f"{source} holds no text, Markdown, HTML, PDF or table. Check the path."))
    return [str(path) for path in sorted(found)]


def _unlistable(error: OSError) -> DataError:
    return DataError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.")


def _read(
    path: str, columns: dict[str, list[str]], encoding: str | None, on_error: OnError
) -> Iterator[Document]:
    name = display_name(path)
    if path != "-" and not _TABLE.search(path):
        try:
            with Path(path).open("rb") as file:
                yield read_file(file, name, encoding, id=path)
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
        return

    from hsent_core.tables.reading import open_source
    from keyext.io.tables import read_records

    if path != "-":
        yield from read_records(path, None, columns, encoding, on_error)
        return
    with open_source(path) as stream:
        is_table = columns["text"] or _RECORDS.match(stream.read(100))
        stream.seek(0)
        if is_table:
            yield from read_records(path, stream, columns, encoding, on_error)
        else:
            yield read_file(stream, name, encoding, id=path)
