"""What would they give it? Reviews to a model, and a model to predictions. Only `__all__` is public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hetero_sentiment.ratings.families.family import Family, Output, Stage, TextInput

__all__ = ["Family", "Output", "Stage", "TextInput"]


def __getattr__(name: str) -> Any:
    """torch and DGL take seconds to import, and `--help` needs neither."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".families.family", __name__), name)
