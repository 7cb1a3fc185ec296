"""The flags that several `keyext` commands share."""

from typing import Any

import click

from keyext.methods import STYLES

from .options import device_option, encoding_option, sheet_option, text_col_option, together

model_options = together(
    click.option(
        "--style",
        type=click.Choice(STYLES),
        help="A word or two as on a forum, what a paper's authors list, or an indexer's full terms. "
        "[default: between them]",
    ),
    click.option(
        "--ranker", metavar="NAME|FILE", help="light, which has no encoder, or a file from keyext fit."
    ),
    click.option(
        "--lang",
        default="auto",
        metavar="CODE",
        help="en, de, es, fr, it, nl or pt. [default: auto, each text's own]",
    ),
    click.option("--encoder", metavar="NAME", help="A Hugging Face encoder, by name or folder."),
    device_option,
)
table_options = together(
    text_col_option,
    click.option("--title-col", metavar="NAME", help="A table's column of titles."),
    click.option("--id-col", metavar="NAME", help="A table's column of ids."),
    sheet_option,
    encoding_option,
)

steering_options = together(
    click.option(
        "--candidates",
        type=click.Choice(["index-terms", "terms", "nested", "pattern", "noun-chunks"]),
        help="What may be a phrase.  [default: the ranker's own, else pattern]",
    ),
    click.option("--phrases", metavar="FILE", help="Rank only the phrases in this file, one a line."),
    click.option("--stop-phrases", metavar="FILE", help="Leave out the phrases in this file, one a line."),
    click.option("--stop", multiple=True, metavar="PHRASE", help="Leave out this phrase. Repeatable."),
    click.option(
        "--seed-term", "seeds", multiple=True, metavar="TERM", help="Favour related phrases. Repeatable."
    ),
    click.option("--min-words", type=click.IntRange(1), default=1, metavar="N", help="The shortest phrase."),
    click.option("--max-words", type=click.IntRange(1), metavar="N", help="The longest phrase."),
    click.option("--diversity", type=click.FloatRange(0, 1), default=0.0, help="Trade relevance for spread."),
)


def extractor_arguments(flags: dict[str, Any], encoding: str | None) -> dict[str, Any]:
    """The arguments of `KeyphraseExtractor`, with the lists that the flags name read in."""
    from hsent_core.decoding import read_text

    def lines(path: str | None) -> list[str] | None:
        return None if path is None else read_text(path, encoding=encoding).splitlines()

    stop_phrases = [*flags["stop"], *(lines(flags["stop_phrases"]) or ())]
    others = {name: value for name, value in flags.items() if name != "stop"}
    return {**others, "phrases": lines(flags["phrases"]), "stop_phrases": stop_phrases}
