"""The options that several `hsent` commands share."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from hetero_sentiment.reviews.options import DATE_ORDERS, ReadOptions

Command = Callable[..., None]

model_argument = click.argument("model", type=click.Path(path_type=Path))
data_option = click.option(
    "--data",
    required=True,
    metavar="SOURCE",
    help="A table of reviews, a folder of splits, or demo, imdb, yelp13 or yelp14.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
device_option = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    help="Where the encoder runs. The graph stays on the CPU.",
)

_READ_OPTIONS = [
    *(
        click.option(f"--{role}-col", metavar="NAME", help=f"The {role} column. A nested one is like a.b.")
        for role in ("user", "product", "rating", "date")
    ),
    click.option(
        "--text-col", metavar="NAME", multiple=True, help="The text column. Repeat it to join several."
    ),
    click.option("--rating-order", metavar="WORDS", help='A scale of words, worst first: "Poor,Fair,Good".'),
    click.option("--unrated", metavar="VALUE", multiple=True, help="A rating that means none, such as 0."),
    click.option("--encoding", metavar="NAME", help="If the file is not UTF-8, UTF-16 or Windows-1252."),
    click.option("--date-order", type=click.Choice(DATE_ORDERS), help="How to read 01/02/2024."),
    click.option(
        "--rating-scale", type=float, metavar="TOP", help="Convert ratings like 4/5 and 8/10 to this."
    ),
    click.option("--skip-bad-rows", is_flag=True, help="Count and leave out rows that cannot be read."),
]


def ray_options(command: Command) -> Command:
    flag = click.option("--ray", is_flag=True, help="Share the work on the texts among Ray's workers.")
    address = click.option("--ray-address", metavar="ADDRESS", help="The Ray cluster to use. Implies --ray.")
    return flag(address(command))


def read_options(command: Command) -> Command:
    """Add the flags that say how to read a table, and pass them on as one `read`."""

    @wraps(command)
    def with_read(**arguments: Any) -> None:
        given = {field.name: arguments.pop(field.name) for field in fields(ReadOptions)}
        read = ReadOptions(**{name: value for name, value in given.items() if value != ()})
        command(read=read, **arguments)

    for option in reversed(_READ_OPTIONS):
        with_read = option(with_read)
    return with_read
