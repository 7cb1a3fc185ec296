"""The opinion tagger's scores and speed: python -m benchmarks.opinions DATA

Scores are kept in --results for each version of the code, so a run can be stopped and resumed.
"""

import json
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import click
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support

from benchmarks.results import code_version, markdown
from hetero_sentiment import OpinionTagger
from hetero_sentiment.opinions.labelled import read_labelled
from hetero_sentiment.opinions.scoring import SCORES, score_clauses, score_mentions
from hetero_sentiment.opinions.storage import TaggerFolder
from hsent_core.encoder import Encoder
from recipes.opinions.corpus import LEFT_OUT, records

PARTS = ("clauses", "texts", "scores", "speed")
_TEXT_SETS = {"complaint-tweets": "complaint", "suggestions-forum": "request", "apps-maalej": "request"}


def scores(sets: list[Path], split: str, results: Path) -> str:
    """On people's terms. For M-ABSA, also on the one domain that training leaves out."""
    results = results / code_version("hetero_sentiment/opinions")
    results.mkdir(parents=True, exist_ok=True)
    rows = []
    for folder in sets:
        lang, file = folder.name[-2:] if "mabsa" in folder.name else "en", folder / f"{split}.jsonl.gz"
        if not (kept := results / f"{folder.name}-{split}.json").exists():
            labelled = read_labelled(file)
            said = [one.mentions for one in OpinionTagger(lang=lang).read(one.text for one in labelled)]
            parts = {folder.name: score_mentions(labelled, said)}
            if unseen := [at for at, row in enumerate(records(file)) if row.get("domain") in LEFT_OUT]:
                own = [labelled[at] for at in unseen], [said[at] for at in unseen]
                parts[f"{folder.name}, unseen"] = score_mentions(*own)
            kept.write_text(json.dumps(parts))
        shown = ["polarity"] if folder.name.startswith("arts") else SCORES  # ARTS labels one target a line.
        for name, found in json.loads(kept.read_text()).items():
            rows.append([name, *(f"{100 * found[score]:.1f}" if score in shown else "" for score in SCORES)])
    return markdown(["Set", *SCORES], rows)


def clauses(data: Path) -> str:
    """On model-labelled clauses of domains that training never saw."""
    labelled = read_labelled(data / "clauses" / "dev.jsonl.gz")
    readings = OpinionTagger(lang="en").read(one.text for one in labelled)
    found = score_clauses(labelled, (one.mentions for one in readings))
    return markdown(["Set", *found], [["clauses/dev", *(f"{100 * score:.1f}" for score in found.values())]])


def texts(data: Path, split: str) -> str:
    """On people's labels of whole texts: whether any mention is a complaint, or a request."""
    rows = []
    for name, kind in _TEXT_SETS.items():
        labelled = records(data / "themes" / name / f"{split}.jsonl.gz")
        wanted = [any(label["category"] == kind for label in row["labels"]) for row in labelled]
        readings = OpinionTagger(lang="en").read(row["text"] for row in labelled)
        value = "negative" if kind == "complaint" else kind
        found = [any(value in (one.polarity, one.intent) for one in own.mentions) for own in readings]
        figures = precision_recall_fscore_support(wanted, found, average="binary")[:3]
        rows.append([name, kind, *(f"{100 * figure:.1f}" for figure in figures)])
    return markdown(["Set", "Label", "Precision", "Recall", "F1"], rows)


def speed(texts: list[str]) -> str:
    """The best of three interleaved rounds."""
    tagger, encoder = OpinionTagger(device="cpu"), Encoder(TaggerFolder.open().encoder(), device="cpu")
    jobs: dict[str, Callable[[], object]] = {
        "Tagging": lambda: deque(tagger.read(texts), 0),
        "Encoding alone": lambda: encoder.embed(texts),
    }
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(3):
        for name, job in jobs.items():
            began = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - began)
    best = {name: min(times) for name, times in seconds.items()}
    rows = [
        [name, f"{len(texts) / took:.1f}", f"{took / best['Encoding alone']:.2f}"]
        for name, took in best.items()
    ]
    return markdown(["", "Reviews a second", "Time, relative to encoding"], rows)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--sets", default="*", help="A pattern, such as 'dmaste-*'.")
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@click.option("--results", type=click.Path(path_type=Path), default="runs/opinion-scores")
def main(data: Path, parts: tuple[str, ...], sets: str, split: str, results: Path) -> None:
    """DATA holds the folders aspects, clauses, reviews and themes."""
    if "scores" in parts:
        files = sorted((data / "aspects").glob(f"{sets}/{split}.jsonl.gz"))
        print(scores([file.parent for file in files], split, results))
    if "clauses" in parts:
        print(clauses(data))
    if "texts" in parts:
        print(texts(data, split))
    if "speed" in parts:
        print(
            speed(pd.read_csv(data / "reviews" / "beer.csv.gz")["text"].sample(500, random_state=0).tolist())
        )


if __name__ == "__main__":
    main()
