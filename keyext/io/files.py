"""The text of one file: plain, Markdown, HTML or PDF."""

import io
import re
from importlib import import_module
from typing import IO, Any

from hsent_core.archives import decompressed
from hsent_core.decoding import MAX_TEXT_BYTES, decode
from hsent_core.errors import DataError, UsageError, first_line
from keyext.documents import MAX_CHARACTERS, Document

MAX_HTML_BYTES = 20 * 2**20
_SHORTEST_ARTICLE = 250  # Below this, trafilatura finds no article and breaks lines at every tag.
_BLOCK_END = re.compile(r"</(?:p|h\d|li|div|t[dh])>|<br\b", re.I)
_HTML_NAME = re.compile(r"\.x?html?(\.\w{2,3})?$", re.I)
_HTML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.I)
_CHARSET = re.compile(rb"<meta[^<>]{0,200}charset=[\"']?(?!utf|iso-8859-1\b)([\w-]+)", re.I)


def read_file(stream: IO[bytes], name: str, encoding: str | None, *, id: str) -> Document:
    """Plain text and Markdown are kept as they are, so that offsets point into the file."""
    with decompressed(io.BytesIO(_within_limit(stream, name)), name) as unpacked:
        data = _within_limit(unpacked, name)
    if data.startswith(b"%PDF-") or name.lower().endswith(".pdf"):
        return Document(_pdf_text(data, name), id=id)
    if _HTML_NAME.search(name) or _HTML_START.match(data):
        return Document(*_html_text_and_title(data, name, encoding), id=id)
    is_office_file = data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    text = "" if is_office_file else decode(data, name=name, encoding=encoding)
    if is_office_file or text[:1000].rstrip("\0").count("\0") > 2:  # A stray NUL or two is still text.
        raise DataError(f"{name} is not text, Markdown, HTML or PDF. Save it as one of those.")
    return Document(text, id=id)


def _within_limit(stream: IO[bytes], name: str) -> bytes:
    if len(data := stream.read(MAX_TEXT_BYTES + 1)) > MAX_TEXT_BYTES:
        raise DataError(f"{name} is larger than the limit of {MAX_TEXT_BYTES >> 20} MB. Split it.")
    return data


def _html_text_and_title(data: bytes, name: str, encoding: str | None) -> tuple[str, str | None]:
    """The page's article, without menus, footers and comments."""
    trafilatura = _extra("trafilatura", name)
    if len(data) > MAX_HTML_BYTES:
        raise DataError(f"{name} is larger than the limit of {MAX_HTML_BYTES >> 20} MB for HTML. Split it.")
    declared = _CHARSET.search(data[:4096])
    try:
        page = decode(data, name=name, encoding=encoding or (declared[1].decode() if declared else None))
    except UsageError as error:  # A page's own wrong declaration must not stop the other files.
        raise error if encoding else DataError(f"{name}: {error} Name it with --encoding.") from None
    if not re.search("<html", page, re.I):
        page = f"<html><body>{page}</body></html>"  # trafilatura rejects a fragment.
    text = trafilatura.extract(page, include_comments=False) or ""
    if len(text) < _SHORTEST_ARTICLE:
        blocks = trafilatura.html2txt(_BLOCK_END.sub(r"¶\g<0>", page)).split("¶")
        text = "\n".join(filter(None, map(str.strip, blocks)))
    title = trafilatura.extract_metadata(page).title or None
    return text.removeprefix(f"{title}\n").replace("\n", "\n\n"), title


def _pdf_text(data: bytes, name: str) -> str:
    pdfium = _extra("pypdfium2", name)
    pages, size = [], 0
    try:
        with pdfium.PdfDocument(data) as pdf:
            for page in pdf:
                pages.append(page.get_textpage().get_text_range())
                page.close()
                if (size := size + len(pages[-1])) > MAX_CHARACTERS:
                    break  # `Document` refuses it.
    except pdfium.PdfiumError as error:
        raise DataError(f"Cannot read {name}: {first_line(error)}. Export the PDF again.") from error
    if not any(page.strip() for page in pages):
        raise DataError(f"{name} has no text, so it may be a scan. Run OCR on it first.")
    # PDFium marks with U+FFFE the hyphen that broke a word at a line's end.
    return "\n\n".join(pages).replace("\r\n", "\n").replace("\ufffe", "")


def _extra(module: str, name: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise DataError(
            f'Reading {name} needs {module}. In the project\'s folder, run: pip install ".[documents]"'
        ) from error
