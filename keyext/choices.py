"""The check that every named option shares."""

from collections.abc import Mapping
from typing import TypeVar

from hsent_core.errors import UsageError

T = TypeVar("T")


def choose(what: str, name: str, options: Mapping[str, T]) -> T:
    if name not in options:
        raise UsageError(f'"{name}" is no known {what}. Choose from {", ".join(options)}.')
    return options[name]
