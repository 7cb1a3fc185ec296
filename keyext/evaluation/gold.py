"""Labelled documents: a named set, a table, or a published set's own folder or archive."""

import html
import json
import logging
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from hsent_core.archives import is_archive, members
from hsent_core.decoding import decode
from hsent_core.downloads import fetch
from hsent_core.errors import DataError
from hsent_core.progress import Progress, silent
from keyext.documents import Document, DocumentLike, as_document
from keyext.io.sources import read_documents

Data = str | Path | Iterable[DocumentLike]
Files = dict[str, str]

_GITHUB = "https://raw.githubusercontent.com"
DOWNLOADS = {
    "inspec": (
        f"{_GITHUB}/boudinfl/hulth-2003-pre/9c42c1bceb85f0a6d2f7f75badbea8c278ba2768/src/Hulth2003.tar.gz",
        "0cca8dbc5ec28e6638cf75a38263f341d94743259252e6b7fff2f02e6028610f",
    ),
    "semeval2010": (
        f"{_GITHUB}/LIAAD/KeywordExtractor-Datasets/8cd1e18ab750143e2075457ef5e0481754e3e966"
        "/datasets/SemEval2010.zip",
        "d4d5e03f7e2c5f2d5fc7b85d656836ad16648adbc1e49d4a9c2bb2a65a41cab0",
    ),
    "semeval2010 labels": (
        f"{_GITHUB}/boudinfl/semeval-2010-pre/9e5efde6de1f10264ae6af5b273d08babad27a99"
        "/references/test.combined.stem.json",
        "4e1bfff1d538c13dc10f26bec591161cff86161c4a51f853d086dfa3405d1d1b",
    ),
}

log = logging.getLogger(__name__)


def load_gold(
    data: Data,
    *,
    text_col: str | Sequence[str] | None = None,
    encoding: str | None = None,
    split_titles: bool = True,
    progress: Progress = silent,
) -> list[Document]:
    """Labelled documents. `inspec` and `semeval2010` mean their test splits, and are downloaded once.

    Without `split_titles`, a title that is the first line of a published file stays in its text.
    """
    if not isinstance(data, str | Path):
        documents, data = [as_document(item) for item in data], "The data"
    elif isinstance(data, str) and data.lower() in DOWNLOADS:
        documents = _named(data.lower(), split_titles, progress)
    elif str(data) != "-" and not Path(data).exists():
        raise DataError(f"{data} is no file or folder, nor one of the sets inspec and semeval2010.")
    else:
        is_bundle = Path(data).is_dir() or is_archive(data)
        documents = _published(Path(data), encoding, split_titles) if is_bundle else []
        documents = documents or list(read_documents(data, text_col=text_col, encoding=encoding))
    unlabelled = sum(not document.keyphrases for document in documents)
    if unlabelled == len(documents):
        raise DataError(f'{data} has no labels. Give each record a "text" and a list of "keyphrases".')
    return documents


def _named(name: str, split_titles: bool, progress: Progress) -> list[Document]:
    def download(what: str) -> Path:
        return fetch(DOWNLOADS[what][0], sha256=DOWNLOADS[what][1], progress=progress)

    documents = _published(download(name), None, split_titles)
    if name == "inspec":
        return documents
    labels = json.loads(download("semeval2010 labels").read_bytes())  # Each label lists its variants.
    return [
        replace(document, keyphrases=tuple(variants[0] for variants in labels[document.id]), stemmed=True)
        for document in documents
        if document.id in labels
    ]


def _published(path: Path, encoding: str | None, split_titles: bool) -> list[Document]:
    with tempfile.TemporaryDirectory() as scratch:
        for _, stream in members(path, lambda name: PurePosixPath(name).name == "Test.zip"):
            (inner := Path(scratch, "Test.zip")).write_bytes(stream.read())  # Hulth's archive holds archives.
            return _published(inner, encoding, split_titles)
    wanted = re.compile(r"(?:.*/)?(?:[^./]+|.*\.(?:abstr|uncontr|txt|key|sgml?))")
    files = {
        name: decode(stream.read(), name=f"{path}/{name}", encoding=encoding)
        for name, stream in members(path, lambda name: bool(wanted.fullmatch(name)))
    }
    documents = [*_hulth(files, path), *_liaad(files, path)]
    if not split_titles:
        documents = [replace(d, text=f"{d.title or ''}\n\n{d.text}", title=None) for d in documents]
    documents += _duc(files, path)
    return sorted(documents, key=lambda document: (len(document.id), document.id))


def _hulth(files: Files, source: Path) -> Iterator[Document]:
    """`ID.abstr` beside `ID.uncontr`. A line that starts with a tab continues the one before."""
    for name in filter(lambda name: name.endswith(".abstr"), files):
        title, _, text = re.sub(r"\s*\n\t", " ", files[name]).partition("\n")
        labels = _companion(files, name.removesuffix("abstr") + "uncontr", source)
        yield Document(text.strip(), title.strip(), PurePosixPath(name).stem, _split(labels, ";"))


def _liaad(files: Files, source: Path) -> Iterator[Document]:
    """`docsutf8/ID.txt` with `keys/ID.key`. A short first line is the title."""
    for name in files:
        if match := re.fullmatch(r"(.*/|)docsutf8/([^/]+)\.txt", name):
            labels = _split(_companion(files, f"{match[1]}keys/{match[2]}.key", source), "\n")
            title, _, text = files[name].strip().partition("\n")
            if len(title) > 200 or not text:
                title, text = "", files[name]
            yield Document(text.strip(), title.strip() or None, match[2], labels)


def _duc(files: Files, source: Path) -> Iterator[Document]:
    """SGML stories beside `annotations.txt`, whose lines are `ID@phrase;phrase;`."""
    by_name = {PurePosixPath(name).stem.upper(): text for name, text in files.items()}
    lines = (line.partition("@") for line in by_name.get("ANNOTATIONS", "").splitlines() if "@" in line)
    labels = {id.strip(): _split(phrases, ";") for id, _, phrases in lines}
    if missing := [id for id in labels if id.upper() not in by_name]:
        log.warning("%s lacks %d annotated stories, such as %s", source, len(missing), missing[0])
    for id in labels.keys() - missing:
        story = by_name[id.upper()]
        title = re.sub(r"^FT \d\d \w{3} \d\d / ", "", _elements(story, "HEAD|HEADLINE|HL|TI"))
        yield Document(_elements(story, "LEADPARA|LP|TEXT"), title or None, id, labels[id])


def _elements(sgml: str, names: str) -> str:
    contents = (text for _, text in re.findall(rf"<({names})>(.*?)(?:</\1>|\Z)", sgml, re.S))
    return " ".join(html.unescape(re.sub(r"<[^<>]*>", " ", " ".join(contents))).split())


def _companion(files: Files, name: str, source: Path) -> str:
    if name not in files:
        raise DataError(f"{source} lacks the labels {name}. Add that file, or remove its document.")
    return files[name]


def _split(labels: str, separator: str) -> tuple[str, ...]:
    return tuple(" ".join(label.split()) for label in labels.split(separator) if label.strip())
