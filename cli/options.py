"""The options that both commands have."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click


def together(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
device_option = click.option(
    "--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", help="Where the encoder runs."
)
encoding_option = click.option(
    "--encoding", metavar="NAME", help="If it is not UTF-8, UTF-16 or Windows-1252."
)
text_col_option = click.option(
    "--text-col", multiple=True, metavar="NAME", help="The text column. Repeat it to join several."
)
sheet_option = click.option(
    "--sheet", multiple=True, metavar="NAME", help="Repeatable. [default: all with the same columns]"
)
force_option = click.option(
    "--force", is_flag=True, help="Replace an output even if it is a file of another kind."
)
verbatim_option = click.option(
    "--verbatim", is_flag=True, help="In CSV, do not guard cells that a spreadsheet would run."
)
ray_options = together(
    click.option("--ray", is_flag=True, help="Share the work on the texts among Ray's workers."),
    click.option("--ray-address", metavar="ADDRESS", help="The Ray cluster to use. Implies --ray."),
)
