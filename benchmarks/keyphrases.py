"""F1@5 / 10 / 15 of our methods and the peers: python -m benchmarks.keyphrases DATA/keyphrases

Run `benchmarks.fit_rankers` first, for the cross-fitted rankers. Each finished cell is kept in
--results, so a run can be stopped and resumed; delete that file to measure again.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from benchmarks.keyphrases_data import CROSS_FITTED, read_set
from benchmarks.keyphrases_peers import PEERS, Extract
from keyext import KeyphraseExtractor
from keyext.candidates import GRAMMARS, CandidateFinder
from keyext.evaluation.matching import CUTS, f1_scores, gold_keys, match_key
from keyext.rankers import METHODS, RANKERS

SETS = {"inspec.test": "en", "semeval2010.test": "en", "duc2001": "en", "www": "en", "wikinews-fr": "fr"}
BERT = ["hguke:bert-base-uncased", "hguke-global:bert-base-uncased"]
RECALLS = [f"recall:{grammar}" for grammar in GRAMMARS if grammar != "noun-chunks"]
ROWS = [*RANKERS, *METHODS[1:], *BERT, *PEERS, *RECALLS]
IN_FRENCH = ["multilingual", "hguke", "hguke-global", "positionrank", "multipartiterank", "YAKE", *RECALLS]


def ours(extractor: KeyphraseExtractor) -> Extract:
    return lambda documents: [[p.text for p in phrases] for phrases in extractor.rank_many(documents)]


def applies(row: str, name: str) -> bool:
    if SETS[name] != "en":
        return row in IN_FRENCH
    return row != "multilingual" and not (row in BERT and name == "www")


def measure(row: str, name: str, data: Path, cross_fitted: Path) -> str:
    lang, folds = SETS[name], read_set(data, name)
    documents = [document for fold in folds.values() for document in fold]
    method, _, detail = row.partition(":")
    if method == "recall":
        analyses = CandidateFinder(lang, detail).analyse(documents)
        found = ({match_key(a.spelling(c)) for c in a.candidates} for a in analyses)
        gold = list(map(gold_keys, documents))
        return f"{sum(len(a & b) for a, b in zip(found, gold, strict=True)) / sum(map(len, gold)):.1%}"
    if row in RANKERS:
        predictions = []
        for fold, held_out in folds.items():
            ranker = row if fold is None else cross_fitted / f"{row}-{fold}.json"
            predictions += ours(KeyphraseExtractor(ranker=ranker, lang=lang))(held_out)
    elif row in PEERS:
        predictions = PEERS[row](lang)(documents)
    else:
        predictions = ours(KeyphraseExtractor(method, lang=lang, encoder=detail or None))(documents)
    scores = f1_scores(documents, predictions)
    return " / ".join(f"{100 * scores[f'f1@{cut}']:.1f}" for cut in CUTS)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of keyphrase sets, as JSON Lines")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS, metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--cross-fitted", type=Path, default=CROSS_FITTED)
    parser.add_argument("--results", type=Path, default=Path("build/keyphrases.jsonl"))
    args = parser.parse_args(argv)
    args.results.parent.mkdir(parents=True, exist_ok=True)
    with args.results.open("a+", buffering=1) as results:
        results.seek(0)
        cells = {(row, name): cell for row, name, cell in map(json.loads, results)}
        print("| Method |", " | ".join(args.sets), "|\n|---|" + "---|" * len(args.sets))
        for row in args.rows:
            for name in args.sets:
                if applies(row, name) and (row, name) not in cells:
                    cells[row, name] = measure(row, name, args.data, args.cross_fitted)
                    print(json.dumps([row, name, cells[row, name]]), file=results)
            print(f"| {row} |", " | ".join(cells.get((row, name), "") for name in args.sets), "|", flush=True)


if __name__ == "__main__":
    main()
