"""Choosing a device and a precision by what the machine offers."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from numpy._core._multiarray_umath import __cpu_features__
from threadpoolctl import ThreadpoolController

from hsent_core.errors import UsageError

_PRECISIONS = {"cpu": ("int8", "bfloat16", "float32"), "cuda": ("bfloat16", "float16", "float32")}

_thread_pools = cache(ThreadpoolController)
_limit, _limit_lock = ExitStack(), threading.Lock()
_limited_callers = 0


def choose_device(device: str) -> str:
    """`cpu` or `cuda`."""
    if device not in ("auto", "cpu", "cuda"):
        raise UsageError(f'The device "{device}" is unknown. Choose auto, cpu or cuda.')
    # Without NVIDIA's driver the answer is known, and torch takes seconds to import.
    if device == "cpu" or (device == "auto" and not shutil.which("nvidia-smi")):
        return "cpu"
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        raise UsageError("torch finds no CUDA device. Install a CUDA build of torch, or pass --device cpu.")
    return "cuda" if torch.cuda.is_available() else "cpu"


def choose_precision(precision: str, device: str) -> str:
    """The precision of frozen inference: on a CPU, int8 wherever it has fast instructions for it."""
    if precision == "auto":
        if device == "cuda":
            return training_precision(device)
        return "int8" if _cpu_has("AVX2", "ASIMDDP") else "float32"
    if precision not in _PRECISIONS[device]:
        raise UsageError(f'The {device} has no precision "{precision}": {", ".join(_PRECISIONS[device])}.')
    return precision


def training_precision(device: str) -> str:
    """The precision of torch's matrix products: bfloat16 where the hardware has it.

    Never float16, whose loss scaling is unsafe with the network on the CPU and the encoder on a GPU.
    """
    if device == "cpu":
        return "bfloat16" if _cpu_has("AVX512BF16") else "float32"
    import torch

    return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"


def has_dot_product() -> bool:
    """Whether the CPU sums products of 8-bit numbers in 32 bits. Others overflow unless weights have 7."""
    return _cpu_has("AVX512VNNI", "ASIMDDP")


def thread_count() -> int:
    """The cores this process may use. Ray and torchrun share them out through OMP_NUM_THREADS."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return _cores()


@cache
def _cores() -> int:
    """joblib also heeds the process's affinity and a container's quota."""
    from joblib import cpu_count

    return cpu_count()


def limit_torch_threads() -> None:
    """torch counts the machine's cores, whatever the quota."""
    import torch

    torch.set_num_threads(min(torch.get_num_threads(), thread_count()))


def _cpu_has(*features: str) -> bool:
    return any(map(__cpu_features__.get, features))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS's idle threads from spinning on the encoder's cores. Our own matrices are small.

    The limit holds for the whole process, so the first caller sets it and the last one lifts it.
    """
    global _limited_callers
    with _limit_lock:
        if not _limited_callers:
            _limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _limited_callers += 1
    try:
        yield
    finally:
        with _limit_lock:
            _limited_callers -= 1
            if not _limited_callers:
                _limit.close()
