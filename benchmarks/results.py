"""Markdown tables and plots, and the version of the code that kept results belong to."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from matplotlib.figure import Figure


@cache
def code_version(*packages: str) -> str:
    """A digest of the source and shipped weights of `packages`, to key kept results on."""
    digest = hashlib.sha256()
    for package in packages:
        for file in sorted((Path(__file__).parents[1] / package).rglob("*.*")):
            if file.is_file() and file.suffix != ".pyc":
                digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


def markdown(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (headers, *rows)]
    return "\n".join([lines[0], "|---" * len(headers) + "|", *lines[1:]])


def publish(stem: Path, table: str, figure: Figure) -> None:
    """Print the table, and write it and the plot as `stem`.md and `stem`.png."""
    print(table)
    stem.parent.mkdir(parents=True, exist_ok=True)
    Path(f"{stem}.md").write_text(table + "\n", encoding="utf-8")
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(f"{stem}.png", dpi=100)
