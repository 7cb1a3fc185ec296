"""How a model's training table was read, so that later tables are read the same way."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Conventions:
    columns: dict[str, list[str]] = field(default_factory=dict)
    """For each role, the names that are tried before the usual ones."""
    rating_order: tuple[str, ...] = ()
    unrated: tuple[str, ...] = ()
    first_release: bool = False
    """For a model of format 1, whose fingerprints depend on it: columns go by their usual names alone,
    no title joins the text, and a name such as "Anonymous" is a user like any other."""
