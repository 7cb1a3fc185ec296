"""Rebuild the ranker `light` and the word frequencies: python -m recipes.keyphrases.light DATA/keyphrases

No test split is read. For DUC2001 and www, which have none, it is also fitted without each fold, and written
to --cross-fitted for `benchmarks.keyphrases` to score that fold with.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from benchmarks.keyphrases_data import CROSS_FITTED, read_set
from keyext.documents import Document
from keyext.fitting import Labelled, label
from keyext.methods import frequencies
from keyext.ranker.ranker import Ranker, fingerprint
from keyext.ranker.storage import DESIGNS, SHIPPED, save_ranker
from keyext.ranker.training import random_network, train
from keyext.text.candidates import CandidateFinder
from recipes.keyphrases.corpora import JOINED, joined

COUNTED = ["inspec.train", "inspec.dev", "semeval2010.train"]
SHARES = {
    "inspec.train": 1.4,
    "inspec.dev": 0.7,
    "semeval2010.train": 0.8,
    f"semeval2010.train{JOINED}": 0.3,
    "duc2001": 1.0,
    f"duc2001{JOINED}": 0.3,
    "www": 1.5,
}
"""How often each set is drawn from."""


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


def fit_ranker(sets: dict[str, list[Labelled]]) -> Ranker:
    everything = [item for items in sets.values() for item in items]
    features = list(everything[0].features.columns)
    examples = [item.example(features) for item in everything]
    weights = [SHARES[part] / len(items) for part, items in sets.items() for _ in items]
    start = random_network(examples, hidden=64, projected=0)
    network, _ = train(start, examples, steps=1300, rate=4e-3, decay=0.4, weights=weights)
    fitted_on = [f"{part} ({len(items):,} documents)" for part, items in sets.items()]
    seen = frozenset(fingerprint(item.document) for item in everything)
    return Ranker("light", DESIGNS[1], "en", None, fitted_on, features, network, seen)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of keyphrase sets, as JSON Lines")
    parser.add_argument("--cross-fitted", type=Path, default=CROSS_FITTED)
    args = parser.parse_args(argv)
    count_frequencies([document for part in COUNTED for document in read_set(args.data, part)[None]])
    folds = {
        part: {
            fold: list(label(joined(own) if part.endswith(JOINED) else own, "en", None, DESIGNS[1]))
            for fold, own in read_set(args.data, part.removesuffix(JOINED)).items()
        }
        for part in SHARES
    }
    for held_out in (-1, 0, 1):
        sets = {
            part: [item for fold in own if fold != held_out for item in own[fold]]
            for part, own in folds.items()
        }
        path = SHIPPED / "light.json" if held_out < 0 else args.cross_fitted / f"light-{held_out}.json"
        save_ranker(fit_ranker(sets), path)
        print(path, flush=True)


if __name__ == "__main__":
    main()
