"""hsent's parts of `benchmarks.speed`. Heavy imports wait, to keep them out of the children's memory."""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed_keyext import run
from hetero_sentiment.reviews.splits import assign_splits
from hetero_sentiment.reviews.table import load_reviews
from hsent_core.encoder import DEFAULT_ENCODER, Encoder, Vectors
from hsent_core.encoder.hardware import training_precision

HSENT = [sys.executable, "-m", "hsent_cli"]
TINY_ENCODER = "google/bert_uncased_L-2_H-128_A-2"
_ENCODED, _TUNED, _SCORED = 6000, 1600, 1500


def cold(data: Path) -> None:
    print("| `hsent train --preset fast` | Seconds | Dev RMSE |\n|---|---|---|")
    for flags, note in (([], ""), (["--aspects"], " with `--aspects`")):
        with tempfile.TemporaryDirectory() as scratch:
            _prepare(DEFAULT_ENCODER, scratch)
            first, model = None, Path(scratch, "model")
            command = [*HSENT, "train", "--data", str(data), "--preset", "fast", "--out", str(model), *flags]
            command += ["--encoder", DEFAULT_ENCODER]
            for name in ("First run", "Second run"):
                seconds = run(command, HSENT_HOME=scratch)[0]
                rmse = json.loads((model / "metrics.json").read_bytes())["dev"]["rmse_expected"]
                _row(name + note, seconds, first, rmse)
                first = seconds
    print(f"| `hsent --help` | {statistics.median(run([*HSENT, '--help'])[0] for _ in range(5)):.2f} | |")


def encoding(data: Path) -> None:
    """Quality is that of a ridge regression from the vectors to the ratings, by leave-one-out."""
    from sentence_transformers import SentenceTransformer
    from sklearn.linear_model import RidgeCV
    from sklearn.preprocessing import normalize

    table = load_reviews(data).table.sample(frac=1, random_state=0)[:_ENCODED]
    texts = table["text"].tolist()

    def timed(name: str, embed: Callable[[list[str]], Vectors], baseline: float | None = None) -> float:
        embed(texts[:32])
        began = time.perf_counter()
        vectors = embed(texts)
        seconds = time.perf_counter() - began
        error = -RidgeCV([0.3, 1, 3]).fit(normalize(vectors), table["rating"]).best_score_
        _row(name, seconds, baseline, np.sqrt(error))
        return seconds

    print(f"| Encoding {len(texts):,} reviews | Seconds | RMSE of a ridge |\n|---|---|---|")
    theirs = timed("sentence-transformers", SentenceTransformer(DEFAULT_ENCODER, device="cpu").encode)
    timed("Ours", Encoder(device="cpu").embed, theirs)


def fine_tuning(data: Path) -> None:
    table = assign_splits(load_reviews(data).table).sample(frac=1, random_state=0).assign(date="")
    train, dev = table.query("split == 'train'")[:_TUNED], table.query("split == 'dev'")[:_SCORED]
    print(f"| One epoch of {len(train):,} reviews | Seconds | Dev RMSE |\n|---|---|---|")
    plain, rmse = _loop_epoch(train, dev, quick=False)
    _row("A plain float32 transformers loop", plain, None, rmse)
    seconds, rmse = _loop_epoch(train, dev, quick=True)
    _row("That loop with the speed-ups of `best`", seconds, plain, rmse)
    seconds, rmse = _best_epoch(pd.concat([train, dev]))
    _row("`best`, with its n-grams and graph", seconds, plain, rmse)


def _best_epoch(table: pd.DataFrame) -> tuple[float, float]:
    from hetero_sentiment import train

    steps = []

    def progress(stage: str, done: int, total: int | None) -> None:
        if stage == "Training (joint)" and done != total:
            steps.append(time.perf_counter())

    model = train(table, preset="best", encoder=DEFAULT_ENCODER, epochs=1, device="cpu", progress=progress)
    return len(steps) * np.diff(steps).mean(), model.metrics["dev"]["rmse_expected"]


def _loop_epoch(train: pd.DataFrame, dev: pd.DataFrame, *, quick: bool) -> tuple[float, float]:
    """Batches of 32 and squared error, with the token limit, rate and schedule of `best`.

    `quick` adds its speed-ups alone, to show what they cost: texts of like length in a batch, no
    dropout, frozen word embeddings, and bfloat16 where the CPU has it.
    """
    import torch
    from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_ENCODER)
    model = AutoModel.from_pretrained(DEFAULT_ENCODER).train(not quick)
    model.get_input_embeddings().requires_grad_(not quick)
    bfloat16 = quick and training_precision("cpu") == "bfloat16"
    head, mean = torch.nn.Linear(model.config.hidden_size, 1), train["rating"].mean()
    optimiser = torch.optim.AdamW([*model.parameters(), *head.parameters()], 1.5e-4)

    def batches(rows: pd.DataFrame, *, by_length: bool) -> list[pd.DataFrame]:
        if by_length:
            rows = rows.sort_values("text", key=lambda texts: texts.map(tokenizer.tokenize).map(len))
        return [rows[start:][:32] for start in np.random.default_rng(0).permutation(range(0, len(rows), 32))]

    def errors(rows: pd.DataFrame) -> torch.Tensor:
        batch = tokenizer(
            list(rows["text"]), padding=True, truncation=True, max_length=256, return_tensors="pt"
        )
        mask = batch["attention_mask"][..., None]
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            states = model(**batch).last_hidden_state.float()
        pooled = (states * mask).sum(1) / mask.sum(1)
        return (head(pooled)[:, 0] + mean - torch.tensor(rows["rating"].tolist())) ** 2

    began, epoch = time.perf_counter(), batches(train, by_length=quick)
    schedule = get_linear_schedule_with_warmup(optimiser, round(0.08 * len(epoch)), len(epoch))
    for rows in epoch:
        errors(rows).mean().backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    seconds = time.perf_counter() - began
    model.eval()
    with torch.no_grad():
        squares = torch.cat([errors(rows) for rows in batches(dev, by_length=True)])
    return seconds, float(squares.mean().sqrt())


def _prepare(encoder: str, home: str) -> None:
    """Fetch the encoder and spaCy's pipeline into an empty cache, which happens once and is not timed."""
    code = f"import keyext; keyext.KeyphraseExtractor('hguke', encoder={encoder!r}).rank('A word.')"
    run([sys.executable, "-c", code], HSENT_HOME=home)


def _row(name: str, seconds: float, baseline: float | None, rmse: float) -> None:
    ratio = f", {baseline / seconds:.1f} times as fast" if baseline else ""
    print(f"| {name} | {seconds:.1f}{ratio} | {rmse:.3f} |", flush=True)
