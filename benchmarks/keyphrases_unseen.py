"""Leave one corpus out: python -m benchmarks.keyphrases_unseen DATA/keyphrases

Each set is scored by a ranker fitted without it, beside the peers on the same documents. Run
`recipes.keyphrases` first, for those rankers. Predictions are kept in --results, so a run can be resumed;
ours are kept with the code's version.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.keyphrases import ours
from benchmarks.keyphrases_data import LEFT_OUT, sample
from benchmarks.keyphrases_peers import PEERS, Extract
from benchmarks.results import code_version, markdown
from keyext import KeyphraseExtractor
from keyext.documents import Document
from keyext.evaluation.matching import f1_scores
from keyext.ranker.storage import load_ranker


@dataclass(frozen=True)
class TestSet:
    without: str
    """The corpus that its ranker is fitted without: its own, or that of its nearest kin."""
    sampled: int | None = None
    """How many of its documents are scored, if not all. KeyBERT takes seconds over a long paper."""


SETS = {
    "inspec.test": TestSet("inspec"),
    "semeval2010.test": TestSet("semeval2010", 20),
    "duc2001": TestSet("duc2001"),
    "www": TestSet("kp20k-sample"),
    "kp20k-sample.test": TestSet("kp20k-sample"),
    "papyrus-en.test": TestSet("papyrus-en", 200),
    "stackexchange.test": TestSet("stackexchange"),
    "citeulike180.test": TestSet("citeulike180", 20),
}
OURS = "left out"
ROWS = [OURS, "broad", "general", *PEERS]
"""The shipped `broad` and `general` were fitted on some of these corpora; see their `fitted_on`."""


def predict(row: str, test: TestSet, documents: list[Document], left_out: Path) -> list[list[str]]:
    if row in PEERS:
        return peer(row)(documents)
    ranker = load_ranker(left_out / f"{test.without}.json" if row == OURS else row)
    return ours(KeyphraseExtractor(ranker=ranker))(documents)


@cache
def peer(name: str) -> Extract:
    return PEERS[name]("en")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of keyphrase sets, as JSON Lines")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS, metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--whole", action="store_true", help="score every document, and no sample")
    parser.add_argument("--left-out", type=Path, default=LEFT_OUT)
    parser.add_argument("--results", type=Path, default=Path("runs/keyphrases-unseen"))
    args = parser.parse_args(argv)
    args.results.mkdir(parents=True, exist_ok=True)
    version = code_version("keyext", "hsent_core")
    table = []
    for name in args.sets:
        test = SETS[name]
        documents = sample(args.data, name, None if args.whole else test.sampled)
        cells = []
        for row in args.rows:
            kept = args.results / f"{name} {len(documents)} {row}{'' if row in PEERS else f' {version}'}.json"
            if not kept.exists():
                kept.write_text(json.dumps(predict(row, test, documents, args.left_out)))
            cells.append(f"{100 * f1_scores(documents, json.loads(kept.read_text()))['f1@10']:.1f}")
        table.append([name, len(documents), *cells])
    print(markdown(["F1@10", "Documents", *args.rows], table))


if __name__ == "__main__":
    main()
