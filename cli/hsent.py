"""The `hsent` command."""

import time
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from hetero_sentiment.ratings.families import PARTS, PRESETS
from hetero_sentiment.reviews.options import SPLIT_METHODS, ReadOptions
from hsent_core.locks import claimed
from hsent_core.outputs import refuse_other_table, refuse_overwrite

from .common import Tool, examples, print_json, printable, progress_bars, speaks
from .hsent_cache import cache
from .hsent_graph import embed, similar
from .hsent_insights import insights
from .hsent_opinions import opinions, tagger
from .hsent_options import (
    attribute_options,
    data_option,
    model_argument,
    read_options,
    side_table_options,
    unrated_options,
)
from .hsent_serve import serve
from .hsent_tables import print_degrees, print_scores, print_summary
from .hsent_why import aspects, explain, report
from .options import device_option, force_option, json_option, ray_options, verbatim_option


@click.group(
    "hsent",
    cls=Tool,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=examples("""
        hsent insights reviews.csv -o report.html
        hsent train --data reviews.csv --out model
        hsent predict model new.csv -o predicted.csv
        hsent report model --data reviews.csv -o model-report.html
    """),
)
@click.version_option(package_name="hetero-sentiment")
def main() -> None:
    """Find what reviews praise and blame, and predict ratings from the text and who wrote it about what."""


@main.command(
    epilog=examples("""
        hsent train --data demo
        hsent train --data reviews.xlsx --out model --aspects
        hsent train --data beer.csv --products beers.csv --product-attribute brewery
        hsent train --data yelp14 --preset paper --without graph
    """)
)
@data_option
@click.option(
    "--out", "-o", type=click.Path(path_type=Path), help="The model folder. [default: one in runs/]"
)
@click.option(
    "--preset",
    type=click.Choice(["auto", *PRESETS]),
    help="fast freezes the encoder and best fine-tunes it. The rest are published rivals. "
    "[default: auto, best on a GPU]",
)
@attribute_options
@click.option("--without", type=click.Choice(PARTS), multiple=True, help="Leave a part out. Repeatable.")
@click.option("--aspects", is_flag=True, help="Add what reviews talk about to the graph, for hsent aspects.")
@click.option("--themes", metavar="FILE", help="A codebook whose themes are the aspects. Implies --aspects.")
@click.option("--encoder", metavar="NAME", help="A Hugging Face name or folder, or review.")
@click.option("--epochs", type=click.IntRange(1), help="The most epochs of the last stage.")
@click.option("--seed", type=click.IntRange(0), help="Of the split and of training. [default: 0]")
@click.option(
    "--split-by", type=click.Choice(SPLIT_METHODS), help="[default: the data's own split, or else random]"
)
@click.option("--config", type=click.Path(path_type=Path), help="A TOML file of settings. Flags override it.")
@click.option("--resume", is_flag=True, help="Continue the same command's run from its last checkpoint.")
@ray_options
@device_option
@json_option
@read_options
def train(
    data: str, out: Path | None, without: tuple[str, ...], aspects: bool, as_json: bool, **options: Any
) -> None:
    """Train a model, and score it on the dev and test splits."""
    began = time.monotonic()
    from hetero_sentiment import train
    from hetero_sentiment.ratings.training.checkpoints import run_folder

    folder = (
        nullcontext(out) if out else run_folder(Path("runs"), data, resume=options["resume"], claim=speaks())
    )
    with folder as out, progress_bars() as progress:
        model = train(
            data, out=out, without=without or None, aspects=aspects or None, progress=progress, **options
        )
    if not speaks():
        return
    results = {split: model.metrics[split] for split in ("dev", "test")}
    text_only = model.metrics["text_only"]
    if as_json:
        print_json(
            {"model": str(out), "seconds": time.monotonic() - began, **results, "text_only": text_only}
        )
    else:
        print_scores({split: result for split, result in results.items() if result}, text_only)
        click.echo(f"\nSaved the model in {printable(out)} after {time.monotonic() - began:.0f} s")


