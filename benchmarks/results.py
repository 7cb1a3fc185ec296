"""Markdown tables and plots."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from matplotlib.figure import Figure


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
