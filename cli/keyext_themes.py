"""`keyext themes`."""

from contextlib import nullcontext
from typing import Any

import click

import keyext
from hsent_core.outputs import refuse_edited_file, refuse_other_table, refuse_overwrite

from .common import examples, print_json, print_table, progress_bars
from .keyext_options import table_options
from .options import device_option, force_option, json_option


@click.command(
    epilog=examples("""
        keyext themes docs/ --top 10 --save-themes themes.toml
        keyext themes tickets.csv --themes themes.toml -o assigned.csv --json
    """)
)
@click.argument("sources", nargs=-1, required=True)
@click.option(
    "--top", type=click.IntRange(1), default=15, show_default=True, metavar="N", help="The most themes."
)
@click.option("-o", "--output", metavar="FILE", help="Write each document's theme as a table.")
@click.option("--themes", "given", metavar="FILE", help="Sort the documents into these themes.")
@click.option("--save-themes", "saved", metavar="FILE", help="Write the themes, in TOML.")
@click.option("--lang", default="auto", metavar="CODE", help="As for rank.")
@force_option
@device_option
@table_options
@json_option
def themes(
    sources: tuple[str, ...],
    top: int,
    output: str | None,
    given: str | None,
    saved: str | None,
    lang: str,
    force: bool,
    device: str,
    as_json: bool,
    **reading: Any,
) -> None:
    """Group documents into themes, each with its size, phrases and typical documents."""
    refuse_overwrite(output, filter(None, [*sources, given]))
    refuse_overwrite(saved, sources)
    refuse_other_table(None if force else output, "a table of themes", ["id", "theme"])
    refuse_edited_file(None if force else saved)
    import pandas as pd

    from hsent_core.tables import table_writer
    from keyext.themes.grouping import group_documents
    from keyext.themes.storage import read_themes, write_themes

    known = read_themes(given) if given else None
    with progress_bars() as progress, table_writer(output) if output else nullcontext() as write:
        documents = keyext.read_documents(sources, **reading)
        found = group_documents(documents, top, known, lang=lang, device=device, progress=progress)
        if write:
            write(pd.DataFrame(found.assigned, columns=["id", "theme"]))
    if saved:
        write_themes(saved, found.examples)
    if as_json:
        return print_json({"documents": len(found.assigned), "themes": list(map(vars, found.themes))})
    rows = ([one.theme, f"{one.documents:,}", " | ".join(one.titles)] for one in found.themes)
    print_table(["Theme", "Documents", "Typical"], rows, f"{len(found.assigned):,} documents")
