"""What each shipped tagger is trained on, and how."""

import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from hetero_sentiment.opinions.batches import Tokens
from hetero_sentiment.opinions.labels import Example, Labelled
from hetero_sentiment.opinions.network import Network, Schedule
from hetero_sentiment.opinions.storage import TaggerFolder
from hsent_core import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from hsent_core.encoder import Encoder
from hsent_core.encoder.adapters import Weights
from recipes.opinions.answers import bare_topics, clauses_alone, under_questions
from recipes.opinions.clauses import synthetic_clauses, written
from recipes.opinions.examples import add_vectors, of_clauses, of_ratings, of_terms, turn_vectors
from recipes.opinions.translations import of_translations

_ONLY_POLARITY = {"oats/food", "mabsa/food", "mabsa/restaurant", "mabsa/laptop"}

log = logging.getLogger(__name__)


def english(data: Path, corpus: pd.DataFrame, real: list[Labelled], checkpoint: Path) -> Network:
    def taught() -> list[tuple[Example, float]]:
        sets = {"semeval14": 6, "dmaste": 2.2, "mams": 0.4, "oats": 0.45, "mabsa": 0.7, "contrasts": 0.4}
        synthetic = synthetic_clauses(data)
        weighted = [
            *of_terms(corpus, sets, _ONLY_POLARITY),
            *of_ratings(corpus, 0.22),
            *of_clauses(real, 3.6),
            *of_clauses(synthetic, 4),
            *of_clauses(bare_topics(real + synthetic, corpus), 1.5),
            *of_clauses(under_questions(real + synthetic), 0.5),
            *of_clauses(clauses_alone(real), 0.25),
        ]
        add_vectors([example for example, _ in weighted], Encoder(DEFAULT_ENCODER))
        return weighted

    return _trained(DEFAULT_ENCODER, taught, Schedule(1.8e-4, 1024, masked=0.04), checkpoint)


def multilingual(
    data: Path, corpus: pd.DataFrame, real: list[Labelled], english: TaggerFolder, checkpoint: Path
) -> Network:
    """It starts with the English tagger's heads, and learns vectors that can be compared with that one's."""
    heads = english.decoder.heads.weights

    def taught() -> list[tuple[Example, float]]:
        plain, synthetic = Encoder(DEFAULT_ENCODER), synthetic_clauses(data)
        weighted = [
            *of_terms(corpus, {"mabsa": 0.5, "dmaste": 0.4}, set()),
            *of_ratings(corpus, 0.04),
            *of_clauses(real, 1.8),
            *of_clauses(synthetic, 2),
            *of_clauses(bare_topics(real + synthetic, corpus), 0.8),
            *of_clauses(under_questions(real + synthetic), 0.2),
        ]
        add_vectors([example for example, _ in weighted], plain)
        foreign = list(
            of_clauses((one for lang in ("de", "es", "fr", "nl", "pt") for one in written(lang)), 3)
        )
        add_vectors([example for example, _ in foreign], plain, english=False)
        reader = Encoder(english.encoder())
        teacher = Network(reader, heads)
        turn_vectors([example for example, _ in weighted + foreign], teacher, reader)
        return [*weighted, *foreign, *of_translations(corpus, teacher, reader, 1.3)]

    return _trained(MULTILINGUAL_ENCODER, taught, Schedule(2e-4, 768, frozen_layers=6), checkpoint, heads)


def _trained(
    name: str,
    taught: Callable[[], list[tuple[Example, float]]],
    schedule: Schedule,
    checkpoint: Path,
    heads: Weights | None = None,
) -> Network:
    encoder, finished = Encoder(name), checkpoint.with_suffix(".weights")
    network = Network(encoder, heads)
    if not finished.exists():
        examples, repeats = zip(*taught(), strict=True)
        tokens = Tokens(examples, encoder)
        log.info("%s: about %d tokens to read", checkpoint.stem, tokens.lengths @ repeats)
        network.fit(examples, tokens, np.array(repeats), schedule, checkpoint=checkpoint)
        torch.save(network.state_dict(), finished)
        checkpoint.unlink(missing_ok=True)
    network.load_state_dict(torch.load(finished, weights_only=True))
    return network
