"""What training and inference need to know of a rating model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

import torch
from torch import Tensor, nn

from hetero_sentiment.graph.blocks import Hops
from hetero_sentiment.graph.heterograph import ReviewGraph
from hetero_sentiment.graph.sampling import Query
from hetero_sentiment.ratings import settings
from hetero_sentiment.reviews.scale import Floats, Scale
from hsent_core.errors import UsageError


class Output(NamedTuple):
    logits: Tensor  # (reviews, classes)
    extra: Any = None  # Whatever else the family's own `loss` reads.


class TextInput(NamedTuple):
    """How the network gets the encoder's output."""

    pooling: Literal["mean", "first", "none"] = (
        "mean"  # With "none", every token's vector, padded with zeros.
    )
    ending: float = 0.6  # The share of a cut review's tokens that come from its end.


@dataclass(frozen=True)
class Stage:
    """Some epochs of training, of which the best on dev is kept."""

    name: str
    epochs: int
    batch_size: int
    learning_rate: float
    reads_encoder: bool = False
    """Whether the network gets the encoder's output. With `fine_tune`, the encoder learns too."""
    submodule: str = ""
    """Train only this small part. It is left out of checkpoints and the history."""
    changes: Mapping[str, Any] = field(default_factory=dict)
    """The settings that differ for the `submodule`."""
    soap: bool = False
    """Use SOAP in place of AdamW, which suits a network of small matrices."""
    weight_decay: float = 0.05
    plain: bool = False
    """The textbook recipe: constant rates, the encoder's dropout and word embeddings on, and the epoch
    chosen by accuracy. Otherwise the rates warm up and decay, those two are off, and log loss chooses."""
    network_epochs: int | None = None
    """After so many epochs, only the encoder learns."""


class Family(ABC):
    """A kind of rating model: its settings, what it reads, its network and its stages of training."""

    Settings: ClassVar[Any] = settings.Settings
    inputs: tuple[str, ...] = ("graph", "text", "dates", "attributes")
    """What it can read. There are also "ngrams" and "aspects"."""
    hops = 0
    """How many blocks of sampled neighbours its network gets."""
    text_input: TextInput | None = TextInput()
    """None if the network reads only the text's scores, which are made from the encoder's output too."""
    calibrated = True
    inference_batch = 256

    def __init__(self, settings: Any) -> None:
        self.settings = settings
        if settings.aspects and not self.has("aspects"):
            raise UsageError("--aspects needs the text, and the preset fast or best.")

    @staticmethod
    def defaults(chosen: dict[str, Any]) -> dict[str, Any]:
        """The settings whose defaults depend on those that the user chose."""
        return {}

    def sampler(self, graph: ReviewGraph, scale: Scale) -> Callable[[Query], Any]:
        """What turns some reviews into the network's `batch`, which is by default a `Batch`."""
        return Hops(graph, self.hops, nodes=self.has("graph"), rated=True)

    @abstractmethod
    def network(self, graph: ReviewGraph, scale: Scale, text_width: int) -> nn.Module:
        """An untrained module whose `forward(batch, text)` gives an `Output`.

        Of `graph`, read only its `sizes` and `relations`, since its edges change with `update` and `forget`.
        `text_width` is 0, and `text` None, if the model has no text.
        A vector for each user or product belongs in an `nn.Embedding` named `nodes.user` or `nodes.product`,
        where `forget` and `update` look for it.
        """

    def stages(self, reviews: int) -> list[Stage]:
        """The stages of training on so many reviews, in order."""
        return [
            Stage("joint", self.settings.epochs, self.settings.batch_size, self.settings.learning_rate, True)
        ]

    def loss(self, output: Output, ratings: Floats, scale: Scale) -> Tensor:
        """The loss to minimise, summed over the reviews."""
        return log_loss(output, ratings, scale)

    def baseline(self) -> "Family | None":
        """A simpler model that is trained too, and is kept unless this one clearly beats it on dev."""
        return None

    def has(self, part: str) -> bool:
        """Whether this model reads one of `inputs`."""
        needs_text = part in ("ngrams", "aspects")
        return (
            part in self.inputs and part not in self.settings.without and (not needs_text or self.has("text"))
        )

    @property
    def reads_encoder(self) -> bool:
        return self.has("text") and self.text_input is not None

    def changed(self, **settings: Any) -> "Family":
        return type(self)(self.settings.model_copy(update=settings))


def log_loss(output: Output, ratings: Floats, scale: Scale) -> Tensor:
    classes = torch.from_numpy(scale.classes(ratings))
    return nn.functional.cross_entropy(output.logits.cpu(), classes, reduction="sum")
