"""The `keyext` command."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from itertools import chain, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import keyext
from hsent_core.errors import HsentError, UsageError
from hsent_core.outputs import refuse_other_table
from keyext.methods import METHODS

from .common import Tool, examples, print_json, print_table, printable, progress_bars
from .keyext_options import extractor_arguments, model_options, steering_options, table_options
from .keyext_themes import themes
from .options import (
    encoding_option,
    force_option,
    json_option,
    ray_options,
    text_col_option,
    verbatim_option,
)

if TYPE_CHECKING:
    from keyext.io.output import Results

_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".html": "html", ".htm": "html", ".txt": "table"}
_FORMATS |= dict.fromkeys([".csv", ".tsv", ".xlsx", ".parquet"], "csv")
_METHOD_HELP = f"{', '.join(METHODS)}."


@click.group(
    cls=Tool,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=examples("""
        keyext rank doc.txt --top 15
        keyext evaluate --data inspec --method fitted --method hguke
        keyext fit --data labelled.jsonl -o ranker.json
    """),
)
@click.version_option(package_name="hetero-sentiment")
def main() -> None:
    """Find the keyphrases of documents."""


@main.command(
    epilog=examples("""
        keyext rank doc.txt --top 15
        keyext rank paper.pdf --style keywords --diversity 0.3 -o page.html
        keyext rank docs/ corpus.jsonl.gz table.csv --format jsonl
        cat article.txt | keyext rank - --lang fr
    """)
)
@click.argument("sources", nargs=-1, required=True)
@click.option(
    "--top", type=click.IntRange(1), default=15, show_default=True, metavar="N", help="Phrases each."
)
@click.option("--title", help="The title of a single document.")
@click.option("--method", type=click.Choice(METHODS), default="fitted", metavar="NAME", help=_METHOD_HELP)
@model_options
@steering_options
@click.option(
    "--format",
    "format_",
    type=click.Choice(["table", "jsonl", "csv", "html"]),
    help="[default: by the extension of -o, else table]",
)
@click.option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")
@verbatim_option
@force_option
@table_options
@ray_options
def rank(
    sources: tuple[str, ...],
    top: int,
    title: str | None,
    format_: str | None,
    output: str | None,
    verbatim: bool,
    force: bool,
    encoding: str | None,
    ray: bool,
    ray_address: str | None,
    **flags: Any,
) -> None:
    """Rank the phrases of text, Markdown, HTML and PDF files, folders, tables, or - for standard input.

    A file or row that cannot be read is reported, the rest are ranked, and the exit status is 1.
    """
    failures = 0

    def report(error: HsentError) -> None:
        nonlocal failures
        failures += 1
        print(f"Error: {printable(error)}", file=sys.stderr)

    output = None if output == "-" else output
    format_ = _choose_format(format_, output)
    _protect_inputs(output, sources, [flags[name] for name in ("ranker", "phrases", "stop_phrases")])
    if format_ in ("csv", "jsonl") and not force:
        refuse_other_table(output, "a table of keyphrases", ["id", "keyphrase", "keyphrases"])
    columns = {name: flags.pop(name) for name in ("text_col", "title_col", "id_col", "sheet")}
    documents = keyext.read_documents(sources, **columns, encoding=encoding, on_error=report)
    first = list(islice(documents, 2))  # A wrong path is reported before the models load.
    if title is not None:
        if len(first) > 1:
            raise UsageError("--title is for a single document. Give a table a title column instead.")
        first = [replace(document, title=title) for document in first]
    if first or not failures:
        with _uncollected():
            _import_spacy_without_torch()
            extractor = keyext.KeyphraseExtractor(**extractor_arguments(flags, encoding))
        documents, copies = tee(chain(first, documents))
        with progress_bars() as progress:
            ranked = extractor.rank_many(copies, top, ray=ray_address or ray, progress=progress)
            results = ((document, phrases) for phrases, document in zip(ranked, documents, strict=True))
            _write(results, format_, output, extractor.lang, verbatim=verbatim, named=len(first) > 1)
    if failures:
        sys.stdout.flush()
        sys.exit(1)


@main.command(
    epilog=examples("""
        keyext evaluate --data inspec --method fitted --method hguke
        keyext evaluate --data inspec --protocol paper --method hguke-clipped --encoder bert-base-uncased
        keyext evaluate --data labelled.jsonl --ranker ranker.json --json
    """)
)
@click.option(
    "--data", required=True, help="inspec, semeval2010, a table, or a published set's folder or archive."
)
@click.option(
    "--method", "methods", type=click.Choice(METHODS), multiple=True, metavar="NAME", help=_METHOD_HELP
)
@click.option(
    "--protocol",
    type=click.Choice(["strict", "paper"]),
    default="strict",
    show_default=True,
    help="paper reads the first 510 word pieces and counts a repeated hit again, as JointGL does.",
)
@model_options
@steering_options
@text_col_option
@encoding_option
@json_option
def evaluate(data: str, methods: tuple[str, ...], encoding: str | None, as_json: bool, **flags: Any) -> None:
    """Score one or more methods against labelled documents."""
    options = extractor_arguments(flags, encoding)
    with progress_bars() as progress:
        result = keyext.evaluate(data, methods or "fitted", encoding=encoding, progress=progress, **options)
    if as_json:
        return print_json(result)
    rows = (
        [name, *_percentages(scores), f"{scores['seconds']:.1f}"]
        for name, scores in result["methods"].items()
    )
    print_table(
        ["Method", *_SCORES.values(), "Seconds"],
        rows,
        f"{result['documents']:,} documents, {result['protocol']} protocol",
    )


@main.command(
    epilog=examples("""
        keyext fit --data labelled.jsonl -o ranker.json
        keyext fit --data labelled.csv --ranker light -o ranker.json
    """)
)
@click.option("--data", required=True, help="A table with text and keyphrases, or a published set's folder.")
@click.option("-o", "--output", required=True, metavar="FILE", help="Where to write the ranker, as JSON.")
@model_options
@text_col_option
@encoding_option
@json_option
def fit(data: str, output: str, as_json: bool, **options: Any) -> None:
    """Fit a ranker to your own labelled documents, starting from --ranker, and cross-validate the gain."""
    with progress_bars() as progress:
        result = keyext.fit(data, output, progress=progress, **options)
    if as_json:
        return print_json(result)
    names = {"before": f"Before: {result['baseline']}", "after": "After fitting", "gain": "Gain"}
    rows = ([label, *_percentages(result[key], "+" if key == "gain" else "")] for key, label in names.items())
    title = f"{result['documents']:,} documents, cross-validated in {result['folds']} folds"
    print_table(["Ranker", *_SCORES.values()], rows, title)
    click.echo(f"\nSaved the {'unchanged' if result['kept'] else 'fitted'} ranker in {printable(output)}")


main.add_command(themes)

_SCORES = {"f1@5": "F1@5", "f1@10": "F1@10", "f1@15": "F1@15", "precision@10": "P@10", "recall@10": "R@10"}


def _percentages(scores: dict[str, float], sign: str = "") -> Iterator[str]:
    return (f"{100 * scores[name]:{sign}.1f}" for name in _SCORES)


def _choose_format(asked: str | None, output: str | None) -> str:
    suffix = Path((output or "").lower().removesuffix(".gz")).suffix
    if asked and suffix != ".txt" and _FORMATS.get(suffix, asked) != asked:
        raise UsageError(f"{output} cannot hold the format {asked}. Leave out --format.")
    if not asked and suffix and suffix not in _FORMATS:
        raise UsageError(
            f"Cannot tell the format of {output}. Pass --format, or end it in {', '.join(_FORMATS)}."
        )
    return asked or _FORMATS.get(suffix, "table")


def _protect_inputs(output: str | None, sources: tuple[str, ...], lists: list[str | None]) -> None:
    from hsent_core.outputs import refuse_overwrite

    if output is None:
        return
    refuse_overwrite(output, filter(None, [*sources, *lists]))
    if Path(output).is_dir():
        raise UsageError(f"{output} is a folder. Name a file, such as {Path(output, 'phrases.csv')}.")


@contextmanager
def _uncollected() -> Iterator[None]:
    """For loading what lasts until exit. The garbage collector would search it in vain, again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _import_spacy_without_torch() -> None:
    """spaCy imports torch if it can, which doubles a cold start, though its taggers never use it."""
    if "torch" not in sys.modules:
        sys.modules["torch"] = None  # type: ignore[assignment]
        try:
            import spacy  # noqa: F401
        finally:
            del sys.modules["torch"]


def _write(
    results: "Results", format_: str, path: str | None, lang: str, *, verbatim: bool, named: bool
) -> None:
    from keyext.io import output

    if format_ == "jsonl":
        output.write_jsonl(results, path)
    elif format_ == "csv":
        output.write_rows(results, path, verbatim=verbatim)
    elif format_ == "html":
        output.write_page(results, path, lang=lang)
    elif path is None:
        _print_tables(results, named)
    else:
        with output.text_file(path) as file, redirect_stdout(file):
            _print_tables(results, named)


def _print_tables(results: "Results", named: bool) -> None:
    for number, (document, phrases) in enumerate(results):
        if number:
            click.echo()
        rows = ([n, p.text, f"{100 * p.score:.1f}", len(p.spans)] for n, p in enumerate(phrases, 1))
        print_table(["Rank", "Keyphrase", "Score", "Count"], rows, document.id if named else None)
