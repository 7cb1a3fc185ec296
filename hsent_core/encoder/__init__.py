"""The one transformer wrapper. Frozen use on a CPU imports neither torch nor transformers."""

from hsent_core.encoder.encoder import DEFAULT_ENCODER, Encoder
from hsent_core.encoder.windows import Vectors, Window, pool_spans, unit

__all__ = ["DEFAULT_ENCODER", "Encoder", "Vectors", "Window", "pool_spans", "unit"]
