"""A model's arrays in one safetensors file. A large one is mapped, so that processes share one copy."""

import json
import mmap
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save_file

from hsent_core.errors import first_line

MAPPED_FROM_BYTES = 2**25
"""A smaller file is read whole, and so may be overwritten or deleted while the model is in use."""
_TYPES = {"F32": "<f4", "F64": "<f8", "I32": "<i4", "I64": "<i8", "U64": "<u8"}

Groups = dict[str, dict[str, np.ndarray]]


def write_arrays(path: Path, groups: Groups) -> None:
    arrays = {f"{group}/{name}": part for group, parts in groups.items() for name, part in parts.items()}
    path.touch()
    mode = path.stat().st_mode
    try:
        save_file({name: np.ascontiguousarray(part) for name, part in arrays.items()}, path)
    except SafetensorError as error:  # How it reports a full disk.
        raise OSError(first_line(error)) from error
    path.chmod(mode)  # safetensors leaves a file that only its owner can read.


def read_arrays(path: Path) -> Groups:
    groups: Groups = {}
    for key, part in (_mapped if path.stat().st_size >= MAPPED_FROM_BYTES else load_file)(path).items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = part
    return groups


def _mapped(path: Path) -> dict[str, np.ndarray]:
    """Read-only views of the file. The library checks its header, but would only hand out copies."""
    with safe_open(path, "np") as checked, path.open("rb") as file:
        start = 8 + int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(start - 8))
        content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))[start:]
        entries = {name: header[name] for name in checked.keys()}  # noqa: SIM118
    return {
        name: np.frombuffer(content[slice(*entry["data_offsets"])], _TYPES[entry["dtype"]]).reshape(
            entry["shape"]
        )
        for name, entry in entries.items()
    }
