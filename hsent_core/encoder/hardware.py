"""Choosing a device and a precision by what the machine offers."""

import os
import shutil
from functools import cache
from pathlib import Path

from hsent_core.errors import UsageError

_PRECISIONS = {"cpu": ("int8", "bfloat16", "float32"), "cuda": ("bfloat16", "float16", "float32")}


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
    """The precision of frozen inference. Without VNNI, int8 is little faster, and coarser."""
    if precision == "auto":
        if device == "cuda":
            return training_precision(device)
        return "int8" if has_vnni() else "float32"
    if precision not in _PRECISIONS[device]:
        raise UsageError(f'The {device} has no precision "{precision}": {", ".join(_PRECISIONS[device])}.')
    return precision


def training_precision(device: str) -> str:
    """The precision of torch's matrix products: bfloat16 where the hardware has it.

    Never float16, whose loss scaling is unsafe with the network on the CPU and the encoder on a GPU.
    """
    if device == "cpu":
        return "bfloat16" if _cpu_flags() & {"avx512_bf16", "amx_bf16"} else "float32"
    import torch

    return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"


def has_vnni() -> bool:
    """Whether the CPU sums products of 8-bit numbers in 32 bits. Others overflow unless weights have 7."""
    return bool(_cpu_flags() & {"avx512_vnni", "avx_vnni"})


def thread_count() -> int:
    """The cores this process may use. Ray and torchrun share them out through OMP_NUM_THREADS."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _cpu_flags() -> set[str]:
    cpuinfo = Path("/proc/cpuinfo")
    return set(cpuinfo.read_text().split()) if cpuinfo.exists() else set()
