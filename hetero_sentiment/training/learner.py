"""One stage's view of the model and the data: batches, a loss, and dev scores."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from hetero_sentiment.config import Config
from hetero_sentiment.graph.edges import Edges, Numbers
from hetero_sentiment.graph.heterograph import Pairs, ReviewGraph
from hetero_sentiment.graph.sampling import Sample
from hetero_sentiment.models.batch import Batch
from hetero_sentiment.models.calibration import Calibration
from hetero_sentiment.models.predictor import Network, infer, pooling
from hetero_sentiment.scale import Floats, Scale
from hetero_sentiment.training.processes import Processes
from hsent_core.encoder import Vectors
from hsent_core.encoder.torch_backend import TorchEncoder
from hsent_core.encoder.windows import TokenIds

_BATCHES_SORTED_TOGETHER = 50
_MOMENT_WEIGHTS = torch.tensor([2.0, 0.3])


@dataclass(frozen=True)
class Examples:
    """A split. A joint stage reads `windows` through the encoder that it tunes, or else frozen `vectors`."""

    reviews: Edges
    windows: list[TokenIds] | None = None
    vectors: Vectors | None = None


class Learner:
    def __init__(
        self,
        network: Network,
        encoder: TorchEncoder | None,
        train: Examples,
        dev: Examples,
        *,
        graph: ReviewGraph,
        scale: Scale,
        config: Config,
        processes: Processes,
    ) -> None:
        self.network, self.encoder, self.processes = network, encoder, processes
        self.modules = nn.ModuleDict({"network": network} | ({"encoder": encoder} if encoder else {}))
        self._synchronised = {name: processes.synchronised(part) for name, part in self.modules.items()}
        self._train, self._dev, self._graph, self._scale, self._config = train, dev, graph, scale, config
        self._pairs = graph.locate(train.reviews)

    def __len__(self) -> int:
        return len(self._train.reviews)

    def batches(self, size: int, random: np.random.Generator) -> list[Numbers]:
        """One epoch, shuffled. Texts of like length share a batch, so that little of it is padding."""
        order = random.permutation(len(self))
        if self._train.windows:
            lengths = np.array([len(window) for window in self._train.windows])[order]
            order = order[np.lexsort((lengths, np.arange(len(order)) // (size * _BATCHES_SORTED_TOGETHER)))]
        batches = np.split(order, range(size, len(order), size))
        return [batches[index] for index in random.permutation(len(batches))]

    def loss(self, rows: Numbers, random: np.random.Generator) -> tuple[Tensor, float]:
        """This process's part of the batch's loss, and of its summed log loss."""
        seed = int(random.integers(2**31))
        torch.manual_seed(seed + self.processes.rank)
        # Half of node dropout hides user and product at once, which is how a new shop's data looks.
        both, *alone = random.random((4, len(rows))) < self._config.node_dropout * np.c_[[0.5, 0.5, 0.5, 1]]
        hidden = {"user": both | alone[0], "product": both | alone[1], "date": alone[2]}
        mine = np.arange(len(rows))[self.processes.rank :: self.processes.count]
        # A process left without rows runs one at no weight, or the others would wait for it forever.
        mine, weight = (mine, 1) if len(mine) else (np.arange(1), 0)
        chosen = rows[mine]
        batch = Batch(
            self._train.reviews[chosen],
            Pairs(self._pairs.user[chosen], self._pairs.product[chosen]),
            Sample(self._config.fanout, seed),
            {part: mask[mine] for part, mask in hidden.items()},
        )
        logits, moments = self._synchronised["network"](batch, self._text(chosen))
        classes = torch.from_numpy(self._scale.classes(batch.reviews.rating))
        loss = log_loss = weight * nn.functional.cross_entropy(logits, classes, reduction="sum")
        if moments is not None:
            z = torch.from_numpy(self._scale.standard(batch.reviews.rating)).float()
            loss = loss + weight * ((moments - torch.stack([z, z**2 - 1], 1)) ** 2 @ _MOMENT_WEIGHTS).sum()
        return loss * self.processes.count / len(rows), log_loss.item()

    def dev_probabilities(self) -> tuple[Floats, Floats]:
        """The dev split's probabilities and true ratings. Each row is computed by one process."""
        self.modules.eval()
        dev = self._dev
        rows = np.array_split(np.arange(len(dev.reviews)), self.processes.count)[self.processes.rank]
        logits = np.zeros((0, len(self._scale)))
        if len(rows):
            text = None if dev.vectors is None else dev.vectors[rows]
            if self.encoder and dev.windows:
                text = self.encoder.embed([dev.windows[row] for row in rows], pooling(self._config))
            logits = infer(self.network, self._graph, dev.reviews[rows], text)
        logits = np.concatenate(self.processes.gather(logits))
        return calibrate(logits, dev.reviews.rating, self._scale, self._config)(logits), dev.reviews.rating

    def _text(self, rows: Numbers) -> Tensor | None:
        if self.encoder and self._train.windows:
            self.encoder.train(self._config.paper)  # Dropout costs a CPU a third of its speed.
            windows = [self._train.windows[row] for row in rows]
            return self._synchronised["encoder"](windows, pooling(self._config)).cpu()
        return None if self._train.vectors is None else torch.from_numpy(self._train.vectors[rows])


def calibrate(logits: Floats, ratings: Floats, scale: Scale, config: Config) -> Calibration:
    """The paper does not calibrate."""
    return Calibration.none(scale) if config.paper else Calibration.fit(logits, scale.classes(ratings), scale)