@main.command(
    epilog=examples("""
        hsent evaluate model --data reviews.csv
        hsent evaluate model --data reviews.csv --split dev --json
    """)
)
@model_argument
@data_option
@click.option("--split", type=click.Choice(["train", "dev", "test"]), default="test", show_default=True)
@device_option
@json_option
@read_options
def evaluate(model: Path, data: str, split: str, device: str, as_json: bool, read: ReadOptions) -> None:
    """Score a model on reviews that it has not learnt from."""
    from hetero_sentiment import RatingModel

    with progress_bars() as progress:
        result = RatingModel.load(model, device=device).evaluate(
            data, split=split, read=read, progress=progress
        )
    if as_json:
        print_json(result)
    else:
        print_scores({split: result})
        print_degrees(result)


@main.command(
    epilog=examples("""
        hsent predict model new.csv -o predicted.xlsx
        cat new.jsonl | hsent predict model - > predicted.csv
        hsent predict model huge.parquet -o predicted.parquet --ray
    """)
)
@model_argument
@click.argument("source", metavar="REVIEWS")
@click.option(
    "--output", "-o", metavar="FILE", help="Its extension picks the format. [default: CSV on stdout]"
)
@verbatim_option
@force_option
@ray_options
@device_option
@unrated_options
def predict(
    model: Path, source: str, output: str | None, verbatim: bool, force: bool, **options: Any
) -> None:
    """Add a predicted rating and its probabilities to every row of a table of any size."""
    refuse_overwrite(output, [source, model])
    refuse_other_table(None if force else output, "a table of predictions", ["predicted", "expected"])
    from hetero_sentiment.ratings.streaming import predict_file
    from hsent_core.tables import table_writer
    from hsent_core.workers import Workers

    workers = Workers(options.pop("ray"), options.pop("ray_address"))
    with progress_bars() as progress, table_writer(output, verbatim=verbatim) as write:
        done = 0
        for rows in predict_file(model, source, workers=workers, **options):
            write(rows)
            done += len(rows)
            progress("Predicting", done, None)


@main.command(epilog=examples("hsent inspect --data reviews.csv\nhsent inspect --data yelp14 --json"))
@data_option
@json_option
@read_options
def inspect(data: str, as_json: bool, read: ReadOptions) -> None:
    """Show what a data set holds, as training would read it."""
    from hetero_sentiment.reviews.summary import summarize
    from hetero_sentiment.reviews.table import load_reviews

    with progress_bars() as progress:
        reviews = load_reviews(data, read, progress=progress)
    if as_json:
        print_json(summarize(reviews))
    else:
        print_summary(reviews.name, summarize(reviews))


@main.command(epilog=examples("hsent update model this-week.csv --out model2"))
@model_argument
@click.argument("source", metavar="REVIEWS")
@click.option("--out", "-o", required=True, type=click.Path(path_type=Path), help="The new model's folder.")
@side_table_options
@device_option
@read_options
def update(model: Path, source: str, out: Path, device: str, **options: Any) -> None:
    """Add rated reviews, users and products to a model's graph, without retraining."""
    refuse_overwrite(out, [model, source])
    with claimed(out), progress_bars() as progress:  # Before the imports, which take seconds.
        from hetero_sentiment import RatingModel

        RatingModel.load(model, device=device).update(source, progress=progress, **options).save(out)
    click.echo(f"Saved the model in {printable(out)}")


@main.command(epilog=examples("hsent forget model --user u123 --out model2"))
@model_argument
@click.option("--user", metavar="ID", help="The user to remove.")
@click.option("--product", metavar="ID", help="Or the product to remove.")
@click.option("--out", "-o", required=True, type=click.Path(path_type=Path), help="The new model's folder.")
def forget(model: Path, user: str | None, product: str | None, out: Path) -> None:
    """Remove a user or a product from a model, with its reviews, mentions and quotations."""
    refuse_overwrite(out, [model])
    with claimed(out):
        from hetero_sentiment import RatingModel

        RatingModel.load(model, device="cpu").forget(user=user, product=product).save(out)
    click.echo(
        f"Saved the model in {printable(out)}. Its weights keep what they learnt from those reviews until "
        f"you train again. To finish, delete {printable(model)} and run hsent cache --clear."
    )


for command in (aspects, cache, embed, explain, insights, report, serve, similar, opinions, tagger):
    main.add_command(command)
