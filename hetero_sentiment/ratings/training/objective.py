"""What one stage optimises: batches of the train split, their loss, and predictions on dev."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from hetero_sentiment.graph.edges import Edges, Numbers
from hetero_sentiment.graph.sampling import Query, Sample
from hetero_sentiment.ratings.families.family import Output, Stage, log_loss
from hetero_sentiment.ratings.inference.calibration import Calibration
from hetero_sentiment.ratings.inference.predictor import Predictor
from hetero_sentiment.ratings.training.processes import Processes
from hetero_sentiment.reviews.scale import Floats
from hsent_core.encoder import Vectors
from hsent_core.encoder.torch_backend import TorchEncoder
from hsent_core.encoder.windows import TokenIds
from hsent_core.errors import UsageError

_BATCHES_SORTED_TOGETHER = 50


@dataclass(frozen=True)
class Examples:
    """A split's reviews, with either the token `windows` for an encoder in training, or frozen `vectors`."""

    reviews: Edges
    windows: list[TokenIds] | None = None
    vectors: Vectors | None = None


class Objective:
    """Trains `model.network`, and `encoder` if there is one."""

    def __init__(
        self, model: Predictor, encoder: TorchEncoder | None, train: Examples, dev: Examples, team: Processes
    ) -> None:
        self.model, self.encoder, self.train, self.dev, self.team = model, encoder, train, dev, team
        self.modules = nn.ModuleDict({"network": model.network} | ({"encoder": encoder} if encoder else {}))
        self._synchronised = {name: team.synchronised(part) for name, part in self.modules.items()}

    def batches(self, size: int, random: np.random.Generator) -> list[Numbers]:
        """The rows of one epoch, shuffled. Texts of like length share a batch, so that little is padding."""
        order = random.permutation(len(self.train.reviews))
        if self.train.windows:
            lengths = np.array([len(window) for window in self.train.windows])[order]
            order = order[np.lexsort((lengths, np.arange(len(order)) // (size * _BATCHES_SORTED_TOGETHER)))]
        batches = np.split(order, range(size, len(order), size))
        return [batches[index] for index in random.permutation(len(batches))]

    def loss(self, rows: Numbers, stage: Stage, random: np.random.Generator) -> tuple[Tensor, float]:
        """This process's part of the batch's mean loss, and of its summed log loss."""
        family, scale, seed = self.model.family, self.model.scale, int(random.integers(2**31))
        torch.manual_seed(seed + self.team.rank)
        # Half of node dropout hides user and product at once, which is how a new shop's data looks.
        both, *alone = (
            random.random((4, len(rows))) < family.settings.node_dropout * np.c_[[0.5, 0.5, 0.5, 1]]
        )
        hidden = {"user": both | alone[0], "product": both | alone[1], "date": alone[2]}
        # Attributes outlast their owner, since a new product is where they matter. They are seldom hidden,
        # since their lack may say something too.
        for owner in ("user", "product", "review") if self.model.graph.attributes else ():
            hidden[f"{owner} attributes"] = random.random(len(rows)) < family.settings.node_dropout / 4
        mine = np.arange(len(rows))[self.team.rank :: self.team.count]
        # A process left without rows runs one at no weight, or the others would wait for it forever.
        mine, weight = (mine, 1) if len(mine) else (np.arange(1), 0)
        reviews, sample = self.train.reviews[rows[mine]], Sample(family.settings.fanout, seed)
        batch, text = (
            self.model.sampler(Query(reviews, sample, {k: v[mine] for k, v in hidden.items()})),
            None,
        )
        if self.encoder and self.train.windows:
            self.encoder.train(stage.plain)
            windows = [self.train.windows[row] for row in rows[mine]]
            text = self._synchronised["encoder"](windows, self.model.text_input.pooling)
            text = text if self.model.reads_tokens else text.cpu()
        elif self.train.vectors is not None:
            text = torch.from_numpy(self.train.vectors[rows[mine]])
        output = self._synchronised["network"].train()(batch, text)
        if not isinstance(output, Output) or output.logits.shape != (len(reviews), len(scale)):
            raise UsageError(
                "A family's network must return Output(logits), with logits of (reviews, len(scale))."
            )
        loss = weight * family.loss(output, reviews.rating, scale) * self.team.count / len(rows)
        return loss, weight * log_loss(output, reviews.rating, scale).item()

    def dev_probabilities(self) -> Floats:
        """(dev reviews, classes). Each row is computed by one process."""
        self.modules.eval()
        dev = self.dev
        rows = np.array_split(np.arange(len(dev.reviews)), self.team.count)[self.team.rank]

        def encode(piece: slice) -> Vectors | None:
            if self.encoder and dev.windows:
                return self.encoder.embed(
                    [dev.windows[row] for row in rows[piece]], self.model.text_input.pooling
                )
            return None if dev.vectors is None else dev.vectors[rows[piece]]

        logits = np.concatenate(self.team.gather(self.model.logits_in_pieces(dev.reviews[rows], encode)[0]))
        return calibrate(self.model, logits, dev.reviews.rating)(logits)


def calibrate(model: Predictor, logits: Floats, ratings: Floats) -> Calibration:
    scale = model.scale
    return (
        Calibration.fit(logits, scale.classes(ratings), scale)
        if model.family.calibrated
        else model.calibration
    )
