"""`hsent insights`."""

from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from hetero_sentiment.analysis.destinations import check_report
from hsent_core.errors import UsageError
from hsent_core.outputs import refuse_edited_file, refuse_other_table, refuse_overwrite

from .common import examples, print_json, print_table, printable, progress_bars
from .hsent_opinions import lang_option, tagger_option, themes_option
from .hsent_options import read_options
from .options import device_option, force_option, json_option, verbatim_option


@click.command(
    epilog=examples("""
        hsent insights reviews.csv -o report.html
        hsent insights survey.xlsx --text-col Why --nps --by region --save-themes themes.toml
        hsent insights all.csv --themes themes.toml --since 2024-09 -o findings.xlsx
    """)
)
@click.argument("source", metavar="FILE")
@click.option("--output", "-o", metavar="FILE", help="The report: .html for a page, .xlsx or .json.")
@json_option
@click.option(
    "--by",
    metavar="COLUMN",
    multiple=True,
    help="Compare by this, or by field. Repeatable. [default: the product]",
)
@click.option("--where", metavar="COLUMN=VALUE", multiple=True, help="Only such rows. Repeatable.")
@click.option("--since", metavar="DATE", help="From this day, month or year, against the time before.")
@click.option("--until", metavar="DATE", help="Up to and including this one.")
@click.option(
    "--period", type=click.Choice(["week", "month", "quarter", "year"]), help="Of the page's trends."
)
@click.option("--nps", is_flag=True, help="Read ratings from 0 to 10 as a Net Promoter Score.")
@themes_option
@click.option(
    "--corrections", metavar="FILE", help="A table from --mentions, with themes, issues or tones edited."
)
@click.option("--save-themes", metavar="FILE", help="Write the themes as a codebook, in TOML.")
@click.option("--mentions", metavar="FILE", help="Write the table of mentions, with their themes.")
@click.option("--keep-repeats", is_flag=True, help="Count each copy of a review.")
@click.option(
    "--no-redact",
    "redact",
    flag_value=False,
    default=True,
    help="Show e-mail addresses, and phone and card numbers.",
)
@force_option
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
    force: bool,
    folder: Path | None,
    **options: Any,
) -> None:
    """Find what is wrong, what it costs, who differs and what has changed. It needs only text."""
    wanted = defaultdict(list)
    for column, equals, value in (condition.partition("=") for condition in where):
        if not equals:
            raise UsageError(f'--where is "{column}". Write it as COLUMN=VALUE.')
        wanted[column].append(value)
    written = [path for path in (output, save_themes, mentions) if path]
    if len({Path(path).resolve() for path in written}) < len(written):
        raise UsageError("Two outputs have the same name. Give each its own.")
    for path in written:
        # A codebook may be brought up to date in place: the new one has all that it had.
        codebook = options["themes"] if path != save_themes or not force else None
        refuse_overwrite(path, filter(None, [source, folder, codebook, options["corrections"]]))
    if output:
        check_report(output, force=force)
    refuse_edited_file(None if force else save_themes)
    refuse_other_table(None if force else mentions, "a table of mentions", ["polarity", "clause", "theme"])
    from hetero_sentiment import insights
    from hetero_sentiment.analysis.themes.corrections import refuse_edited
    from hsent_core.tables import table_writer

    if mentions and not force:
        refuse_edited(mentions)
    with (
        progress_bars() as progress,
        table_writer(mentions, verbatim=verbatim) if mentions else nullcontext() as write,
    ):
        found = insights(source, by=by or None, where=wanted, tagger=folder, progress=progress, **options)
        if write:
            write(found.mentions)
    if save_themes:
        found.save_themes(save_themes, force=force)
    if output:
        found.save(output, force=force)
    if as_json:
        return print_json(found.to_dict())
    for sentence in found.findings + found.notes:
        click.echo(f"- {printable(sentence)}")
    click.echo()
    if output:
        return click.echo(f"Wrote {printable(output)}")
    rows = [
        [
            row.issue,
            row.theme,
            f"{row.reviews:,}",
            f"{row.cost:z.2f}" if row.cost_interval and row.cost_interval[0] > 0 else "-",
        ]
        for row in found.issues[:15].itertuples()
    ]
    print_table(["Issue", "Theme", "Reviews", "Cost"], rows)
