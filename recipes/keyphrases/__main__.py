"""Rebuild the default rankers: python -m recipes.keyphrases DATA/keyphrases

No dev or test split is read, and nothing of www or se-robotics. The English one is also fitted without each
fold of DUC2001, into --cross-fitted for `benchmarks.keyphrases`.
"""

import argparse
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.keyphrases_data import CROSS_FITTED, language_of
from hsent_core import MULTILINGUAL_ENCODER
from hsent_core.encoder import DEFAULT_ENCODER, Encoder
from hsent_core.encoder.shallow import first_layers
from keyext.fitting import label
from keyext.ranker.excerpt import OPENING
from keyext.ranker.ranker import Ranker, fingerprint
from keyext.ranker.storage import DESIGNS, SHIPPED, save_ranker
from keyext.ranker.training import Example, random_network, train
from recipes.keyphrases.corpora import JOINED, training_documents

LAYERS = 2


@dataclass(frozen=True)
class Recipe:
    encoder: str
    language: str | None
    parts: dict[str, tuple[float, int | None]]
    """How often each part is drawn from, and the most documents that are taken of it."""
    leaning: float = 0.0
    """How far its default style is moved toward `keywords`."""


_NEWS = {
    f"duc2001:{fold}{kind}": share
    for fold in (0, 1)
    for kind, share in (("", (1.2, None)), (JOINED, (0.15, 40)))
}
RECIPES = {
    "default": Recipe(
        DEFAULT_ENCODER,
        "en",
        {
            "inspec.train": (3.0, None),
            "kp20k-sample.train": (2.0, None),
            "papyrus-en.train": (1.3, None),
            "stackexchange.train": (0.8, 2000),
            "se-cooking.train": (0.6, 1500),
            "citeulike180.train": (0.2, None),
            "semeval2010.train": (0.8, None),
            f"semeval2010.train{JOINED}": (0.15, 40),
            **_NEWS,
        },
    ),
    "default-multilingual": Recipe(
        MULTILINGUAL_ENCODER,
        None,
        {
            "inspec.train": (2.3, None),
            "kp20k-sample.train": (1.5, 1000),
            "se-cooking.train": (0.6, 1000),
            "papyrus-fr.train": (2.0, None),
            **_NEWS,
        },
        leaning=0.5,
    ),
}
STYLES = {"tags": ("stackexchange", "se-cooking"), "keywords": ("kp20k-sample",), "phrases": ("inspec",)}
"""The corpora whose labellers' habit each style is."""
# These mean something else, or nothing, in another language.
ENGLISH_ONLY = re.compile(
    "idf|starts_|ends_|adjective|participle|gerund|link|possessive|adverb|plural|capitalised|letters"
    "|vocabulary|previous_|next_"
)


@dataclass(frozen=True)
class Described:
    features: list[str]
    examples: list[Example]
    fingerprints: list[str]


def corpus_of(part: str) -> str:
    return part.partition(".")[0].partition(":")[0]


def describe(data: Path, part: str, recipe: Recipe, encoder: Encoder) -> Described:
    """Each document's keyphrases, and a sample of its other candidates, which keeps all within 4 GB."""
    documents = training_documents(data, part, recipe.parts[part][1])
    names: list[str] = []
    rng, examples, fingerprints = np.random.default_rng(0), [], []
    for item in label(documents, language_of(part), encoder, DESIGNS[3]):
        names = names or [
            name for name in item.features.columns if recipe.language or not ENGLISH_ONLY.search(name)
        ]
        chance = min(1, (100 if len(item.document.text) < OPENING else 300) / len(item.labels))
        kept = item.labels | (rng.random(len(item.labels)) < chance)
        vectors = item.features.vectors[kept].astype(np.float16)
        features = item.features.matrix(names)[kept]
        examples.append(Example(features, vectors, item.features.document, item.labels[kept], 1 / chance))
        fingerprints.append(fingerprint(item.document))
    return Described(names, examples, fingerprints)


def fit_ranker(name: str, parts: dict[str, Described], without: str | None = None) -> Ranker:
    recipe = RECIPES[name]
    parts = {key: part for key, part in parts.items() if not (without and key.startswith(without))}
    corpora, features = sorted(set(map(corpus_of, parts))), next(iter(parts.values())).features
    examples = [
        replace(example, habit=corpora.index(corpus_of(key)) + 1)
        for key, part in parts.items()
        for example in part.examples
    ]
    weights = [
        recipe.parts[key][0] / len(part.examples) for key, part in parts.items() for _ in part.examples
    ]
    start = random_network(examples, hidden=128, projected=48)
    network, habits = train(start, examples, steps=2500, rate=3e-3, decay=0.4, weights=weights)
    styles = {
        style: habits[[at for at, corpus in enumerate(corpora, 1) if corpus in own]].mean(0)
        for style, own in STYLES.items()
    }
    shift = recipe.leaning * styles["keywords"]
    return Ranker(
        name=name,
        language=recipe.language,
        encoder=recipe.encoder,
        fitted_on=[f"{key} ({len(part.examples):,} documents)" for key, part in parts.items()],
        features=features,
        network=replace(network, hidden_bias=network.hidden_bias + shift),
        fingerprints=frozenset(seen for part in parts.values() for seen in part.fingerprints),
        design=DESIGNS[3],
        layers=LAYERS,
        styles={style: habit - shift for style, habit in styles.items()},
    )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of keyphrase sets, as JSON Lines")
    parser.add_argument("--only", nargs="+", choices=RECIPES, default=list(RECIPES))
    parser.add_argument("--cross-fitted", type=Path, default=CROSS_FITTED)
    args = parser.parse_args(argv)
    for name in args.only:
        recipe = RECIPES[name]
        encoder = Encoder(first_layers(recipe.encoder, LAYERS))
        parts = {part: describe(args.data, part, recipe, encoder) for part in recipe.parts}
        paths: dict[str | None, Path] = {None: SHIPPED / f"{name}.json"}
        if name == "default":
            paths |= {f"duc2001:{fold}": args.cross_fitted / f"default-{fold}.json" for fold in (0, 1)}
        for without, path in paths.items():
            save_ranker(fit_ranker(name, parts, without), path)
            print(path, flush=True)


if __name__ == "__main__":
    main()
