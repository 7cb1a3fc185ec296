"""Refusing an output's name where writing it would destroy the user's work."""

import os
import sys
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from hsent_core.atomic import is_stream
from hsent_core.errors import HsentError, UsageError


def refuse_overwrite(output: str | Path | None, inputs: Iterable[str | Path]) -> None:
    """Raise if writing `output` would replace one of `inputs`, a folder that holds one, or a file in one."""
    if output is None or not Path(output).exists() or is_stream(Path(output)):
        return
    target = Path(output).resolve()
    for source in map(Path, inputs):
        if str(source) == "-":
            clash = False
            with suppress(OSError, ValueError):  # Standard input may be no file at all.
                clash = os.path.samestat(os.fstat(sys.stdin.fileno()), target.stat())
        else:
            inside = source.exists() and target.is_file() and any(map(source.samefile, target.parents))
            clash = inside or (
                source.exists() and any(map(target.samefile, [source, *source.resolve().parents]))
            )
        if clash:
            raise UsageError(f"Writing {output} would overwrite the input {source}. Choose another output.")


def refuse_other_kind(output: str | Path | None, kind: str, is_such: Callable[[Path], bool]) -> None:
    """An output may replace an earlier one of its own kind, and nothing else."""
    if output is None or not (path := Path(output)).is_file() or is_stream(path) or not path.stat().st_size:
        return
    with suppress(HsentError, OSError):
        if is_such(path):
            return
    raise UsageError(
        f"{output} exists, and is not {kind}. Choose another name, or pass --force to replace it."
    )


def refuse_edited_file(output: str | Path | None) -> None:
    """A file that is written to be edited is never replaced unasked."""
    if output is not None and Path(output).is_file() and Path(output).stat().st_size:
        raise UsageError(f"{output} exists, and may hold your edits. Choose another name, or pass --force.")


def refuse_other_table(output: str | Path | None, kind: str, ours: Collection[str]) -> None:
    """`ours` are columns of which every such table has two."""

    def is_such(path: Path) -> bool:
        from hsent_core.tables import iter_table

        frame = next(iter_table(path, expect=ours, rows=1, on_bad_row=lambda row: None))
        return frame.empty or len(set(ours) & set(frame.columns)) > 1

    refuse_other_kind(output, kind, is_such)


def opens_with(marker: str) -> Callable[[Path], bool]:
    """Whether a file has this text among its first bytes."""

    def is_such(path: Path) -> bool:
        with path.open("rb") as file:
            return marker.encode() in file.read(2048)

    return is_such
