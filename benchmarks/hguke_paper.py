"""HGUKE's main table and ablations, published beside ours: python -m benchmarks.hguke_paper DATA/keyphrases

Each method's phrases are kept in --results with the code's version, so a run can be stopped and resumed.
With BERT, `mderank` needs a GPU: on a CPU, pass --without mderank, or --sample.
"""

import argparse
import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.keyphrases_data import read_set
from benchmarks.results import code_version, markdown
from hsent_core.encoder import Encoder
from keyext.documents import Document
from keyext.evaluation import matching, paper
from keyext.methods import HGUKE, hguke, unsupervised
from keyext.methods.method import Method

Predictions = list[list[str]]
Rule = Callable[[list[Document], Predictions], dict[str, float]]
Table = dict[str, np.ndarray]
"""Each row's F1 in percent: (sets, cuts)."""

SETS = {"Inspec": "jointgl-inspec.test", "DUC2001": "duc2001", "SemEval2010": "jointgl-semeval2010.test"}
_HGUKE = "34.18 / 41.05 / 42.16", "31.31 / 37.24 / 38.31", "14.07 / 20.52 / 23.10"
# From Song et al. (2023): F1@5 / 10 / 15, or F1@10 alone, in the order of SETS.
PUBLISHED = {
    "hguke": _HGUKE,
    "hguke-global": _HGUKE,
    "hguke-clipped": _HGUKE,
    "jointgl": ("32.61 / 40.17 / 41.09", "28.62 / 35.52 / 36.29", "13.02 / 19.35 / 21.72"),
    "keygames": ("32.12 / 40.48 / 40.94", "24.42 / 28.28 / 29.77", "11.93 / 14.35 / 14.62"),
    "sifrank": ("29.11 / 38.80 / 39.59", "24.27 / 27.43 / 27.86", "none"),
    "mderank": ("27.85 / 34.36 / 36.40", "23.31 / 26.65 / 26.42", "13.05 / 18.27 / 20.35"),
    "embedrank": ("37.94", "28.12", "5.08"),
    "multipartiterank": ("29.57", "25.00", "13.79"),
    "positionrank": ("32.87", "28.57", "13.34"),
    "topicrank": ("28.46", "23.12", "12.90"),
    "singlerank": ("34.46", "25.59", "9.02"),
    "textrank": ("25.08", "18.28", "5.38"),
    "tfidf": ("13.88", "10.63", "3.48"),
}
READINGS = ["hguke", "hguke-global", "hguke-clipped"]
ABLATIONS = {
    "document": "The highlight beats the whole document",
    "max": "A mean-pooled highlight beats a max-pooled one",
    "euclidean": "Manhattan distance beats Euclidean",
    "cosine": "Manhattan distance beats the cosine",
}
ROWS = [*PUBLISHED, *(f"{reading}, {ablation}" for reading in READINGS for ablation in ABLATIONS)]


def without_repeats(documents: list[Document], predictions: Predictions) -> dict[str, float]:
    """The paper's scores, with each phrase listed once. Only this rule treats all methods alike."""
    return paper.f1_scores(
        documents, [list({paper.stems(p): p for p in found}.values()) for found in predictions]
    )


RULES: dict[str, Rule] = {"Repeats counted": paper.f1_scores, "Repeats removed": without_repeats}


def method_of(row: str, encoder: Encoder) -> Method:
    name, _, ablation = row.partition(", ")
    method = unsupervised(name, encoder)
    if not ablation:
        return method
    return replace(method, score=partial(hguke.score, **HGUKE[name], **HGUKE[f"hguke-{ablation}"]))


def predict(rows: list[str], documents: list[Document], encoder: Encoder) -> dict[str, Predictions]:
    """Each row's phrases under the paper's protocol, from one pass of the tagger and the encoder."""
    methods = {row: method_of(row, encoder) for row in rows}
    found: dict[str, Predictions] = {row: [] for row in rows}
    vectors = any(method.window for method in methods.values())
    for analysis, windows in paper.prepare(documents, encoder, vectors=vectors):
        for row, method in methods.items():
            found[row].append(paper.ranking(method, analysis, windows)[:60])  # Room for 15 distinct ones.
    return found


