"""A corpus's themes as a TOML file, to edit and to apply again."""

import json
import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hsent_core.atomic import atomic
from hsent_core.decoding import read_text
from hsent_core.errors import DataError, first_line

FORMAT = 1
Examples = dict[str, list[str]]
"""For each theme's name, the summaries of typical documents."""


class _Theme(BaseModel):
    model_config = ConfigDict(extra="forbid")
    examples: list[str] = Field([], max_length=1000)


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")
    format: int = Field(FORMAT, le=FORMAT)
    themes: dict[str, _Theme] = Field(min_length=1, max_length=1000)


def read_themes(path: str | Path) -> Examples:
    try:
        stored = tomllib.loads(read_text(path))
        if isinstance(names := stored.get("themes"), list):
            stored["themes"] = {str(name): {} for name in names}
        return {name: theme.examples for name, theme in _File(**stored).themes.items()}
    except (tomllib.TOMLDecodeError, RecursionError, ValidationError) as error:
        raise DataError(
            f'{path} is no file of themes ({first_line(error)}). Each is [themes."Name"], with any examples.'
        ) from error


def write_themes(path: str | Path, themes: Examples) -> None:
    def quoted(text: str) -> str:  # JSON's strings are TOML's, but for this one character.
        return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")

    lines = ["# Rename, merge, delete or add themes, then pass this file to --themes.", f"format = {FORMAT}"]
    for name, examples in themes.items():
        lines += ["", f"[themes.{quoted(name)}]", "examples = [", *(f"  {quoted(e)}," for e in examples), "]"]
    with atomic(path) as partial:
        partial.write_text("\n".join(lines) + "\n", encoding="utf-8", errors="replace")
