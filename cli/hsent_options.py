"""The options that several `hsent` commands share."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from hetero_sentiment.reviews.options import DATE_ORDERS, ReadOptions

from .options import encoding_option, sheet_option, text_col_option, together

Command = Callable[..., None]

model_argument = click.argument("model", type=click.Path(path_type=Path))
data_option = click.option(
    "--data",
    required=True,
    metavar="SOURCE",
    help="A table of reviews, a folder of splits, or demo, imdb, yelp13 or yelp14.",
)
side_table_options = together(
    *(
        click.option(
            f"--{side}s", metavar="FILE", help=f"A table of {side}s' attributes, with the ids first."
        )
        for side in ("product", "user")
    )
)
attribute_options = together(
    *(
        click.option(
            f"--{side}-attribute",
            f"{side}_attributes",
            metavar="COLUMN",
            multiple=True,
            help=f"Add nodes for what this column says of the {side}, such as its {example}. Repeatable.",
        )
        for side, example in (("product", "brand"), ("user", "country"))
    ),
    click.option(
        "--feature",
        "features",
        metavar="COLUMN",
        multiple=True,
        help="A column of the review itself. Repeatable.",
    ),
    side_table_options,
)
_READING = [
    *(
        click.option(f"--{role}-col", metavar="NAME", help=f"The {role} column. A nested one is like a.b.")
        for role in ("user", "product", "date")
    ),
    text_col_option,
    sheet_option,
    encoding_option,
    click.option("--date-order", type=click.Choice(DATE_ORDERS), help="How to read 01/02/2024."),
    click.option("--skip-bad-rows", is_flag=True, help="Count and leave out rows that cannot be read."),
]
_RATINGS = [
    click.option("--rating-col", metavar="NAME", help="The rating column."),
    click.option("--rating-order", metavar="WORDS", help='A scale of words, worst first: "Poor,Fair,Good".'),
    click.option(
        "--unrated",
        metavar="VALUE",
        multiple=True,
        help="A rating that means there is none, such as 0. Or none, if all are ratings.",
    ),
    click.option(
        "--rating-scale", type=float, metavar="TOP", help="Convert ratings like 4/5 and 8/10 to this."
    ),
]


def _as_read(command: Command) -> Command:
    """Pass the flags that say how to read a table on as one `read`."""

    @wraps(command)
    def with_read(**arguments: Any) -> None:
        given = {field.name: arguments.pop(field.name, ()) for field in fields(ReadOptions)}
        command(
            read=ReadOptions(**{name: value for name, value in given.items() if value != ()}), **arguments
        )

    return with_read


read_options = together(*_READING, *_RATINGS, _as_read)
unrated_options = together(*_READING, _as_read)
