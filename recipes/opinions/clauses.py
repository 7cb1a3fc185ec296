"""The model-labelled clauses: those of DATA/clauses, ours of other texts in DATA, and our synthetic texts.

`labels.jsonl.gz` knows each text by its digest alone. A line of `synthetic/` is a text with each clause's
label after it, perhaps below a question: `cons :: Parking {C parking: poor parking}`. The tones are P, C and
N for praise, complaint and neither, and r and l mark a request and leaving.
"""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from hetero_sentiment.opinions.labels import Clause, Labelled
from hetero_sentiment.opinions.questions import PROMPTS
from recipes.opinions.corpus import records

_HERE = Path(__file__).parent
_LABELLED = re.compile(r"(\s*)([^{}]+?)\s*\{([PCN])([rl]?)\w?(?: ([^:{}]+): ([^{}]+))?\}")
_TONES, _INTENTS = {"P": "positive", "C": "negative", "N": "neutral"}, {"r": "request", "l": "leaving"}


def real_clauses(data: Path, corpus: pd.DataFrame) -> Iterator[tuple[str, Labelled]]:
    """Each labelled text, after its domain."""
    yield from ((row["domain"], _labelled(row)) for row in records(data / "clauses" / "train.jsonl.gz"))
    films = pd.read_csv(data / "reviews" / "imdb-dense.csv.gz").query("split == 'train'")["text"].dropna()
    shops = [row["text"] for row in records(data / "themes" / "fabsa" / "train.jsonl.gz")]
    texts = {digest(text): text for text in [*corpus["text"], *films, *shops]}
    for row in records(_HERE / "labels.jsonl.gz"):
        if row["digest"] in texts:
            yield (
                row["domain"],
                Labelled(texts[row["digest"]], clauses=[Clause(*one) for one in row["clauses"]]),
            )


def synthetic_clauses(data: Path) -> list[Labelled]:
    """In English."""
    return [*map(_labelled, records(data / "clauses" / "synthetic.jsonl.gz")), *written("en")]


def written(lang: str) -> list[Labelled]:
    return [_parsed(line) for line in (_HERE / "synthetic" / f"{lang}.txt").read_text("utf-8").splitlines()]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _labelled(row: dict) -> Labelled:
    fields = ("start", "end", "tone", "act", "subject", "issue")
    return Labelled(row["text"], clauses=[Clause(*map(clause.get, fields)) for clause in row["clauses"]])


def _parsed(line: str) -> Labelled:
    asked, _, line = line.rpartition(" :: ")
    text, clauses = "", []
    for gap, words, tone, intent, subject, issue in _LABELLED.findall(line):
        text += gap + words
        span = len(text) - len(words), len(text) - len(words) + len(words.rstrip(".,;!? ") or words)
        clauses.append(Clause(*span, _TONES[tone], _INTENTS.get(intent), subject or None, issue or None))
    return Labelled(text, None, clauses, next((question for question in PROMPTS if question == asked), None))
