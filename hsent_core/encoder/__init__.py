"""The one transformer wrapper. Frozen use on a CPU imports neither torch nor transformers."""

import os

# Before their libraries are imported. The second would ask a remote service to convert `.bin` weights.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

from hsent_core.encoder.encoder import DEFAULT_ENCODER, Encoder
from hsent_core.encoder.windows import Vectors, Window, pool_spans, unit

__all__ = ["DEFAULT_ENCODER", "Encoder", "Vectors", "Window", "pool_spans", "unit"]
