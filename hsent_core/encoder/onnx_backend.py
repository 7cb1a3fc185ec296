"""Frozen inference on a CPU, with ONNX Runtime."""

import logging
import tempfile
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import onnxruntime

from hsent_core.cache import cached
from hsent_core.encoder.checkpoint import Checkpoint
from hsent_core.encoder.hardware import has_vnni, thread_count
from hsent_core.encoder.windows import TokenIds, Vectors

log = logging.getLogger(__name__)


class OnnxBackend:
    """Runs one window a call, and one call a core.

    Dynamic int8 takes its scales from the whole input, so in a batch a text's vectors would
    depend on its neighbours. Single windows also need no padding.
    """

    def __init__(self, checkpoint: Checkpoint, precision: str) -> None:
        precision = "int7" if precision == "int8" and not has_vnni() else precision
        folder = cached("onnx", f"{checkpoint.digest}-{precision}", partial(_export, checkpoint, precision))
        self._session = cache(partial(_open, folder / "model.onnx"))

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
    options.log_severity_level = 3
    slower = ["SkipLayerNormFusion"]  # The fused kernel is slower than its parts.
    return onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"], disabled_optimizers=slower)


def _export(checkpoint: Checkpoint, precision: str, folder: Path) -> None:
    log.info("Preparing the encoder for this CPU (once)")
    import torch
    from onnxruntime.quantization import quantize_dynamic

    class LastLayer(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = checkpoint.load_model()

        def forward(self, ids: torch.Tensor) -> torch.Tensor:
            return self.model(input_ids=ids).last_hidden_state

    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exported = Path(folder if precision == "float32" else scratch, "model.onnx")
        torch.onnx.export(
            LastLayer().eval(),
            (torch.arange(5, 13)[None],),
            str(exported),
            input_names=["ids"],
            output_names=["vectors"],
            dynamic_axes={"ids": {1: "tokens"}, "vectors": {1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )
        if precision != "float32":
            logging.disable(logging.WARNING)  # The quantizer gives advice through the root logger.
            try:
                # With the defaults, the cosine to float32 falls from 0.99 to 0.94.
                quantize_dynamic(
                    exported,
                    folder / "model.onnx",
                    per_channel=True,
                    reduce_range=precision == "int7",
                    op_types_to_quantize=["MatMul"],
                )
            finally:
                logging.disable(logging.NOTSET)
