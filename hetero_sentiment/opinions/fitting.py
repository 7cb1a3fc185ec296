"""Adapting a tagger to a user's own labels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hetero_sentiment.opinions.batches import Tokens
from hetero_sentiment.opinions.labels import VECTOR_HEADS, Clause, Example, Labelled, examples
from hetero_sentiment.opinions.network import Network, Schedule
from hetero_sentiment.opinions.storage import SHIPPED, TaggerFolder, check_destination, write_tagger
from hetero_sentiment.opinions.texts import plain_texts
from hetero_sentiment.reviews.demo import demo_reviews
from hsent_core.encoder import Encoder, unit
from hsent_core.language import AUTO
from hsent_core.progress import Progress, silent

_LEARNING_RATE = 1e-4
_BATCH_TOKENS = 512
_ENGLISH = 0.9  # Of the texts, for the English tagger to be the start.
_EPOCHS, _LEAST_STEPS = 4, 40
_REHEARSED = 100  # Synthetic reviews, so that a few one-sided labels do not turn every clause.


def fit_tagger(
    labelled: Sequence[Labelled],
    out: Path,
    folder: Path | None = None,
    *,
    lang: str = AUTO,
    epochs: int | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: Progress = silent,
) -> None:
    """Trains the tagger in `folder`, or else a shipped one, further, and writes the result to `out`.

    Where the labels say nothing, as of stars, the network is held to its first answers.
    """
    check_destination(out)
    english = sum(text.language == "en" for text in plain_texts([one.text for one in labelled], lang))
    start = TaggerFolder.open(
        folder or SHIPPED / ("english" if english > _ENGLISH * len(labelled) else "multilingual")
    )
    own = [example for one in labelled for example in examples(one)]
    rehearsed = [example for text in demo_reviews(_REHEARSED)["text"] for example in examples(Labelled(text))]
    taught = own + rehearsed
    encoder = Encoder(start.encoder(), device=device)
    network, tokens = Network(encoder, start.decoder.heads.weights), Tokens(taught, encoder)
    for example, said in zip(taught, network.predict(taught, tokens), strict=True):
        for head, first in said.items():
            given = example.targets.get(head, np.zeros_like(first))
            example.targets[head] = np.where(given.any(1, keepdims=True), given, first)
        example.targets["polarity"] *= 1 - example.targets["span"][:, :1]  # It matters only within terms.
    _turn_toward_names(taught, network, encoder)
    of_own, of_rehearsed = tokens.lengths[: len(own)].sum(), tokens.lengths[len(own) :].sum()
    batch = min(_BATCH_TOKENS, 2 * of_own)
    repeats = np.full(len(taught), float(epochs or max(_EPOCHS, _LEAST_STEPS * batch // of_own)))
    repeats[len(own) :] = min(1, repeats[0] * of_own / of_rehearsed)
    schedule = Schedule(_LEARNING_RATE, batch, seed=seed)
    network.fit(taught, tokens, repeats, schedule, progress=progress)
    write_tagger(out, start.base, *network.weights())


def _turn_toward_names(taught: list[Example], network: Network, encoder: Encoder) -> None:
    """A clause whose subject or issue is named learns a vector halfway to the one that its name has."""
    for head in VECTOR_HEADS:
        named = [
            (one, row, name)
            for one in taught
            for row, c in enumerate(one.labels)
            if (name := getattr(c, head))
        ]
        distinct = sorted({name for *_, name in named if name.strip()})
        asked = [examples(Labelled(name, None, [Clause(0, len(name), "neutral")]))[0] for name in distinct]
        found = (
            dict(zip(distinct, network.predict(asked, Tokens(asked, encoder)), strict=True)) if asked else {}
        )
        for example, row, name in (one for one in named if one[2] in found):
            example.targets[head][row] = unit(example.targets[head][row] + found[name][head][0])
