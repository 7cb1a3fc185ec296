"""The tagger as a torch module, and its training. Tagging itself needs none of this."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hetero_sentiment.opinions.batches import Numbers, Tokens
from hetero_sentiment.opinions.labels import STARS, TASKS, Example, Floats
from hsent_core.atomic import atomic
from hsent_core.encoder import Encoder
from hsent_core.encoder.adapters import Weights
from hsent_core.encoder.hardware import training_precision
from hsent_core.progress import Progress, silent

_WARM_UP = 0.06  # Of the steps.
_HEADS_RATE = 1e-3  # The heads may be new, so they learn at a rate of their own.
_STEPS_A_CHECKPOINT = 200

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    batch_tokens: int
    masked: float = 0.0
    """The share of tokens that are hidden, so that a mention is told by its context too."""
    frozen_layers: int = 0
    """So many of the lowest layers stay as they are, as the embeddings always do."""
    seed: int = 0


class Network(nn.Module):
    """A BERT-like encoder, with linear heads for each word's tasks and for the text's stars.

    It has no dropout, which on a CPU costs more time than it gains.
    """

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.transformer = encoder.checkpoint.load_model()
        if encoder.device == "cpu":  # There, fused attention's backward pass is slow.
            self.transformer.set_attn_implementation("eager")
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.words = nn.Linear(encoder.dimension, len(TASKS) * 3)
            self.stars = nn.Linear(encoder.dimension, len(STARS))
        self.to(encoder.device).eval()
        self._mask_id = encoder.tokenizer.token_to_id("[MASK]") or 0
        self._bfloat16 = training_precision(encoder.device) == "bfloat16"

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """From (texts, tokens), the logits of words, (texts, tokens, tasks, 3), and of stars, (texts, 5)."""
        with torch.autocast(ids.device.type, torch.bfloat16, self._bfloat16):
            states = self.transformer(input_ids=ids, attention_mask=mask).last_hidden_state
        states = states.float()
        inner = mask[:, 2:, None]  # The text's own tokens, between the two special ones.
        mean = (states[:, 1:-1] * inner).sum(1) / inner.sum(1).clamp(min=1)
        return self.words(states).unflatten(-1, (-1, 3)), self.stars(mean)

    def load_heads(self, heads: Weights) -> None:
        self.load_state_dict({name: torch.from_numpy(array) for name, array in heads.items()}, strict=False)

    def weights(self) -> tuple[Weights, Weights]:
        """The encoder's, and the heads'."""
        arrays = {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}
        encoder = {name: arrays.pop(f"transformer.{name}") for name in self.transformer.state_dict()}
        return encoder, arrays

    @torch.inference_mode()
    def predict(self, tokens: Tokens, batch_tokens: int) -> tuple[Floats, Floats]:
        """Probabilities for all words, (words, tasks, 3), and for all texts, (texts, 5)."""
        words = self.words.weight.new_zeros((len(tokens.ids), len(TASKS), 3))
        stars = words.new_zeros((len(tokens.lengths), len(STARS)))
        for rows in tokens.by_length(np.arange(len(stars)), batch_tokens):
            places, mask = tokens.places(rows)
            word_logits, star_logits = self(tokens.ids[places], mask)
            words[places[mask]], stars[rows] = word_logits[mask].softmax(-1), star_logits.softmax(-1)
        return words[tokens.of_words].cpu().numpy(), stars.cpu().numpy()

    def fit(
        self,
        examples: Sequence[Example],
        tokens: Tokens,
        repeats: NDArray[np.floating],
        schedule: Schedule,
        *,
        checkpoint: Path | None = None,
        progress: Progress = silent,
    ) -> None:
        """Minimises cross-entropy, seeing each example `repeats` times. `tokens` are the examples'.

        A run is saved to `checkpoint` now and then, and goes on from it if it is there.
        """
        stars = torch.from_numpy(np.stack([example.stars for example in examples])).to(tokens.ids.device)
        words, batches = (
            tokens.targets(examples),
            tokens.shuffled(repeats, schedule.batch_tokens, schedule.seed),
        )
        optimizer, rates = self._optimizer(schedule, len(batches))
        parts: list[Any] = [self, optimizer, rates]
        if checkpoint and checkpoint.exists():
            for part, state in zip(parts, torch.load(checkpoint, weights_only=True), strict=True):
                part.load_state_dict(state)
        for step, rows in enumerate(batches[rates.last_epoch :], rates.last_epoch + 1):
            loss = self._loss(tokens, rows, words, stars, schedule.masked, step) / schedule.batch_tokens
            loss.backward()
            nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            rates.step()
            progress("Fitting", step, len(batches))
            if checkpoint and step % _STEPS_A_CHECKPOINT == 0:
                log.debug("Step %d of %d", step, len(batches))
                with atomic(checkpoint) as partial:
                    torch.save([part.state_dict() for part in parts], partial)

    def _loss(
        self, tokens: Tokens, rows: Numbers, words: Tensor, stars: Tensor, masked: float, seed: int
    ) -> Tensor:
        places, mask = tokens.places(rows)
        hidden = torch.from_numpy(np.random.default_rng(seed).random(places.shape) < masked).to(mask.device)
        word_logits, star_logits = self(tokens.ids[places].masked_fill(hidden, self._mask_id), mask)
        of_words = (words[places] * word_logits.log_softmax(-1))[mask].sum()
        return -of_words - (stars[rows] * star_logits.log_softmax(-1)).sum()

    def _optimizer(
        self, schedule: Schedule, steps: int
    ) -> tuple[torch.optim.AdamW, torch.optim.lr_scheduler.LambdaLR]:
        self.transformer.requires_grad_(False)
        layers = self.transformer.encoder.layer[schedule.frozen_layers :].requires_grad_(True)
        heads = [*self.words.parameters(), *self.stars.parameters()]
        groups: list[dict] = [{"params": layers.parameters()}, {"params": heads, "lr": _HEADS_RATE}]
        optimizer = torch.optim.AdamW(groups, schedule.learning_rate, (0.9, 0.98), weight_decay=0, fused=True)
        return optimizer, torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / (_WARM_UP * steps + 1), 1 - step / steps)
        )
