"""Our themes against people's categories, beside BERTopic: python -m benchmarks.themes DATA/aspects

Both get the gold mentions of each domain, and the same encoder. Categories count at the level of entities.
"""

import argparse
import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

from hetero_sentiment.analysis.themes.assignment import Coder
from hetero_sentiment.analysis.themes.codebook import Theme
from hetero_sentiment.analysis.themes.discovery import discover
from hetero_sentiment.analysis.themes.wording import Wording
from hetero_sentiment.opinions.segments import clause_spans, sentence_spans

SETS = ("oats-food", "oats-coursera", "oats-hotels", "mabsa-en")


def gold_mentions(data: Path, split: str) -> Iterator[tuple[str, pd.DataFrame]]:
    for name in SETS:
        with gzip.open(data / name / f"{split}.jsonl.gz", "rt", encoding="utf-8") as lines:
            records = list(map(json.loads, lines))
        rows = []
        for row, record in enumerate(records):
            text = record["text"]
            spans = [clause for s in sentence_spans(text) for clause in clause_spans(text, s) or [s]]
            for aspect in record["aspects"]:
                start, end = next((span for span in spans if span[1] > aspect["start"]), (0, len(text)))
                entity = re.split("[# ]", aspect["category"])[0].replace("_", " ").lower()
                clause = text[min(start, aspect["start"]) : max(end, aspect["end"])]
                rows.append(
                    (record.get("domain", ""), row, aspect["term"], clause, aspect["polarity"], entity, text)
                )
        table = pd.DataFrame(rows, columns=["domain", "row", "term", "clause", "polarity", "entity", "text"])
        for domain, mentions in table.groupby("domain"):
            yield f"{name} {domain}".strip(), mentions.reset_index(drop=True)


def bertopic(mentions: pd.DataFrame, wording: Wording) -> float:
    """The best of its defaults on terms, on clauses, and on both together."""
    from bertopic import BERTopic
    from umap import UMAP

    def agreement(texts: list[str]) -> float:
        seeded = UMAP(n_components=5, min_dist=0.0, metric="cosine", random_state=0)  # Its defaults.
        topics = BERTopic(umap_model=seeded, language=None).fit_transform(texts, wording.embed(texts))[0]
        return adjusted_mutual_info_score(mentions["entity"], topics)

    terms, clauses = mentions["term"], mentions["clause"]
    return max(agreement(texts.tolist()) for texts in (terms, clauses, terms + ": " + clauses))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of aspect sets")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--no-peer", action="store_true", help="leave BERTopic out")
    args = parser.parse_args()
    wording, rows = Wording(), []
    print(
        "| Domain | Mentions | Our AMI | BERTopic's | Right by bare names | Always the commonest |\n"
        + "|---" * 6
        + "|"
    )
    for name, mentions in gold_mentions(args.data, args.split):
        reviews = mentions.groupby("row")[["text"]].first().assign(product="", date=np.nan)
        found = Coder(discover(mentions, reviews, wording), wording).code(mentions)["theme"]
        named = Coder(tuple(map(Theme, sorted(set(mentions["entity"])))), wording).code(mentions)["theme"]
        ours = adjusted_mutual_info_score(mentions["entity"], found)
        theirs = np.nan if args.no_peer else bertopic(mentions, wording)
        rows.append(
            [ours, theirs, (named == mentions["entity"]).mean(), mentions["entity"].value_counts(True).max()]
        )
        print(
            "| {} | {:,} | {:.2f} | {:.2f} | {:.0%} | {:.0%} |".format(name, len(mentions), *rows[-1]),
            flush=True,
        )
    print("| Mean | | {:.2f} | {:.2f} | {:.0%} | {:.0%} |".format(*np.mean(rows, 0)))


if __name__ == "__main__":
    main()
