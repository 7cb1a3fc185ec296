"""How a table is read. A model keeps this of its training table, so that it knows those reviews again."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Conventions:
    columns: dict[str, list[str]] = field(default_factory=dict)
    """For each role, the names that are tried before the usual ones."""
    rating_order: tuple[str, ...] = ()
    unrated: tuple[str, ...] = ()
    usual_names_only: bool = False
    """Whether a column goes by its usual name, whatever it holds."""
    titles: bool = True
    """Whether a review's title is put before its text."""
    placeholders: bool = True
    """Whether a name such as "Anonymous" stands for no user."""
    by_day: bool = True
    """Whether the day is part of what makes two signed reviews the same."""
    attributes: tuple[str, ...] = ()
    """The further columns that are read, where a table has them."""
