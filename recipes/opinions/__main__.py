"""Fits the shipped opinion taggers: python -m recipes.opinions DATA

It reads DATA/aspects/SET/SPLIT.jsonl.gz, in the layout of `hsent tagger fit`, and DATA/reviews/mixed.csv.gz,
with `domain`, `rating`, `split` and `text`. To ship the results, copy `english` and `multilingual` from
runs/taggers to hetero_sentiment/opinions/shipped.
"""

import logging
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np

from hetero_sentiment.opinions.batches import Tokens
from hetero_sentiment.opinions.mentions import Thresholds
from hetero_sentiment.opinions.network import Network, Schedule
from hetero_sentiment.opinions.storage import TaggerFolder, write_tagger
from hsent_core import DEFAULT_ENCODER
from hsent_core.encoder import Encoder
from recipes.opinions.corpus import read_corpus
from recipes.opinions.examples import examples


@dataclass(frozen=True)
class Plan:
    encoder: str
    schedule: Schedule
    repeats: dict[str, float]
    only_polarity: set[str]
    thresholds: Thresholds
    start: str | None = None
    """The earlier plan whose tagger this one trains further. The result is the mean of the two."""


_FIRST = Plan(
    DEFAULT_ENCODER,
    Schedule(1.8e-4, 640, masked=0.05, frozen_layers=1),
    {"semeval14": 6, "dmaste": 2.1, "mams": 0.3, "oats": 0.45, "mabsa": 0.7, "tones": 4, "rated": 0.13},
    {"oats/food", "mabsa/food", "mabsa/restaurant", "mabsa/laptop", "mabsa/sight"},
    Thresholds(),
)
PLANS = {
    "english-first": _FIRST,
    "english": replace(
        _FIRST,
        schedule=replace(_FIRST.schedule, learning_rate=1.2e-4, seed=1),
        repeats={kind: times / 4 for kind, times in _FIRST.repeats.items()} | {"contrasts": 1},
        start="english-first",
    ),
    "multilingual": Plan(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        Schedule(2e-4, 448, frozen_layers=6),
        {"translated": 0.8, "mabsa": 0.4, "dmaste": 0.4, "tones": 3, "rated": 0.04},
        set(),
        Thresholds(term=0.3),
    ),
}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), default="runs/taggers", show_default=True)
@click.option("--only", "names", type=click.Choice(list(PLANS)), multiple=True, default=list(PLANS))
def main(data: Path, out: Path, names: tuple[str, ...]) -> None:
    """DATA holds aspects/SET/SPLIT.jsonl.gz and reviews/mixed.csv.gz. A stopped run resumes."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("hetero_sentiment").setLevel(logging.DEBUG)
    corpus = read_corpus(data)
    for name in (name for name in names if not (out / name).exists()):
        plan, checkpoint = PLANS[name], out / f"{name}.checkpoint"
        taught, repeats = zip(*examples(corpus, plan.repeats, plan.only_polarity), strict=True)
        start = TaggerFolder.open(out / plan.start) if plan.start else None
        encoder = Encoder(start.encoder() if start else plan.encoder)
        tokens, network = Tokens.of([example.text for example in taught], encoder), Network(encoder)
        network.load_heads(start.heads if start else {})
        click.echo(f"{name}: about {tokens.lengths @ repeats:,.0f} tokens to read")
        before = deepcopy(network.state_dict())
        network.fit(taught, tokens, np.array(repeats), plan.schedule, checkpoint=checkpoint)
        if start:
            network.load_state_dict(
                {key: (before[key] + now) / 2 for key, now in network.state_dict().items()}
            )
        write_tagger(out / name, plan.encoder, *network.weights(), plan.thresholds)
        checkpoint.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
