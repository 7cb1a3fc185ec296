"""Our network: text scores and the rated graph, joined in a head that knows ratings are ordered."""

import numpy as np
import torch
from torch import Tensor, nn

from hetero_sentiment.graph.heterograph import SIDES, UNSEEN, ReviewGraph
from hetero_sentiment.models.batch import Batch, Output
from hetero_sentiment.models.graph_reader import GraphReader
from hetero_sentiment.scale import Scale


class RatedNetwork(nn.Module):
    """logit_k = m z_k − s z_k² + r_k, where z_k is class k's standardised rating.

    The first two terms are a Gaussian over the scale, so what is learnt of one class moves its
    neighbours too. r is what no bell can say, such as a user who never gives a 7.
    """

    levels: Tensor
    days: Tensor

    def __init__(
        self, graph: ReviewGraph, scale: Scale, *, read_graph: bool, sage: bool, width: int, text_width: int
    ) -> None:
        super().__init__()
        self.reader = GraphReader(graph, scale, sage=sage) if read_graph else None
        scores = graph.edges.scores.shape[1]
        inputs = scores + 2 + (self.reader.width if self.reader else 0)
        self.hidden = nn.Linear(inputs, width)
        self.shape = nn.Linear(width, 2 + len(scale))
        self.shortcut = nn.Linear(inputs, 1)
        self.tuned = _TunedScores(text_width, inputs - scores, width) if text_width else None
        nn.init.zeros_(self.shape.weight)
        nn.init.zeros_(self.shortcut.weight)
        levels = scale.standard(scale.ratings)
        start = np.concatenate([[0, 0], np.log(scale.shares) + np.log(2) * levels**2])
        self.shape.bias.data = torch.tensor(start, dtype=torch.float32)
        self.register_buffer("levels", torch.tensor(levels, dtype=torch.float32), persistent=False)
        known = graph.edges.day[~np.isnan(graph.edges.day)]
        self.register_buffer(
            "days", torch.tensor(np.quantile(known, np.linspace(0, 1, 33)) if len(known) else [])
        )
        # For a review whose user and product are both new. Node dropout shows the rest too few of those.
        self.fallback = None
        if read_graph and scores and not text_width:
            self.fallback = RatedNetwork(
                graph, scale, read_graph=False, sage=False, width=width, text_width=0
            )

    def forward(self, batch: Batch, text: Tensor | None) -> Output:
        """`text` is the fine-tuned encoder's (n, text_width), or None while the rest is trained alone."""
        day = np.where(batch.hidden["date"], np.nan, batch.reviews.day) if batch.hidden else batch.reviews.day
        context = torch.cat([self._era(day), self.reader(batch, day)], 1) if self.reader else self._era(day)
        inputs = torch.cat([torch.from_numpy(batch.reviews.scores), context], 1)
        hidden, centre, moments = self.hidden(inputs), 2 * self.shortcut(inputs), None
        if self.tuned and text is not None:
            change, moments = self.tuned(text, context, torch.from_numpy(batch.reviews.verdict))
            hidden, centre = hidden + change[:, 1:], centre + change[:, :1]
        shape = self.shape(nn.functional.silu(hidden))
        centre, sharpness = centre + shape[:, :1], nn.functional.softplus(shape[:, 1:2])
        logits = centre * self.levels - sharpness * self.levels**2 + shape[:, 2:]
        if self.fallback and not batch.sample:
            new = torch.from_numpy(np.all([batch.nodes(side) == UNSEEN for side in SIDES], axis=0))
            logits = torch.where(new[:, None], self.fallback(batch, None).logits, logits)
        return Output(logits, moments)

    def _era(self, day: np.ndarray) -> Tensor:
        """(n, 2): whether the date is known, and its rank among the training dates. No trend runs on."""
        known = ~np.isnan(day) & bool(len(self.days))
        rank = np.zeros(len(day))
        if known.any():
            rank[known] = np.interp(day[known], self.days.numpy(), np.linspace(-1.5, 1.5, len(self.days)))
        return torch.from_numpy(np.column_stack([known, rank]).astype(np.float32))


class _TunedScores(nn.Module):
    """Squeezes the fine-tuned vector into two scores, since the head would overfit the whole of it.

    They are also trained to give z and z² with no help from the n-grams, so that the encoder learns
    all that a text says, and not only the little that the n-grams miss.
    """

    def __init__(self, text_width: int, context_width: int, width: int) -> None:
        super().__init__()
        self.scores = nn.Linear(text_width, 2)
        self.context = nn.Linear(context_width, 2)
        self.change = nn.Linear(2, width + 1, bias=False)
        for parameter in self.parameters():  # So that the encoder joins a trained network without a jolt.
            nn.init.zeros_(parameter)

    def forward(self, text: Tensor, context: Tensor, verdict: Tensor) -> tuple[Tensor, Tensor]:
        scores = self.scores(text)
        news = torch.stack([scores[:, 0] - verdict, scores[:, 1]], 1)
        return 4 * self.change(news), scores + self.context(context.detach())
