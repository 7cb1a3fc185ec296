"""Adapting a tagger to a user's own labels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hetero_sentiment.opinions.batches import Tokens
from hetero_sentiment.opinions.labelled import Labelled
from hetero_sentiment.opinions.labels import STAR_WEIGHT, TASK_WEIGHTS, TONE, Aspect, Example, aspect_targets
from hetero_sentiment.opinions.network import Network, Schedule
from hetero_sentiment.opinions.segments import passage_spans, sentence_spans, word_spans
from hetero_sentiment.opinions.storage import TaggerFolder, check_destination, write_tagger
from hsent_core.encoder import Encoder
from hsent_core.progress import Progress, silent

_LEARNING_RATE = 1e-4
_BATCH_TOKENS = 512
_EPOCHS, _LEAST_STEPS = 4, 40


def fit_tagger(
    labelled: Sequence[Labelled],
    out: Path,
    start: TaggerFolder,
    *,
    epochs: int | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: Progress = silent,
) -> None:
    """Trains `start` further on terms and polarities, and writes the result to `out`.

    The labels say nothing of stars or of clauses, so for those the network is held to its first answers.
    """
    check_destination(out)
    passages = [passage for whole in labelled for passage in _passages(whole)]
    encoder = Encoder(start.encoder(), device=device)
    network = Network(encoder)
    network.load_heads(start.heads)
    tokens = Tokens.of([passage.text for passage in passages], encoder)
    said, stars = network.predict(tokens, 4 * _BATCH_TOKENS)
    examples, done = [], 0
    for (text, aspects), rated in zip(passages, stars, strict=True):
        words = word_spans(text)
        targets, done = said[done : done + len(words)], done + len(words)
        targets[:, :TONE] = aspect_targets(words, aspects)
        examples.append(Example(text, targets * TASK_WEIGHTS, rated * STAR_WEIGHT))
    batch = min(_BATCH_TOKENS, len(tokens.ids))
    repeats = epochs or max(_EPOCHS, _LEAST_STEPS * batch // len(tokens.ids))
    schedule = Schedule(_LEARNING_RATE, batch, seed=seed)
    network.fit(examples, tokens, np.full(len(examples), float(repeats)), schedule, progress=progress)
    write_tagger(out, start.base, *network.weights(), start.thresholds)


def _passages(whole: Labelled) -> list[Labelled]:
    """The passages that the tagger would read, each with the aspects that reach into it."""
    return [
        Labelled(
            whole.text[start:end],
            [
                Aspect(a.start - start, a.end - start, a.polarity)
                for a in whole.aspects
                if start < a.end and a.start < end
            ],
        )
        for start, end in passage_spans(whole.text, sentence_spans(whole.text))
    ]
