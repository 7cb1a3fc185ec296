"""Fits the shipped opinion taggers: python -m recipes.opinions DATA"""

import logging
from pathlib import Path

import click

from hetero_sentiment.opinions.labels import Aspect, Labelled
from hetero_sentiment.opinions.network import Network
from hetero_sentiment.opinions.storage import TaggerFolder, write_tagger
from hsent_core import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from hsent_core.encoder import Encoder
from recipes.opinions import training
from recipes.opinions.calibration import Encoded, calibrated, principal_axes, shortened
from recipes.opinions.clauses import real_clauses
from recipes.opinions.corpus import KEPT_BACK, LEFT_OUT, labelled_sets, read_corpus

_TERMS = {
    "english": ["semeval14-restaurants", "semeval14-laptops", "dmaste-beauty", "dmaste-home"],
    "multilingual": ["mabsa-de", "mabsa-fr", "mabsa-es"],
}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), default="runs/taggers", show_default=True)
def main(data: Path, out: Path) -> None:
    """DATA holds aspects/, clauses/, reviews/ and themes/. A stopped run resumes."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    for package in ("hetero_sentiment", "recipes"):
        logging.getLogger(package).setLevel(logging.DEBUG)
    corpus = read_corpus(data)
    labelled = list(real_clauses(data, corpus))
    real = [one for domain, one in labelled if domain not in KEPT_BACK]
    kept_back = [one for domain, one in labelled if domain in KEPT_BACK]
    corpus = corpus[~corpus["domain"].isin(KEPT_BACK)]

    english = training.english(data, corpus, real, out / "english.checkpoint")
    varied = Encoded(real[::3], review_encoder(english, DEFAULT_ENCODER, out / "english"))
    axes = principal_axes(english.weights()[1], varied.clauses())
    finish(english, DEFAULT_ENCODER, out / "english", axes, kept_back, data)
    multilingual = training.multilingual(data, corpus, real, english, out / "multilingual.checkpoint")
    finish(multilingual, MULTILINGUAL_ENCODER, out / "multilingual", axes, kept_back, data)


def review_encoder(network: Network, base: str, folder: Path) -> Encoder:
    """As users get it, through the adapter's rounding."""
    write_tagger(folder, base, *network.weights())
    return Encoder(TaggerFolder.open(folder).encoder(), precision="float32")


def finish(
    network: Network, base: str, folder: Path, axes: dict, clauses: list[Labelled], data: Path
) -> None:
    dev = labelled_sets(data, _TERMS[folder.name], "dev")
    terms = [
        Labelled(text, [Aspect(one["start"], one["end"], one["polarity"]) for one in aspects])
        for text, aspects in dev.loc[~dev["domain"].isin(LEFT_OUT), ["text", "aspects"]].to_numpy()
    ]
    encoder, (tuned, heads) = review_encoder(network, base, folder), network.weights()
    heads = dict(calibrated(heads, Encoded(clauses, encoder), Encoded(terms, encoder)))
    write_tagger(folder, base, tuned, shortened(heads, axes))


if __name__ == "__main__":
    main()
