"""Fits the shipped opinion taggers: python -m recipes.opinions DATA

Three teachers learn from the human labels, and label some hundred thousand passages. The small taggers then
learn from both.
"""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np
import pandas as pd

from hetero_sentiment.opinions.batches import Tokens
from hetero_sentiment.opinions.folder import write_tagger
from hetero_sentiment.opinions.mentions import Thresholds
from hetero_sentiment.opinions.network import Network, Schedule
from hsent_core import DEFAULT_ENCODER
from hsent_core.encoder import Encoder
from recipes.opinions import distillation
from recipes.opinions.corpus import read_corpus
from recipes.opinions.examples import Lesson, human_lessons


@dataclass(frozen=True)
class Plan:
    encoder: str
    schedule: Schedule
    repeats: dict[str, float]
    """How often each kind of human-labelled text is seen."""
    epochs: float = 0
    """Over the passages that the teachers labelled."""


TEACHER = Plan(
    "FacebookAI/roberta-base",
    Schedule(5e-5, 4096, masked=0.03, dropout=True),
    {"semeval14": 8, "dmaste": 3.5, "mams": 2, "oats": 2.5, "mabsa": 2.5, "tones": 6, "rated": 0.8},
)
TEACHERS = ["teacher-1", "teacher-2", "teacher-3"]
TAGGERS = {
    "english": Plan(
        DEFAULT_ENCODER,
        Schedule(4e-4, 8192, masked=0.05, dropout=True),
        {"semeval14": 12, "dmaste": 3, "mams": 1, "oats": 2, "mabsa": 2, "tones": 6},
        epochs=9,
    ),
    "multilingual": Plan(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        Schedule(2e-4, 8192, masked=0.05, frozen_layers=3, dropout=True),
        {"translated": 5, "mabsa": 3, "dmaste": 1, "tones": 3},
        epochs=3,
    ),
}
THRESHOLDS = {"english": Thresholds(), "multilingual": Thresholds()}

# These mark terms otherwise than the taggers should, so only the teachers learn their spans.
_ONLY_POLARITY = {"oats/food", "mabsa/food", "mabsa/restaurant", "mabsa/laptop", "mabsa/sight", "mams/"}


def _fit(plan: Plan, lessons: list[Lesson], checkpoint: Path) -> tuple[Network, Encoder]:
    encoder = Encoder(plan.encoder)
    examples, repeats = [lesson.example for lesson in lessons], np.array([one.repeats for one in lessons])
    tokens, network = Tokens.of([example.text for example in examples], encoder), Network(encoder)
    click.echo(f"{checkpoint.stem}: about {tokens.lengths @ repeats:,.0f} tokens to read")
    network.fit(examples, tokens, repeats, plan.schedule, checkpoint=checkpoint)
    return network, encoder


def _teach(name: str, corpus: pd.DataFrame, out: Path) -> None:
    """Only a teacher's answers are kept."""
    number = TEACHERS.index(name)
    lessons = [
        distillation.for_teacher(lesson, number) for lesson in human_lessons(corpus, TEACHER.repeats, set())
    ]
    plan = replace(TEACHER, schedule=replace(TEACHER.schedule, seed=number))
    network, encoder = _fit(plan, lessons, out.with_suffix(".checkpoint"))
    distillation.write_answers(out, network, encoder, distillation.passages(corpus), number)


def _distil(name: str, corpus: pd.DataFrame, out: Path) -> None:
    plan, multilingual = TAGGERS[name], "translated" in TAGGERS[name].repeats
    answers = [out.with_name(teacher) for teacher in TEACHERS]
    taught = distillation.teacher_lessons(answers, distillation.passages(corpus), plan.epochs)
    lessons = [*human_lessons(corpus, plan.repeats, set() if multilingual else _ONLY_POLARITY), *taught]
    if multilingual:
        lessons += distillation.translated_lessons(corpus, taught)
    network, _ = _fit(plan, lessons, out.with_suffix(".checkpoint"))
    write_tagger(out, plan.encoder, *network.weights(), THRESHOLDS[name])


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), default="runs/taggers", show_default=True)
@click.option("--only", type=click.Choice([*TEACHERS, *TAGGERS]), help="One stage, to run several at once.")
def main(data: Path, out: Path, only: str | None) -> None:
    """DATA holds aspects/SET/SPLIT.jsonl.gz and reviews/mixed.csv.gz. A stopped run resumes."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("hetero_sentiment").setLevel(logging.DEBUG)
    corpus = read_corpus(data)
    for name in [only] if only else [*TEACHERS, *TAGGERS]:
        if not (out / name).exists():
            (_teach if name in TEACHERS else _distil)(name, corpus, out / name)
            (out / f"{name}.checkpoint").unlink(missing_ok=True)


if __name__ == "__main__":
    main()
