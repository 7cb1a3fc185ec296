"""Rebuild the ranker `broad`: python -m recipes.keyphrases DATA/keyphrases

No dev or test split is read, and nothing of www. It is also fitted without each corpus in turn, into
--left-out for `benchmarks.keyphrases_unseen`, and without each fold of DUC2001, into --cross-fitted for
`benchmarks.keyphrases`.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.keyphrases_data import CROSS_FITTED, LEFT_OUT
from hsent_core.encoder import DEFAULT_ENCODER, Encoder
from hsent_core.encoder.shallow import first_layers
from keyext.documents import Document
from keyext.rankers.excerpt import OPENING
from keyext.rankers.fitted import SHIPPED, Ranker, fingerprint
from keyext.training.adaptation import label
from keyext.training.optimiser import Example, random_network, train
from recipes.keyphrases.corpora import JOINED, training_documents

LAYERS = 2
# How often each part is drawn from, and the most documents that are taken of it.
PARTS = {
    "inspec.train": (2.3, None),
    "kp20k-sample.train": (2.0, None),
    "papyrus-en.train": (1.3, 1200),
    "stackexchange.train": (1.2, 2000),
    "citeulike180.train": (0.2, None),
    "semeval2010.train": (0.7, None),
    f"semeval2010.train{JOINED}": (0.2, 50),
    "duc2001:0": (0.5, None),
    "duc2001:1": (0.5, None),
    f"duc2001:0{JOINED}": (0.15, 40),
    f"duc2001:1{JOINED}": (0.15, 40),
}
WITHOUT = [
    *dict.fromkeys(part.partition(".")[0].partition(":")[0] for part in PARTS),
    "duc2001:0",
    "duc2001:1",
]


@dataclass(frozen=True)
class Described:
    features: list[str]
    examples: list[Example]
    fingerprints: list[str]


def describe(documents: list[Document], encoder: Encoder) -> Described:
    """Each document's keyphrases, and a sample of its other candidates, which keeps all within 3 GB."""
    rng, names, examples, fingerprints = np.random.default_rng(0), [], [], []
    for item in label(documents, "en", encoder, format=2):
        names = list(item.features.columns)
        chance = min(1, (100 if len(item.document.text) < OPENING else 300) / len(item.labels))
        kept = item.labels | (rng.random(len(item.labels)) < chance)
        vectors = item.features.vectors[kept].astype(np.float16)
        examples.append(Example(item.features.matrix(names)[kept], vectors, item.labels[kept], 1 / chance))
        fingerprints.append(fingerprint(item.document))
    return Described(names, examples, fingerprints)


def fit_ranker(parts: dict[str, Described], without: str | None = None) -> Ranker:
    parts = {name: part for name, part in parts.items() if not (without and name.startswith(without))}
    examples = [example for part in parts.values() for example in part.examples]
    weights = [PARTS[name][0] / len(part.examples) for name, part in parts.items() for _ in part.examples]
    start = random_network(examples, hidden=64, projected=8)
    return Ranker(
        name="broad",
        language="en",
        encoder=DEFAULT_ENCODER,
        fitted_on=[f"{name} ({len(part.examples):,} documents)" for name, part in parts.items()],
        features=next(iter(parts.values())).features,
        network=train(start, examples, steps=1000, rate=4e-3, decay=0.4, weights=weights),
        fingerprints=frozenset(seen for part in parts.values() for seen in part.fingerprints),
        format=2,
        layers=LAYERS,
        part_discount=0.5,
    )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of keyphrase sets, as JSON Lines")
    parser.add_argument("--left-out", type=Path, default=LEFT_OUT)
    parser.add_argument("--cross-fitted", type=Path, default=CROSS_FITTED)
    args = parser.parse_args(argv)
    encoder = Encoder(first_layers(DEFAULT_ENCODER, LAYERS))
    parts = {
        name: describe(training_documents(args.data, name, most), encoder)
        for name, (_, most) in PARTS.items()
    }
    for without in (None, *WITHOUT):
        corpus, _, fold = (without or "").partition(":")
        path = args.left_out / f"{corpus}.json" if corpus else SHIPPED / "broad.json"
        path = args.cross_fitted / f"broad-{fold}.json" if fold else path
        fit_ranker(parts, without).save(path)
        print(path, flush=True)


if __name__ == "__main__":
    main()
