"""The `hsent` commands that show what the graph knows: `embed` and `similar`."""

from pathlib import Path
from typing import Any

import click

from hsent_core.outputs import refuse_other_table, refuse_overwrite

from .common import examples, print_json, print_table
from .hsent_options import model_argument
from .options import force_option, json_option, verbatim_option


@click.command(epilog=examples("hsent embed model --products -o vectors.parquet"))
@model_argument
@click.option("--users", is_flag=True, help="A row for each user.")
@click.option("--products", is_flag=True, help="Or for each product.")
@click.option(
    "--output", "-o", metavar="FILE", help="Its extension picks the format. [default: CSV on stdout]"
)
@verbatim_option
@force_option
def embed(model: Path, users: bool, products: bool, output: str | None, verbatim: bool, force: bool) -> None:
    """Write each user's or product's id and vector."""
    if users == products:
        raise click.UsageError("Pass either --users or --products.")
    refuse_overwrite(output, [model])
    refuse_other_table(None if force else output, "a table of vectors", ["id", "v0"])
    from hetero_sentiment import RatingModel
    from hsent_core.tables import table_writer

    vectors = RatingModel.load(model, device="cpu").embed("user" if users else "product")
    with table_writer(output, verbatim=verbatim) as write:
        write(vectors.rename_axis("id").reset_index())


@click.command(
    epilog=examples("hsent similar model --product p12\nhsent similar model --user ann --top 3 --json")
)
@model_argument
@click.option("--user", metavar="ID", help="List the users most like this one.")
@click.option("--product", metavar="ID", help="Or the products most like this one.")
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, help="How many to list.")
@json_option
def similar(model: Path, as_json: bool, **options: Any) -> None:
    """List the users or products whose reviews are most alike."""
    from hetero_sentiment import RatingModel

    found = RatingModel.load(model, device="cpu").similar(**options)
    if as_json:
        return print_json({"similar": found.to_dict("records")})
    print_table(["Id", "Similarity"], [[name, f"{cosine:.3f}"] for name, cosine in found.to_numpy()])
