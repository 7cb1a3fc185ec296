"""`hsent opinions` and `hsent tagger`."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from hetero_sentiment.opinions import LANGUAGES
from hsent_core.errors import UsageError
from hsent_core.outputs import refuse_other_table, refuse_overwrite

from .common import examples, print_json, print_table, printable, progress_bars
from .hsent_options import read_options
from .options import device_option, force_option, json_option, ray_options, verbatim_option

lang_option = click.option(
    "--lang",
    type=click.Choice(["auto", *LANGUAGES], False),
    default="auto",
    help="[default: auto, each text's own]",
)
tagger_option = click.option(
    "--tagger",
    "folder",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="A tagger from hsent tagger fit. [default: the shipped one for --lang]",
)
themes_option = click.option(
    "--themes", metavar="FILE", help="Sort mentions into the themes of this codebook."
)
_labelled_option = click.option(
    "--data", required=True, metavar="FILE", help="JSON Lines, each with a text and its aspects or clauses."
)


@click.command(
    epilog=examples("""
        hsent opinions reviews.csv -o mentions.xlsx
        hsent opinions survey.xlsx --text-col "What could be better?" --lang de
        cat reviews.jsonl | hsent opinions - --format jsonl
    """)
)
@click.argument("source", metavar="FILE")
@click.option(
    "--output", "-o", metavar="FILE", help="Its extension picks the format. [default: CSV on stdout]"
)
@click.option(
    "--format",
    "layout",
    type=click.Choice(["table", "jsonl"]),
    default="table",
    show_default=True,
    help="A row for each mention, or a line of JSON for each text.",
)
@lang_option
@tagger_option
@themes_option
@verbatim_option
@force_option
@ray_options
@device_option
@read_options
def opinions(
    source: str,
    output: str | None,
    layout: str,
    verbatim: bool,
    force: bool,
    themes: str | None,
    **options: Any,
) -> None:
    """List what each text praises and complains about. It needs only a text column."""
    refuse_overwrite(output, filter(None, [source, options["folder"], themes]))
    refuse_other_table(
        None if force else output, "a table of opinions", ["polarity", "clause", "stars", "mentions"]
    )
    if layout == "jsonl" and output and output != "-" and ".jsonl" not in Path(output.lower()).suffixes:
        raise UsageError(f"--format jsonl cannot be written to {output}. End the name in .jsonl.")
    from hetero_sentiment import OpinionTagger
    from hetero_sentiment.opinions.streaming import tag_file
    from hetero_sentiment.opinions.table import text_records, with_columns
    from hsent_core.tables import table_writer
    from hsent_core.workers import Workers

    arrange = text_records if layout == "jsonl" else with_columns
    workers = Workers(options["ray"], options["ray_address"])
    reader = OpinionTagger(options["folder"], lang=options["lang"], device=options["device"])
    if themes:
        from hetero_sentiment.analysis.tagging import Tagging
        from hetero_sentiment.analysis.themes.assignment import Coder
        from hetero_sentiment.analysis.themes.codebook import read_codebook

        coder = Coder(read_codebook(themes), Tagging(reader, keep=False))
    printed = layout == "jsonl" and output in (None, "-")
    writer = nullcontext(_print_records) if printed else table_writer(output, verbatim=verbatim)
    with progress_bars() as progress, writer as write:
        for rows, readings in tag_file(source, options["read"], reader, workers):
            write(
                arrange(rows, readings, coder.of_readings(readings).drop(columns="fits") if themes else None)
            )
            progress("Tagging", rows.first + len(readings) - 1, None)


def _print_records(records: Any) -> None:
    for record in records.to_dict("records"):
        click.echo(json.dumps(record, default=str))


@click.group(
    epilog=examples("""
        hsent tagger fit --data train.jsonl --out my-tagger
        hsent tagger evaluate --data test.jsonl --tagger my-tagger
    """)
)
def tagger() -> None:
    """Adapt the opinion tagger to your own labels, and score it."""


@tagger.command(
    epilog=examples("""
        hsent tagger fit --data labelled.jsonl --out my-tagger
        hsent tagger fit --data etiquetado.jsonl --lang es --out mi-etiquetador
    """)
)
@_labelled_option
@click.option("--out", "-o", required=True, type=click.Path(path_type=Path), help="The new tagger's folder.")
@lang_option
@tagger_option
@click.option("--epochs", type=click.IntRange(1), help="[default: 4, or more for a small file]")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@device_option
def fit(data: str, out: Path, lang: str, folder: Path | None, **options: Any) -> None:
    """Train a tagger further on labelled texts."""
    refuse_overwrite(out, filter(None, [data, folder]))
    from hetero_sentiment.opinions.labelled import read_labelled

    labelled = read_labelled(data)
    from hetero_sentiment.opinions.fitting import fit_tagger

    with progress_bars() as progress:
        fit_tagger(labelled, out, folder, lang=lang, progress=progress, **options)
    click.echo(f"Saved the tagger in {printable(out)}")


@tagger.command(
    epilog=examples("""
        hsent tagger evaluate --data labelled.jsonl
        hsent tagger evaluate --data labelled.jsonl --tagger my-tagger --json
    """)
)
@_labelled_option
@lang_option
@tagger_option
@device_option
@json_option
def evaluate(data: str, lang: str, folder: Path | None, device: str, as_json: bool) -> None:
    """Score a tagger on labelled texts."""
    from hetero_sentiment.opinions.labelled import read_labelled
    from hetero_sentiment.opinions.scoring import CLAUSE_SCORES, SCORES, score_clauses, score_mentions
    from hetero_sentiment.opinions.tagger import OpinionTagger

    labelled, found = read_labelled(data), []
    with progress_bars() as progress:
        for reading in OpinionTagger(folder, lang=lang, device=device).read(one.text for one in labelled):
            found.append(reading.mentions)
            progress("Tagging", len(found), len(labelled))
    scores = score_mentions(labelled, found) if any(one.aspects for one in labelled) else {}
    scores |= score_clauses(labelled, found) if any(one.clauses for one in labelled) else {}
    if as_json:
        print_json({"texts": len(labelled), **scores})
    else:
        rows = [(name, f"{score:.1%}", (SCORES | CLAUSE_SCORES)[name]) for name, score in scores.items()]
        print_table(["Score", "Value", "Meaning"], rows, f"{len(labelled):,} texts")
