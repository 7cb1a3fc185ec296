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
from torch.nn.functional import normalize

from hetero_sentiment.opinions.batches import Batch, Numbers, Tokens
from hetero_sentiment.opinions.labels import CHOICES, VECTOR_HEADS, WEIGHTS, WORD_HEADS, Example, Floats
from hsent_core.atomic import atomic
from hsent_core.encoder import Encoder
from hsent_core.encoder.adapters import Weights
from hsent_core.encoder.hardware import training_precision
from hsent_core.progress import Progress, silent

_WARM_UP = 0.06  # Of the steps.
_CHOICES_RATE, _VECTORS_RATE = 1e-3, 4e-4  # The heads may be new, so they learn at rates of their own.
_COSINE_WEIGHT, _CONTRAST_WEIGHT, _TEMPERATURE, _NEGATIVES = 1.5, 0.3, 0.1, 512
_STEPS_A_CHECKPOINT = 100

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
    """A BERT-like encoder with linear heads: on a word's first token, and on a clause's or a text's mean.

    It has no dropout, which on a CPU costs more time than it gains.
    """

    def __init__(self, encoder: Encoder, heads: Weights | None = None) -> None:
        super().__init__()
        self.transformer, width = encoder.checkpoint.load_model(), encoder.dimension
        if encoder.device == "cpu":  # There, fused attention's backward pass is slow.
            self.transformer.set_attn_implementation("eager")
        sizes = CHOICES | {head: len(heads[f"{head}.bias"]) if heads else width for head in VECTOR_HEADS}
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.heads = nn.ModuleDict({head: nn.Linear(width, size) for head, size in sizes.items()})
        for head in VECTOR_HEADS:  # They start as the plain encoder, which knows words that the labels lack.
            nn.init.eye_(self.heads.get_parameter(f"{head}.weight"))
            nn.init.zeros_(self.heads.get_parameter(f"{head}.bias"))
        if heads:
            self.heads.load_state_dict({name: torch.from_numpy(array) for name, array in heads.items()})
        self.to(encoder.device).eval()
        self._mask_id = encoder.tokenizer.token_to_id("[MASK]") or 0
        self._bfloat16 = training_precision(encoder.device) == "bfloat16"

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """By head, a row of logits or a vector for each of the batch's words, clauses or texts."""
        with torch.autocast(batch.ids.device.type, torch.bfloat16, self._bfloat16):
            states = self.transformer(input_ids=batch.ids, attention_mask=batch.mask).last_hidden_state
        states = states.float()
        inner = batch.mask[:, 2:, None]  # The text's own tokens, between the two special ones.
        texts = (states[:, 1:-1] * inner).sum(1) / inner.sum(1).clamp(min=1)
        words = states[batch.words[:, 0], batch.words[:, 1]]
        sums, (text, first, end) = nn.functional.pad(states.cumsum(1), (0, 0, 1, 0)), batch.clauses.T
        clauses = (sums[text, end] - sums[text, first]) / (end - first)[:, None]
        inputs = dict.fromkeys(WORD_HEADS, words) | {"stars": texts}
        return {name: head(inputs.get(name, clauses)) for name, head in self.heads.items()}

    def weights(self) -> tuple[Weights, Weights]:
        """The encoder's, and the heads'."""
        encoder, heads = (part.state_dict().items() for part in (self.transformer, self.heads))
        return {k: v.cpu().numpy() for k, v in encoder}, {k: v.cpu().numpy() for k, v in heads}

    @torch.inference_mode()
    def predict(self, examples: Sequence[Example], tokens: Tokens) -> list[dict[str, Floats]]:
        """For each example, by head: probabilities, or vectors of length 1."""
        found: list[dict[str, Floats]] = [{} for _ in examples]
        for rows in tokens.by_length(np.arange(len(examples)), 2048):
            for head, output in self(tokens.batch(rows)).items():
                sizes = [len(examples[row].targets[head if head in CHOICES else "tone"]) for row in rows]
                values = output.softmax(-1) if head in CHOICES else normalize(output)
                for row, part in zip(rows, values.cpu().split(sizes), strict=True):
                    found[row][head] = part.numpy()
        return found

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
        """Learns the examples' targets, seeing each example `repeats` times. `tokens` are theirs.

        A run is saved to `checkpoint` now and then, and goes on from it if it is there.
        """
        batches = tokens.shuffled(repeats, schedule.batch_tokens, schedule.seed)
        optimizer, rates = self._optimizer(schedule, len(batches))
        banks = {head: self._targets(examples, head) for head in VECTOR_HEADS}
        banks = {head: bank[bank.any(1)] for head, bank in banks.items()}
        parts: list[Any] = [self, optimizer, rates]
        if checkpoint and checkpoint.exists():
            for part, state in zip(parts, torch.load(checkpoint, weights_only=True), strict=True):
                part.load_state_dict(state)
        for step, rows in enumerate(batches[rates.last_epoch :], rates.last_epoch + 1):
            loss = self._loss(examples, tokens, rows, banks, schedule.masked, np.random.default_rng(step))
            (loss / schedule.batch_tokens).backward()
            nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            rates.step()
            progress("Fitting", step, len(batches))
            if checkpoint and step % _STEPS_A_CHECKPOINT == 0:
                log.debug("Step %d of %d", step, len(batches))
                with atomic(checkpoint) as partial:
                    torch.save([part.state_dict() for part in parts], partial)

    def _targets(self, examples: Sequence[Example], head: str) -> Tensor:
        """An example without vectors to learn has zeros."""
        layer: Any = self.heads[head]
        rows = [
            one.targets[head]
            if head in one.targets
            else np.zeros((len(one.clauses), layer.out_features), "f2")
            for one in examples
        ]
        return torch.from_numpy(np.concatenate(rows)).to(layer.weight.device)

    def _loss(
        self,
        examples: Sequence[Example],
        tokens: Tokens,
        rows: Numbers,
        banks: dict[str, Tensor],
        masked: float,
        random: np.random.Generator,
    ) -> Tensor:
        batch, some = tokens.batch(rows), [examples[row] for row in rows]
        hidden = torch.from_numpy(random.random(batch.ids.shape) < masked).to(batch.ids.device)
        losses = []
        for head, output in self(batch._replace(ids=batch.ids.masked_fill(hidden, self._mask_id))).items():
            wanted = self._targets(some, head).float()
            if head in CHOICES:
                losses.append(-WEIGHTS[head] * (wanted * output.log_softmax(-1)).sum())
            elif (known := wanted.any(1)).any():
                others = banks[head][random.integers(len(banks[head]), size=_NEGATIVES)].float()
                losses.append(_vector_loss(normalize(output[known]), wanted[known], others))
        return torch.stack(losses).sum()

    def _optimizer(
        self, schedule: Schedule, steps: int
    ) -> tuple[torch.optim.AdamW, torch.optim.lr_scheduler.LambdaLR]:
        self.transformer.requires_grad_(False)
        layers = self.transformer.encoder.layer[schedule.frozen_layers :].requires_grad_(True)
        groups: list[dict] = [{"params": layers.parameters()}]
        for name, head in self.heads.items():
            groups.append(
                {"params": head.parameters(), "lr": _CHOICES_RATE if name in CHOICES else _VECTORS_RATE}
            )
        optimizer = torch.optim.AdamW(groups, schedule.learning_rate, (0.9, 0.98), weight_decay=0, fused=True)
        return optimizer, torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / (_WARM_UP * steps + 1), 1 - step / steps)
        )


def _vector_loss(found: Tensor, wanted: Tensor, others: Tensor) -> Tensor:
    """Come near the target, and rank other clauses' targets as it does. All are of length 1, (n, d).

    With the cosine alone, a subject that the labels lack collapses onto a common one.
    """
    bank = torch.cat([wanted, others]).T / _TEMPERATURE
    contrast = -((wanted @ bank).softmax(-1) * (found @ bank).log_softmax(-1)).sum()
    return _COSINE_WEIGHT * (1 - (found * wanted).sum(1)).sum() + _CONTRAST_WEIGHT * contrast
