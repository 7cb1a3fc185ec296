"""What training and inference need to know of a rating model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.graph.sampling import Sampler
from hetero_sentiment.ratings.settings import PARTS, Config
from hetero_sentiment.reviews.scale import Floats, Scale
from hsent_core.errors import UsageError


class Output(NamedTuple):
    logits: Tensor  # (reviews, classes)
    auxiliary: Tensor | None = None  # Whatever else the family's own `loss` reads.
    side: "Output | None" = None  # Of a second head that is trained beside the first.


@dataclass(frozen=True)
class Stage:
    """Some epochs of training, of which the best on dev is kept."""

    name: str
    epochs: int
    batch_size: int
    learning_rate: float
    reads_encoder: bool = False
    """Whether `features["text"]` holds the encoder's output. With `fine_tune`, the encoder learns too."""
    side_head: str = ""
    """Train only this small submodule, without the graph. It is left out of checkpoints and the history."""
    rotated: bool = False
    """Use `RotatedAdamW`, which suits a network of small matrices."""


class Family(ABC):
    """A kind of rating model: its defaults, network, sampler and stages. The attributes are overridable."""

    parts: tuple[str, ...] = PARTS  # The inputs that it can read.
    pooling = "mean"  # Of the encoder's tokens: "mean", "first", or "none" for all, padded with zeros.
    kept_ending = 0.6  # The share of a cut review's tokens that come from its end.
    calibrated = True
    choose_by = "nll"  # The dev score that picks the epoch: "nll" or "accuracy".
    weight_decay = 0.05
    plain_fine_tuning = False  # With dropout and trained word embeddings, which are slow on a CPU.
    inductive = False  # No weight belongs to a node, and a review never reads its own pair's edges.
    reads_aspects = False
    beside_encoder = False  # The network runs on the encoder's device, and not on the CPU.
    rows_at_once, inference_batch = 2048, 256  # In inference: reviews encoded, and reviews in a forward pass.

    def __init__(self, config: Config) -> None:
        self.config = config
        if config.aspects and not (self.has("text") and self.reads_aspects):
            raise UsageError("--aspects needs the text, and the preset fast or best.")

    @staticmethod
    @abstractmethod
    def defaults(settings: dict[str, Any]) -> dict[str, Any]:
        """The settings that differ from `Config`'s own, given those that the user chose."""

    @abstractmethod
    def sampler(self, graph: ReviewGraph | None, scale: Scale) -> Sampler:
        """What turns a batch of reviews into the network's `blocks` and `features`."""

    @abstractmethod
    def network(self, graph: ReviewGraph, scale: Scale, text_width: int) -> nn.Module:
        """An untrained module with `forward(blocks, features) -> Output`. `graph` only gives its sizes.

        A vector for each user or product belongs in an `nn.Embedding` named `nodes.user` or `nodes.product`,
        where `forget` looks for it.
        """

    @abstractmethod
    def stages(self, reviews: int) -> list[Stage]:
        """The stages of training on so many reviews, in order."""

    def understudy(self) -> "Family | None":
        """A simpler model that is trained too, and is kept unless this one clearly beats it on dev."""
        return None

    def has(self, part: str) -> bool:
        """Whether this model reads one of `PARTS`."""
        return (
            part in self.parts and part not in self.config.without and (part != "ngrams" or self.has("text"))
        )

    @property
    def reads_encoder(self) -> bool:
        """Whether the network reads the encoder's output itself, and not just text scores made from it."""
        return self.has("text")

    def days_of(self, graph: ReviewGraph) -> Floats:
        """The training reviews' dates, or none if this model reads no dates."""
        return graph.edges.day if self.has("dates") else graph.edges.day[:0]

    def loss(self, output: Output, ratings: Floats, scale: Scale) -> Tensor:
        """The loss to minimise, summed over the reviews."""
        return log_loss(output, ratings, scale)

    def rates(self, stage: Stage, epoch: int, done: float) -> tuple[float, float]:
        """The network's and the encoder's learning rates, `done` of the way through: warm-up, then decay."""
        share = min((done + 0.005) / 0.08, (1 - done) / 0.92, 1)
        return share * stage.learning_rate, share * self.config.encoder_learning_rate


def log_loss(output: Output, ratings: Floats, scale: Scale) -> Tensor:
    classes = torch.from_numpy(scale.classes(ratings))
    return nn.functional.cross_entropy(output.logits, classes, reduction="sum")