def cells(scores: np.ndarray) -> list[str]:
    return [" / ".join(f"{f1:.1f}" for f1 in cuts) for cuts in scores]


def conclusions(tables: list[Table], reading: str) -> Iterator[list[str]]:
    """Each claim of the paper, with the columns that `reading` wins under each rule."""
    rivals = [row for row in PUBLISHED if row not in READINGS and row in tables[0]]
    claims = {"HGUKE beats JointGL": ["jointgl"], "HGUKE beats every compared system": rivals}
    claims |= {claim: [f"{reading}, {ablation}"] for ablation, claim in ABLATIONS.items()}
    for claim, rows in claims.items():
        if rows and {reading, *rows} <= tables[0].keys():
            wins = [table[reading] > np.max([table[row] for row in rows], axis=0) for table in tables]
            verdicts = (f"{'holds' if w.mean() > 0.5 else 'fails'}: {w.sum()} of {w.size}" for w in wins)
            yield [f"`{reading}`", claim, *verdicts]


def report(tables: list[Table], sets: list[str]) -> Iterator[str]:
    main, ablated = ([row for row in tables[0] if (row in PUBLISHED) is wanted] for wanted in (True, False))
    published = {row: dict(zip(SETS, figures, strict=True)) for row, figures in PUBLISHED.items()}
    yield "F1@5 / 10 / 15 by the paper's rule, with the published figures in brackets"
    beside = (
        [
            f"`{row}`",
            *(
                f"{ours} ({published[row][name]})"
                for name, ours in zip(sets, cells(tables[0][row]), strict=True)
            ),
        ]
        for row in main
    )
    yield markdown(["Method", *sets], beside)
    yield "The same predictions, with repeats removed"
    yield markdown(["Method", *sets], ([f"`{row}`", *cells(tables[1][row])] for row in main))
    yield "Ablations, by the paper's rule"
    yield markdown(["Reading, ablation", *sets], ([row, *cells(tables[0][row])] for row in ablated))
    yield "The paper's conclusions. One holds if it wins most columns."
    verdicts = (row for reading in READINGS for row in conclusions(tables, reading))
    yield markdown(["Reading", "Conclusion", *RULES], verdicts)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of keyphrase sets, as JSON Lines")
    parser.add_argument("--encoder", default="bert-base-uncased")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS, metavar="ROW")
    parser.add_argument("--without", nargs="+", choices=ROWS, default=[], metavar="ROW")
    parser.add_argument("--sample", type=int, help="score this many documents of each set, drawn with seed 0")
    parser.add_argument("--results", type=Path, default=Path("runs/hguke-paper"))
    args = parser.parse_args(argv)
    rows, encoder = [row for row in args.only if row not in args.without], Encoder(args.encoder)
    folder = args.results / f"{code_version('keyext', 'hsent_core')}-{Path(args.encoder).name}"
    folder.mkdir(parents=True, exist_ok=True)
    scores = np.zeros((len(RULES), len(rows), len(args.sets), len(matching.CUTS)))
    for column, name in enumerate(args.sets):
        documents = [document for fold in read_set(args.data, SETS[name]).values() for document in fold]
        documents = random.Random(0).sample(documents, args.sample) if args.sample else documents
        files = {row: folder / f"{name}-{len(documents)}-{row}.json" for row in rows}
        if missing := [row for row in rows if not files[row].exists()]:
            for row, found in predict(missing, documents, encoder).items():
                files[row].write_text(json.dumps(found))
        for (r, rule), (m, row) in product(enumerate(RULES.values()), enumerate(rows)):
            measured = rule(documents, json.loads(files[row].read_text()))
            scores[r, m, column] = [100 * measured[f"f1@{cut}"] for cut in matching.CUTS]
    print(*report([dict(zip(rows, table, strict=True)) for table in scores], args.sets), sep="\n\n")


if __name__ == "__main__":
    main()
