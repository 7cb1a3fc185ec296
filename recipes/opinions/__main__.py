"""Fits the shipped opinion taggers: python -m recipes.opinions DATA"""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from hetero_sentiment.opinions.labels import Aspect, Labelled
from hetero_sentiment.opinions.network import Network
from hetero_sentiment.opinions.storage import TaggerFolder, write_tagger
from hsent_core import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from hsent_core.encoder import Encoder
from hsent_core.encoder.adapters import Weights
from recipes.opinions import training
from recipes.opinions.calibration import Encoded, calibrated, shortened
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

    if not (out / "english").exists():
        english = training.english(data, corpus, real, out / "english.checkpoint")
        heads = calibrated_heads(english, DEFAULT_ENCODER, "english", kept_back, data)
        varied = Encoded(real[::3], review_encoder(english, DEFAULT_ENCODER))
        write_tagger(
            out / "english", DEFAULT_ENCODER, english.weights()[0], shortened(heads, varied.clauses())
        )
    teacher = TaggerFolder.open(out / "english")
    multilingual = training.multilingual(data, corpus, real, teacher, out / "multilingual.checkpoint")
    heads = calibrated_heads(multilingual, MULTILINGUAL_ENCODER, "multilingual", kept_back, data)
    write_tagger(out / "multilingual", MULTILINGUAL_ENCODER, multilingual.weights()[0], heads)


def review_encoder(network: Network, base: str) -> Encoder:
    """As users get it, through the adapter's rounding."""
    with TemporaryDirectory() as folder:
        write_tagger(path := Path(folder, "tagger"), base, *network.weights())
        return Encoder(TaggerFolder.open(path).encoder(), precision="float32")


def calibrated_heads(network: Network, base: str, name: str, clauses: list[Labelled], data: Path) -> Weights:
    dev = labelled_sets(data, _TERMS[name], "dev")
    terms = [
        Labelled(text, [Aspect(one["start"], one["end"], one["polarity"]) for one in aspects])
        for text, aspects in dev.loc[~dev["domain"].isin(LEFT_OUT), ["text", "aspects"]].to_numpy()
    ]
    encoder = review_encoder(network, base)
    return calibrated(network.weights()[1], Encoded(clauses, encoder), Encoded(terms, encoder))


if __name__ == "__main__":
    main()
