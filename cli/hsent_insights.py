"""`hsent insights`."""

from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from hsent_core.atomic import refuse_overwrite
from hsent_core.errors import UsageError

from .common import examples, print_json, print_table, printable, progress_bars
from .hsent_opinions import lang_option, tagger_option, themes_option
from .hsent_options import read_options
from .options import device_option, json_option, verbatim_option


@click.command(
    epilog=examples("""
        hsent insights reviews.csv -o report.html
        hsent insights survey.xlsx --text-col Why --nps --by region --save-themes themes.toml
        hsent insights march.csv --themes themes.toml --where plan=Pro -o findings.xlsx
    """)
)
@click.argument("source", metavar="FILE")
@click.option("--output", "-o", metavar="FILE", help="The report: .html for a page, .xlsx or .json.")
@json_option
@click.option(
    "--by", metavar="COLUMN", multiple=True, help="Compare by this. Repeatable. [default: the product]"
)
@click.option("--where", metavar="COLUMN=VALUE", multiple=True, help="Only such rows. Repeatable.")
@click.option("--since", metavar="DATE", help="From this day, month or year, such as 2024-03.")
@click.option("--until", metavar="DATE", help="Up to and including this one.")
@click.option(
    "--period", type=click.Choice(["week", "month", "quarter", "year"]), help="Of the page's trends."
)
@click.option("--nps", is_flag=True, help="Read ratings from 0 to 10 as a Net Promoter Score.")
@themes_option
@click.option("--save-themes", metavar="FILE", help="Write the themes as a codebook, in TOML.")
@click.option("--mentions", metavar="FILE", help="Write the table of mentions, with their themes.")
@verbatim_option
@lang_option
@tagger_option
@device_option
@read_options
def insights(
    source: str,
    output: str | None,
    as_json: bool,
    by: tuple[str, ...],
    where: tuple[str, ...],
    save_themes: str | None,
    mentions: str | None,
    verbatim: bool,
    folder: Path | None,
    **options: Any,
) -> None:
    """Find what reviews complain about, what it costs, who differs and what has changed. It needs
    only text."""
    wanted = defaultdict(list)
    for column, equals, value in (condition.partition("=") for condition in where):
        if not equals:
            raise UsageError(f'--where is "{column}". Write it as COLUMN=VALUE.')
        wanted[column].append(value)
    written = [path for path in (output, save_themes, mentions) if path]
    if len({Path(path).resolve() for path in written}) < len(written):
        raise UsageError("Two outputs have the same name. Give each its own.")
    for path in written:
        refuse_overwrite(path, filter(None, [source, folder, options["themes"]]))
    from hetero_sentiment.analysis.api import check_output, insights
    from hsent_core.tables import table_writer

    if output:
        check_output(output)
    with (
        progress_bars() as progress,
        table_writer(mentions, verbatim=verbatim) if mentions else nullcontext() as write,
    ):
        found = insights(source, by=by or None, where=wanted, tagger=folder, progress=progress, **options)
        if write:
            write(found.mentions)
    if save_themes:
        found.save_themes(save_themes)
    if output:
        found.save(output)
    if as_json:
        return print_json(found.to_dict())
    for sentence in found.findings:
        click.echo(f"- {printable(sentence)}")
    click.echo()
    if output:
        return click.echo(f"Wrote {printable(output)}")
    rows = [
        [
            t["theme"],
            f"{t['negative']:,}",
            f"{t['positive']:,}",
            "-" if t["cost"] is None else f"{t['cost']:z.2f}",
            *example[:1],
        ]
        for t in found.to_dict()["themes"][:10]
        if (example := [*(quote["text"] for quote in t["quotes"] if quote["polarity"] == "negative"), ""])
    ]
    print_table(["Theme", "Complain", "Praise", "Cost", "A complaint"], rows)
