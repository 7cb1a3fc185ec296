"""The training texts: those that people labelled with aspects, and rated reviews. Train splits only."""

import gzip
import hashlib
import json
from pathlib import Path

import pandas as pd

_ENGLISH = [
    *("semeval14-restaurants", "semeval14-laptops", "mams", "mabsa-en"),
    *("dmaste-electronics", "dmaste-fashion", "dmaste-beauty", "dmaste-home"),
    *("oats-food", "oats-coursera", "oats-hotels"),
]
_TRANSLATED = ["mabsa-de", "mabsa-es", "mabsa-fr", "mabsa-nl", "mabsa-pt"]
_UNSEEN = ["dmaste-book", "dmaste-grocery"]
_HELD_OUT_DOMAIN = "books"
_TONES = Path(__file__).with_name("tones.json")


def read_corpus(data: Path) -> pd.DataFrame:
    """A row for each text: its `kind`, `domain` and `text`, and its `aspects` or its `rating`."""
    english, translated = _labelled(data, _ENGLISH, "train"), _labelled(data, _TRANSLATED, "train")
    expected = english[english["kind"] == "mabsa"].set_index("id")["aspects"].map(len)
    none_lost = translated["aspects"].map(len) == translated["id"].map(expected)

    rated = pd.read_csv(data / "reviews" / "mixed.csv.gz")
    scored = pd.concat(_labelled(data, _ENGLISH + _UNSEEN, split)["text"] for split in ("dev", "test"))
    allowed = (rated["split"] == "train") & (rated["domain"] != _HELD_OUT_DOMAIN)
    allowed &= ~_plain(rated["text"]).isin(_plain(scored))
    parts = [english, translated[none_lost].assign(kind="translated"), rated[allowed].assign(kind="rated")]
    return pd.concat(parts, ignore_index=True)


def tones() -> dict[str, list[tuple[int, int, str]]]:
    """Model-labelled clauses, as (start, end, polarity), by the digest of their text."""
    return json.loads(_TONES.read_bytes())


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _labelled(data: Path, names: list[str], split: str) -> pd.DataFrame:
    rows = []
    for name in names:
        kind, _, domain = name.partition("-")
        with gzip.open(data / "aspects" / name / f"{split}.jsonl.gz", "rt", encoding="utf-8") as lines:
            rows += [{"kind": kind, "domain": domain, **json.loads(line)} for line in lines]
    return pd.DataFrame(rows)


def _plain(texts: pd.Series) -> pd.Series:
    return texts.str.lower().str.replace(r"\W", "", regex=True)
