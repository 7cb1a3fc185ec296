"""Rebuild the rankers `broad` and `broad-multilingual`: python -m recipes.keyphrases DATA/keyphrases

No dev or test split is read, and nothing of www. `broad` is also fitted without each corpus in turn, into
--left-out for `benchmarks.keyphrases_unseen`, and without each fold of DUC2001, into --cross-fitted for
`benchmarks.keyphrases`.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.keyphrases_data import CROSS_FITTED, LEFT_OUT, language_of
from hsent_core import MULTILINGUAL_ENCODER
from hsent_core.encoder import DEFAULT_ENCODER, Encoder
from hsent_core.encoder.shallow import first_layers
from keyext.fitting import label
from keyext.ranker.excerpt import OPENING
from keyext.ranker.ranker import Ranker, fingerprint
from keyext.ranker.storage import DESIGNS, SHIPPED, save_ranker
from keyext.ranker.training import Example, Habits, random_network, train
from recipes.keyphrases.corpora import JOINED, training_documents
from recipes.keyphrases.format1 import ENGLISH_ONLY

LAYERS = 2


@dataclass(frozen=True)
class Recipe:
    encoder: str
    language: str | None
    parts: dict[str, tuple[float, int | None]]
    """How often each part is drawn from, and the most documents that are taken of it."""
    imitated: dict[str, float]
    """Whose habits of labelling the ranker keeps. Those who tag with single words teach it the rest."""


RECIPES = {
    "broad": Recipe(
        DEFAULT_ENCODER,
        "en",
        {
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
        },
        {"inspec": 1, "kp20k-sample": 1, "semeval2010": 1, "duc2001": 1},
    ),
    "broad-multilingual": Recipe(
        MULTILINGUAL_ENCODER,
        None,
        {
            "inspec.train": (2.0, 500),
            "kp20k-sample.train": (1.5, 600),
            "duc2001:0": (0.7, None),
            "duc2001:1": (0.7, None),
            "papyrus-fr.train": (2.0, 700),
        },
        {"inspec": 1, "kp20k-sample": 1, "duc2001": 1, "papyrus-fr": 1},
    ),
}


@dataclass(frozen=True)
class Described:
    features: list[str]
    examples: list[Example]
    fingerprints: list[str]


def corpus_of(part: str) -> str:
    return part.partition(".")[0].partition(":")[0]


def describe(data: Path, part: str, recipe: Recipe, encoder: Encoder) -> Described:
    """Each document's keyphrases, and a sample of its other candidates, which keeps all within 2 GB."""
    documents = training_documents(data, part, recipe.parts[part][1])
    names: list[str] = []
    rng, examples, fingerprints = np.random.default_rng(0), [], []
    for item in label(documents, language_of(part), encoder, DESIGNS[2]):
        names = names or [
            name for name in item.features.columns if recipe.language or not ENGLISH_ONLY.search(name)
        ]
        chance = min(1, (100 if len(item.document.text) < OPENING else 300) / len(item.labels))
        kept = item.labels | (rng.random(len(item.labels)) < chance)
        vectors = item.features.vectors[kept].astype(np.float16)
        examples.append(Example(item.features.matrix(names)[kept], vectors, item.labels[kept], 1 / chance))
        fingerprints.append(fingerprint(item.document))
    return Described(names, examples, fingerprints)


def fit_ranker(name: str, parts: dict[str, Described], without: str | None = None) -> Ranker:
    recipe = RECIPES[name]
    parts = {key: part for key, part in parts.items() if not (without and key.startswith(without))}
    corpora, features = sorted(set(map(corpus_of, parts))), next(iter(parts.values())).features
    examples = [
        replace(example, corpus=corpora.index(corpus_of(key)))
        for key, part in parts.items()
        for example in part.examples
    ]
    weights = [
        recipe.parts[key][0] / len(part.examples) for key, part in parts.items() for _ in part.examples
    ]
    lengths = [column for column, feature in enumerate(features) if feature.startswith("over_")]
    habits = Habits(lengths, [recipe.imitated.get(corpus, 0) for corpus in corpora])
    start = random_network(examples, hidden=64, projected=8)
    return Ranker(
        name=name,
        language=recipe.language,
        encoder=recipe.encoder,
        fitted_on=[f"{key} ({len(part.examples):,} documents)" for key, part in parts.items()],
        features=features,
        network=train(start, examples, steps=500, rate=4e-3, decay=0.4, weights=weights, habits=habits),
        fingerprints=frozenset(seen for part in parts.values() for seen in part.fingerprints),
        design=DESIGNS[2],
        layers=LAYERS,
        part_discount=0.5,
    )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of keyphrase sets, as JSON Lines")
    parser.add_argument("--only", nargs="+", choices=RECIPES, default=list(RECIPES))
    parser.add_argument("--left-out", type=Path, default=LEFT_OUT)
    parser.add_argument("--cross-fitted", type=Path, default=CROSS_FITTED)
    args = parser.parse_args(argv)
    for name in args.only:
        recipe = RECIPES[name]
        encoder = Encoder(first_layers(recipe.encoder, LAYERS))
        parts = {part: describe(args.data, part, recipe, encoder) for part in recipe.parts}
        paths: dict[str | None, Path] = {None: SHIPPED / f"{name}.json"}
        if name == "broad":
            paths |= {corpus: args.left_out / f"{corpus}.json" for corpus in map(corpus_of, parts)}
            paths |= {f"duc2001:{fold}": args.cross_fitted / f"broad-{fold}.json" for fold in (0, 1)}
        for without, path in paths.items():
            save_ranker(fit_ranker(name, parts, without), path)
            print(path, flush=True)


if __name__ == "__main__":
    main()
