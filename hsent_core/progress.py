"""How library code reports progress without printing."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with a stage's name, the steps done, and the total if it is known."""


def silent(stage: str, done: int, total: int | None) -> None:
    """The default `Progress`: reports nothing."""
