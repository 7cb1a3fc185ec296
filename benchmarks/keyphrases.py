"""F1@5 / 10 / 15 of our methods and the peers: python -m benchmarks.keyphrases DATA/keyphrases

Run both recipes in `recipes.keyphrases` first, for the cross-fitted rankers. Each finished cell is kept in
--results with the code's version, so a run can be stopped and resumed, and changed code is measured again.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from benchmarks.keyphrases_data import CROSS_FITTED, language_of, read_set
from benchmarks.keyphrases_peers import PEERS, Extract
from benchmarks.results import code_version
from keyext import KeyphraseExtractor
from keyext.documents import Document, batches
from keyext.evaluation.matching import CUTS, f1_scores, gold_keys, match_key
from keyext.methods import METHODS, STYLES
from keyext.text.candidates import GRAMMARS, CandidateFinder
from keyext.text.token_vectors import analyse_and_encode

Predictions = dict[str, list[list[str]]]

SETS = ["www", "se-robotics.test", "inspec.test", "semeval2010.test", "duc2001"]
SETS += ["wikinews-fr", "taln-fr.test", "cacic-es.test", "pt-bn-kp.test"]
FITTED = ["default", *STYLES, "light"]
BERT = ["hguke:bert-base-uncased", "hguke-global:bert-base-uncased"]
RECALLS = [f"recall:{grammar}" for grammar in GRAMMARS if grammar != "noun-chunks"]
ROWS = [*FITTED, *METHODS[1:], *BERT, *PEERS, *RECALLS]
USUAL = [*FITTED, "hguke", "multipartiterank", "KeyBERT", "YAKE"]
ENGLISH_ONLY = {"light", *BERT, "tfidf", "KeyBERT", "PyTextRank"}


def ours(extractor: KeyphraseExtractor) -> Extract:
    return lambda documents: [[p.text for p in phrases] for phrases in extractor.rank_many(documents)]


def applies(row: str, name: str) -> bool:
    if language_of(name) != "en":
        return row not in ENGLISH_ONLY
    return not (row in BERT and name == "www")


def side_by_side(extractors: dict[str, KeyphraseExtractor], documents: list[Document]) -> Predictions:
    """Each extractor's phrases. Those that read alike share one pass of the tagger and the encoder."""
    alike = defaultdict(list)
    for row, e in extractors.items():
        alike[e.encoder and e.encoder.name, e.method.window, e.method.opening, e.method.grammar].append(row)
    predictions: Predictions = {row: [] for row in extractors}
    for rows, batch in product(alike.values(), batches(documents)):
        first = extractors[rows[0]]
        reading = first.encoder, first.method.window, first.method.opening
        for analysis, lazy in analyse_and_encode(batch, first._finder, *reading):
            windows = list(lazy)
            for row in rows:
                select, score = extractors[row]._select, extractors[row].method.score
                phrases = select(analysis, score(analysis, windows), max(CUTS)) if analysis.candidates else []
                predictions[row].append([phrase.text for phrase in phrases])
    return predictions


def extractor_of(row: str, name: str, fold: int | None, cross_fitted: Path) -> KeyphraseExtractor:
    lang = language_of(name)
    if row == "light":
        return KeyphraseExtractor(
            ranker=row if fold is None else cross_fitted / f"light-{fold}.json", lang=lang
        )
    if row in FITTED:
        ranker = cross_fitted / f"default-{fold}.json" if name == "duc2001" else None
        return KeyphraseExtractor(ranker=ranker, style=row if row in STYLES else None, lang=lang)
    method, _, encoder = row.partition(":")
    return KeyphraseExtractor(method, lang=lang, encoder=encoder or None)


def recall(grammar: str, lang: str, documents: list[Document]) -> str:
    analyses = CandidateFinder(lang, grammar).analyse(documents)
    found = ({match_key(a.spelling(c)) for c in a.candidates} for a in analyses)
    gold = list(map(gold_keys, documents))
    return f"{sum(len(a & b) for a, b in zip(found, gold, strict=True)) / sum(map(len, gold)):.1%}"


def measure(rows: list[str], name: str, data: Path, cross_fitted: Path) -> Iterator[tuple[str, str]]:
    """Each row with its cell for the set `name`."""
    lang, folds = language_of(name), read_set(data, name)
    documents = [document for fold in folds.values() for document in fold]
    own = [row for row in rows if row not in PEERS and row not in RECALLS]
    by_fold = [
        side_by_side({row: extractor_of(row, name, fold, cross_fitted) for row in own}, held_out)
        for fold, held_out in folds.items()
    ]
    for row in rows:
        if row in RECALLS:
            yield row, recall(row.partition(":")[2], lang, documents)
            continue
        found = [p for fold in by_fold for p in fold[row]] if row in own else PEERS[row](lang)(documents)
        scores = f1_scores(documents, found)
        yield row, " / ".join(f"{100 * scores[f'f1@{cut}']:.1f}" for cut in CUTS)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of keyphrase sets, as JSON Lines")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=USUAL, metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--cross-fitted", type=Path, default=CROSS_FITTED)
    parser.add_argument("--results", type=Path, default=Path("runs/keyphrases.jsonl"))
    args = parser.parse_args(argv)
    args.results.parent.mkdir(parents=True, exist_ok=True)
    version = code_version("keyext", "hsent_core")
    with args.results.open("a+", buffering=1) as results:
        results.seek(0)
        cells = {(row, name): cell for row, name, cell, *by in map(json.loads, results) if by == [version]}
        for name in args.sets:
            rows = [row for row in args.rows if applies(row, name) and (row, name) not in cells]
            for row, cell in measure(rows, name, args.data, args.cross_fitted):
                cells[row, name] = cell
                print(json.dumps([row, name, cell, version]), file=results)
    print("| Method |", " | ".join(args.sets), "|\n|---|" + "---|" * len(args.sets))
    for row in args.rows:
        print(f"| {row} |", " | ".join(cells.get((row, name), "") for name in args.sets), "|")


if __name__ == "__main__":
    main()
