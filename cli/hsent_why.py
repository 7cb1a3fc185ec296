"""The `hsent` commands that say why: `aspects`, `explain` and `report`."""

from pathlib import Path
from typing import Any

import click

from hetero_sentiment.reviews.options import ReadOptions
from hsent_core.decoding import read_text
from hsent_core.outputs import refuse_overwrite

from .common import examples, print_json, print_table, printable, progress_bars
from .hsent_options import data_option, model_argument, read_options
from .options import device_option, force_option, json_option


@click.command(
    epilog=examples("""
        hsent aspects model
        hsent aspects model --product B0002E1G5C --top 20 --json
    """)
)
@model_argument
@click.option("--product", metavar="ID", help="Only what is said of this product.")
@click.option("--user", metavar="ID", help="Only what this user says.")
@click.option(
    "--top", type=click.IntRange(1), default=10, show_default=True, help="The most aspects to list."
)
@json_option
def aspects(model: Path, product: str | None, user: str | None, top: int, as_json: bool) -> None:
    """List what reviews praise and blame. The model must have been trained with --aspects."""
    if product is not None and user is not None:
        raise click.UsageError("Pass --product or --user, not both.")
    from hetero_sentiment import RatingModel

    found = RatingModel.load(model, device="cpu").aspects(product=product, user=user, top=top)
    if as_json:
        print_json({"aspects": found.to_dict("records")})
    elif found.empty:
        click.echo("These reviews mention no aspect.")
    else:
        rows = [
            [
                name,
                f"{mentions:,}",
                f"{effect:+.2f}",
                f"{low:+.2f} to {high:+.2f}",
                "".join(f'"{text}"' for text in quotations[:1]),
            ]
            for name, mentions, effect, (low, high), quotations in found.itertuples(index=False)
        ]
        print_table(["Aspect", "Mentions", "Effect", "95% interval", "Example"], rows)
        click.echo("\nEffects are in rating points. They are associations, not causes.")


@click.command(
    epilog=examples("""
        hsent explain model --user ann --product laptop-7 --text "Great battery, awful screen."
        cat review.txt | hsent explain model --text - --json
    """)
)
@model_argument
@click.option("--text", required=True, help="The review, or - to read it from standard input.")
@click.option("--user", metavar="ID", default="", help="[default: a new user]")
@click.option("--product", metavar="ID", default="", help="[default: a new product]")
@click.option(
    "--date", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="When the review was written."
)
@click.option(
    "--attribute",
    "cells",
    metavar="NAME=VALUE",
    multiple=True,
    help="Of a new product or user, or a feature.",
)
@device_option
@json_option
def explain(
    model: Path, text: str, cells: tuple[str, ...], device: str, as_json: bool, **review: Any
) -> None:
    """Split one prediction into the parts due to the text, the user and the product."""
    from hetero_sentiment import RatingModel

    if not all("=" in cell for cell in cells):
        raise click.UsageError("Write --attribute as NAME=VALUE, such as brand=Acme.")
    attributes = {name: value for name, _, value in (cell.partition("=") for cell in cells)}
    text = read_text("-") if text == "-" else text
    result = RatingModel.load(model, device=device).explain(text, attributes=attributes, **review)
    if as_json:
        print_json(result)
        return
    parts = result["parts"]
    rows = [
        ["Base rate", f"{result['base']:.2f}", ""],
        ["Text", f"{parts['text']:+.2f}", ""],
        *([["Features", f"{parts['features']:+.2f}", ""]] if "features" in parts else []),
        ["User", f"{parts['user']:+.2f}", _resting_on(result["user_reviews"])],
        ["Product", f"{parts['product']:+.2f}", _resting_on(result["product_reviews"])],
        ["Expected rating", f"{result['expected']:.2f}", f"most likely {result['predicted']:g}"],
    ]
    print_table(["Part", "Points", ""], rows)
    if result["words"]:
        click.echo(f"\n{_marked(result['text'], result['words'])}")


@click.command(epilog=examples("hsent report model --data reviews.csv -o model-report.html"))
@model_argument
@data_option
@click.option(
    "--output",
    "-o",
    type=click.Path(allow_dash=True),
    default="model-report.html",
    show_default=True,
    metavar="FILE",
)
@click.option("--split", type=click.Choice(["dev", "test"]), default="test", show_default=True)
@force_option
@device_option
@read_options
def report(
    model: Path, data: str, output: str, split: str, force: bool, device: str, read: ReadOptions
) -> None:
    """Write one self-contained HTML page on a model and its reviews."""
    refuse_overwrite(output, [model])
    from hetero_sentiment import RatingModel

    with progress_bars() as progress:
        page = RatingModel.load(model, device=device).report(
            data,
            out=None if output == "-" else output,
            split=split,
            force=force,
            read=read,
            progress=progress,
        )
    click.echo(page.encode() if output == "-" else f"Wrote {printable(output)}")


def _resting_on(reviews: int) -> str:
    return f"from {reviews or 'no'} review{'s' * (reviews != 1)}"


def _marked(text: str, words: list[dict[str, Any]]) -> str:
    """The text with each marked word as [word +0.12], and in colour on a terminal."""
    pieces, done = [], 0
    for word in words:
        mark = f"[{printable(word['text'])} {word['effect']:+.2f}]"
        pieces += [
            printable(text[done : word["start"]]),
            click.style(mark, "green" if word["effect"] > 0 else "red"),
        ]
        done = word["end"]
    return "".join(pieces) + printable(text[done:])
