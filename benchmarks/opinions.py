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

from benchmarks.results import code_version, markdown
from hetero_sentiment import OpinionTagger
from hetero_sentiment.opinions.labelled import read_labelled
from hetero_sentiment.opinions.languages import LANGUAGES
from hetero_sentiment.opinions.scoring import SCORES, score_mentions
from hetero_sentiment.opinions.storage import TaggerFolder
from hsent_core.encoder import Encoder

PARTS = ("scores", "complaints", "speed")
_REVIEWS = {"airlines": "airlines.csv.gz", "beer": "beer.csv.gz", "instruments": "amazon-instruments.csv.zip"}


def scores(sets: list[Path], split: str, results: Path) -> str:
    """M-ABSA's English is scored twice: by the English tagger, and by the multilingual one."""
    runs = [
        (folder, lang if (lang := folder.name[-2:]) in LANGUAGES and "mabsa" in folder.name else "en")
        for folder in sets
    ]
    runs += [(folder, "de") for folder in sets if folder.name == "mabsa-en"]
    results = results / code_version("hetero_sentiment/opinions")
    results.mkdir(parents=True, exist_ok=True)
    rows = []
    for folder, lang in runs:
        if not (kept := results / f"{folder.name}-{split}-{lang}.json").exists():
            labelled = read_labelled(folder / f"{split}.jsonl.gz")
            readings = OpinionTagger(lang=lang).read(text for text, _ in labelled)
            kept.write_text(json.dumps(score_mentions(labelled, (one.mentions for one in readings))))
        found = json.loads(kept.read_text())
        shown = ["polarity"] if folder.name.startswith("arts") else SCORES  # ARTS labels one target a line.
        name = folder.name + ", multilingual" * (folder.name == "mabsa-en" and lang != "en")
        rows.append([name, *(f"{100 * found[score]:.1f}" if score in shown else "" for score in SCORES)])
    return markdown(["Set", *SCORES], rows)


def complaints(file: Path, seed: int) -> str:
    """Fifty negative mentions, drawn from those of 200 random reviews, to be read and counted."""
    mentions = OpinionTagger().tag_table(pd.read_csv(file).sample(200, random_state=seed))
    drawn = mentions[mentions["polarity"] == "negative"].sample(50, random_state=seed)
    return "\n".join(
        f"{number}. [{row.clause if pd.isna(row.term) else row.term}] {row.sentence}"
        for number, row in enumerate(drawn.itertuples(), 1)
    )


def speed(texts: list[str]) -> str:
    """The best of three interleaved rounds. The pipelines' heads are random, which changes no cost."""
    from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

    def plain(weights: str, tokenizer: str) -> Callable[[], object]:
        model = AutoModelForTokenClassification.from_pretrained(weights, num_labels=7)
        model.classifier.bias.data[0] = 100  # All "O", so that it spends no time on random entities.
        model.config.id2label[0] = "O"
        words = AutoTokenizer.from_pretrained(tokenizer, model_max_length=512)
        tag = pipeline(
            "token-classification", model, tokenizer=words, aggregation_strategy="simple", device="cpu"
        )
        return lambda: tag(texts)

    folder = TaggerFolder.open()
    tagger, encoder = OpinionTagger(device="cpu"), Encoder(folder.encoder(), device="cpu")
    jobs: dict[str, Callable[[], object]] = {
        "Tagging": lambda: deque(tagger.read(texts), 0),
        "Encoding alone": lambda: encoder.embed(texts),
        "transformers pipeline, same weights": plain(str(folder.encoder()), folder.base),
        "transformers pipeline, BERT-base": plain(*["google-bert/bert-base-uncased"] * 2),
    }
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(3):
        for name, job in jobs.items():
            began = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - began)
    best = {name: min(times) for name, times in seconds.items()}
    rows = [
        [name, f"{len(texts) / took:.1f}", f"{took / best['Tagging']:.2f}"] for name, took in best.items()
    ]
    return markdown(["", "Reviews a second", "Time, relative to tagging"], rows)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--sets", default="*", help="A pattern, such as 'dmaste-*'.")
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@click.option("--seed", type=int, default=0, help="Of the sample of complaints.")
@click.option("--results", type=click.Path(path_type=Path), default="runs/opinion-scores")
def main(data: Path, parts: tuple[str, ...], sets: str, split: str, seed: int, results: Path) -> None:
    """DATA holds the folders aspects and reviews."""
    if "scores" in parts:
        files = sorted((data / "aspects").glob(f"{sets}/{split}.jsonl.gz"))
        print(scores([file.parent for file in files], split, results))
    if "complaints" in parts:
        for name, file in _REVIEWS.items():
            print(f"\n{name}\n{complaints(data / 'reviews' / file, seed)}")
    if "speed" in parts:
        print(
            speed(pd.read_csv(data / "reviews" / "beer.csv.gz")["text"].sample(150, random_state=0).tolist())
        )


if __name__ == "__main__":
    main()
