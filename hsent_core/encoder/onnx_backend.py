"""Frozen inference on a CPU, with ONNX Runtime."""

import logging
import tempfile
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import onnxruntime

from hsent_core.cache import cached
from hsent_core.encoder.checkpoint import Checkpoint
from hsent_core.encoder.hardware import has_dot_product, thread_count
from hsent_core.encoder.windows import TokenIds, Vectors
from hsent_core.errors import first_line

_FILE = "model.onnx"
_TOLERANCE = 2e-4  # Of the largest value.

log = logging.getLogger(__name__)


class OnnxBackend:
    """Runs one window a call, and one call a core.

    Dynamic int8 takes its scales from the whole input, so in a batch a text's vectors would
    depend on its neighbours. Single windows also need no padding.
    """

    def __init__(self, file: Path) -> None:
        self._session = cache(partial(_open, file))

    def __call__(self, windows: Sequence[TokenIds]) -> list[Vectors]:
        """The last layer of each window, (tokens, d). A lone window gets all the cores instead."""
        session = self._session(thread_count() if len(windows) == 1 else 1)

        def run(ids: TokenIds) -> Vectors:
            return session.run(None, {"ids": ids[None]})[0][0]

        if len(windows) == 1:
            return [run(windows[0])]
        with ThreadPoolExecutor(thread_count()) as threads:
            return list(threads.map(run, windows))


def _open(file: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")  # Idle threads leave their cores.
    options.enable_mem_pattern = False  # A pattern is planned for each new length, and kept.
    options.log_severity_level = 4
    slower = ["SkipLayerNormFusion"]  # The fused kernel is slower than its parts.
    return onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"], disabled_optimizers=slower)


def exported(checkpoint: Checkpoint, precision: str) -> Path | None:
    """The encoder's ONNX file, made once; None if ONNX cannot give what torch does."""
    precision = "int7" if precision == "int8" and not has_dot_product() else precision
    folder = cached(
        "onnx", f"{checkpoint.digest}-{precision}-checked", partial(_export, checkpoint, precision)
    )
    return folder / _FILE if (folder / _FILE).exists() else None


def _export(checkpoint: Checkpoint, precision: str, folder: Path) -> None:
    log.info("Preparing the encoder for this CPU (once)")
    import torch

    class LastLayer(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = checkpoint.load_model()

        def forward(self, ids: torch.Tensor) -> torch.Tensor:
            return self.model(input_ids=ids).last_hidden_state

    module = LastLayer().eval()
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"), torch.no_grad():
        file = Path(scratch if precision != "float32" else folder, _FILE)
        try:
            torch.onnx.export(
                module,
                (torch.arange(5, 13)[None],),
                str(file),
                input_names=["ids"],
                output_names=["vectors"],
                dynamic_axes={"ids": {1: "tokens"}, "vectors": {1: "tokens"}},
                opset_version=17,
                dynamo=False,
            )
            # A trace leaves out what its example did not reach, such as a sliding window's mask.
            session, words = _open(file, thread_count()), module.model.get_input_embeddings().num_embeddings
            for length in (3, min(37, checkpoint.max_tokens), checkpoint.max_tokens):
                ids = np.random.default_rng(0).integers(min(5, words - 1), words, (1, length))
                expected, found = module(torch.from_numpy(ids)).numpy(), session.run(None, {"ids": ids})[0]
                if not np.abs(found - expected).max() <= _TOLERANCE * np.abs(expected).max():
                    raise ValueError(f"its vectors differ at {length} tokens")
        except OSError:
            raise
        except Exception as error:  # torch, onnx and ONNX Runtime each have many kinds.
            log.info("This encoder will run in torch, as ONNX cannot stand in (%.100s)", first_line(error))
            for part in folder.iterdir():
                part.unlink()
            return
        if precision != "float32":
            _quantize(file, folder / _FILE, seven_bits=precision == "int7")


def _quantize(source: Path, target: Path, *, seven_bits: bool) -> None:
    from onnxruntime.quantization import quantize_dynamic

    logging.disable(logging.WARNING)  # The quantizer gives advice through the root logger.
    try:
        # With the defaults, the cosine to float32 falls from 0.99 to 0.94.
        quantize_dynamic(
            source, target, per_channel=True, reduce_range=seven_bits, op_types_to_quantize=["MatMul"]
        )
    finally:
        logging.disable(logging.NOTSET)
