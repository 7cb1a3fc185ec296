"""The training texts: those that people labelled with aspects, and rated reviews. Train splits only."""

import gzip
import json
from pathlib import Path

import pandas as pd

KEPT_BACK = ("garden", "music", "ride-hailing")
"""Domains whose labelled clauses calibrate a tagger, and are not trained on."""
LEFT_OUT = ("books", "sight")
"""Domains that are only scored."""

_ENGLISH = [
    *("semeval14-restaurants", "semeval14-laptops", "mams", "mabsa-en"),
    *("dmaste-electronics", "dmaste-fashion", "dmaste-beauty", "dmaste-home"),
    *("oats-food", "oats-coursera", "oats-hotels"),
]
_TRANSLATED = ["mabsa-de", "mabsa-es", "mabsa-fr", "mabsa-nl", "mabsa-pt"]
_UNSEEN = ["dmaste-book", "dmaste-grocery"]


def read_corpus(data: Path) -> pd.DataFrame:
    """A row for each text: its `kind`, `domain` and `text`, and its `aspects` or its `rating`.

    A translation also has its `original`, and has no `aspects` if it lost one.
    """
    english, translated = labelled_sets(data, _ENGLISH, "train"), labelled_sets(data, _TRANSLATED, "train")
    originals = english[english["kind"] == "mabsa"].set_index("id")
    whole = translated["aspects"].map(len) == translated["id"].map(originals["aspects"].map(len))
    translated = translated.assign(
        kind="translated",
        original=translated["id"].map(originals["text"]),
        aspects=translated["aspects"][whole],
    )
    rated = pd.read_csv(data / "reviews" / "mixed.csv.gz")
    scored = pd.concat(labelled_sets(data, _ENGLISH + _UNSEEN, split)["text"] for split in ("dev", "test"))
    rated = rated[(rated["split"] == "train") & ~_plain(rated["text"]).isin(_plain(scored))]
    corpus = pd.concat([english, translated.dropna(subset="original"), rated.assign(kind="rated")])
    return corpus[~corpus["domain"].isin(LEFT_OUT)].reset_index(drop=True)


def labelled_sets(data: Path, names: list[str], split: str) -> pd.DataFrame:
    rows = []
    for name in names:
        kind, _, domain = name.partition("-")
        rows += [
            {"kind": kind, "domain": domain, **row}
            for row in records(data / "aspects" / name / f"{split}.jsonl.gz")
        ]
    return pd.DataFrame(rows)


def records(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def _plain(texts: pd.Series) -> pd.Series:
    return texts.str.lower().str.replace(r"\W", "", regex=True)
