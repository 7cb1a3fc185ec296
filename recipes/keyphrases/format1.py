"""Rebuild the rankers of format 1 and the word frequencies: python -m recipes.keyphrases.format1 DATA

No test split is read. For DUC2001 and www, which have none, each ranker is also fitted without
each fold, and written to --cross-fitted for `benchmarks.keyphrases` to score that fold with.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.keyphrases_data import CROSS_FITTED, read_set
from hsent_core import MULTILINGUAL_ENCODER
from hsent_core.encoder import DEFAULT_ENCODER, Encoder
from keyext.documents import Document
from keyext.fitting import Labelled, label
from keyext.methods import frequencies
from keyext.ranker.ranker import Ranker, fingerprint
from keyext.ranker.storage import DESIGNS, SHIPPED, save_ranker
from keyext.ranker.training import random_network, train
from keyext.text.candidates import CandidateFinder
from recipes.keyphrases.corpora import JOINED, joined

COUNTED = ["inspec.train", "inspec.dev", "semeval2010.train"]
SCIENCE = {
    "inspec.train": 1.4,
    "inspec.dev": 0.7,
    "semeval2010.train": 0.8,
    f"semeval2010.train{JOINED}": 0.3,
}
NEWS = {"duc2001": 1.0, f"duc2001{JOINED}": 0.3}
EVERYTHING = {**SCIENCE, **NEWS, "www": 1.5}
# These mean something else, or nothing, in another language.
ENGLISH_ONLY = re.compile(
    "idf|starts_|ends_|adjective|participle|gerund|link|possessive|adverb|plural|capitalised|letters"
    "|vocabulary|previous_|next_"
)


@dataclass(frozen=True)
class Recipe:
    shares: dict[str, float]
    """How often each set is drawn from."""
    encoder: str | None = DEFAULT_ENCODER
    language: str | None = "en"
    hidden: int = 64
    projected: int = 4
    steps: int = 1300


RECIPES = {
    "general": Recipe(EVERYTHING),
    "science": Recipe(SCIENCE, steps=900),
    "news": Recipe({"inspec.train": 0.3, "semeval2010.train": 0.1, **NEWS}, projected=2, steps=500),
    "light": Recipe(EVERYTHING, encoder=None),
    "multilingual": Recipe(
        {"inspec.dev": 0.7, **NEWS, "www": 1.0}, MULTILINGUAL_ENCODER, None, hidden=32, steps=600
    ),
}


def count_frequencies(documents: list[Document]) -> None:
    counts: Counter[str] = Counter()
    for analysis in CandidateFinder("en", "nested").analyse(documents):
        words = {key for key in analysis.words.keys if key.isalpha()}
        counts.update(words | {c.key for c in analysis.candidates if " " in c.key})
    by_count = defaultdict(list)
    for key, count in sorted(counts.items()):
        if count >= frequencies.RAREST:
            by_count[count].append(key)
    table = {"documents": len(documents), "counts": {n: "|".join(by_count[n]) for n in sorted(by_count)}}
    frequencies.TABLE.write_text(json.dumps(table, indent=0) + "\n")


def fit_ranker(name: str, recipe: Recipe, sets: dict[str, list[Labelled]]) -> Ranker:
    everything = [item for items in sets.values() for item in items]
    features = list(everything[0].features.columns)
    if recipe.language is None:
        features = [feature for feature in features if not ENGLISH_ONLY.search(feature)]
    examples = [item.example(features) for item in everything]
    weights = [recipe.shares[part] / len(items) for part, items in sets.items() for _ in items]
    start = random_network(examples, hidden=recipe.hidden, projected=recipe.projected)
    network = train(start, examples, steps=recipe.steps, rate=4e-3, decay=0.4, weights=weights)
    fitted_on = [f"{part} ({len(items):,} documents)" for part, items in sets.items()]
    seen = frozenset(fingerprint(item.document) for item in everything)
    return Ranker(name, DESIGNS[1], recipe.language, recipe.encoder, fitted_on, features, network, seen)


def labeller(data: Path) -> Callable[[str, int | None, str | None], list[Labelled]]:
    @cache
    def labelled(part: str, fold: int | None, encoder: str | None) -> list[Labelled]:
        documents = read_set(data, part.removesuffix(JOINED))[fold]
        documents = joined(documents) if part.endswith(JOINED) else documents
        return list(label(documents, "en", Encoder(encoder) if encoder else None, DESIGNS[1]))

    return labelled


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of keyphrase sets, as JSON Lines")
    parser.add_argument(
        "--only", nargs="+", choices=["frequencies", *RECIPES], default=["frequencies", *RECIPES]
    )
    parser.add_argument("--cross-fitted", type=Path, default=CROSS_FITTED)
    args = parser.parse_args(argv)
    if "frequencies" in args.only:
        count_frequencies([document for part in COUNTED for document in read_set(args.data, part)[None]])
    labelled = labeller(args.data)
    for name, recipe in ((name, RECIPES[name]) for name in args.only if name in RECIPES):
        folds = {part: list(read_set(args.data, part.removesuffix(JOINED))) for part in recipe.shares}
        for held_out in (-1, 0, 1):
            sets = {
                part: [
                    item
                    for fold in folds[part]
                    if fold != held_out
                    for item in labelled(part, fold, recipe.encoder)
                ]
                for part in recipe.shares
            }
            path = SHIPPED / f"{name}.json" if held_out < 0 else args.cross_fitted / f"{name}-{held_out}.json"
            save_ranker(fit_ranker(name, recipe, sets), path)
            print(path, flush=True)


if __name__ == "__main__":
    main()
