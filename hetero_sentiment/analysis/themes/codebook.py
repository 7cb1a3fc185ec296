"""A codebook: the themes that mentions are sorted into, and its TOML file."""

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hsent_core.decoding import read_text
from hsent_core.errors import DataError

FORMAT = 1
MAX_THEMES, MAX_ENTRIES = 200, 20_000
OTHER = "Other"
"""The theme of the mentions that fit none."""


@dataclass(frozen=True)
class Theme:
    name: str
    terms: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    overall: bool = False
    """Whether it is about the product as a whole, and so is set apart."""


Codebook = tuple[Theme, ...]


def to_toml(codebook: Codebook) -> str:
    def quoted(value: object) -> str:  # JSON's strings are TOML's, but for this one character.
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")

    lines = ["# Rename, merge, delete or add themes, then pass this file to --themes.", f"format = {FORMAT}"]
    for theme in codebook:
        lines += ["", f"[themes.{quoted(theme.name)}]", *["overall = true"] * theme.overall]
        lines += [
            f"{field} = {quoted(texts)}"
            for field in ("terms", "examples")
            if (texts := getattr(theme, field))
        ]
    return "\n".join(lines) + "\n"


def read_codebook(path: str | Path) -> Codebook:
    """`themes` is a table of tables, or just a list of names."""
    try:
        stored = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DataError(
            f'{path} is not valid TOML: {error}. Quote a name with spaces: [themes."Leg room"].'
        ) from error
    if stored.get("format", FORMAT) != FORMAT:
        raise DataError(f"The codebook {path} has format {stored['format']!r}. Upgrade hetero-sentiment.")
    listed = stored.get("themes")
    if isinstance(listed, list) and all(isinstance(name, str) for name in listed):
        listed = {name: {} for name in listed}
    if not listed or not isinstance(listed, dict) or stored.keys() - {"format", "themes"}:
        raise DataError(
            f'{path} must hold only themes, each as [themes.Waiting], or themes = ["Waiting", "Price"].'
        )
    codebook = tuple(_theme(name, fields, path) for name, fields in listed.items())
    if len(codebook) > MAX_THEMES or sum(len(t.terms) + len(t.examples) for t in codebook) > MAX_ENTRIES:
        raise DataError(
            f"{path} is past the limit of {MAX_THEMES} themes, or of {MAX_ENTRIES:,} terms and examples."
        )
    return codebook


def _theme(name: str, fields: Any, path: str | Path) -> Theme:
    fault = f'{path}: the theme "{name}"'
    if not name.strip() or not isinstance(fields, dict) or fields.keys() - {"terms", "examples", "overall"}:
        raise DataError(f"{fault} needs a name, and may have only terms, examples and overall.")
    lists = [fields.get(field, []) for field in ("terms", "examples")]
    if not all(isinstance(texts, list) and all(isinstance(text, str) for text in texts) for texts in lists):
        raise DataError(f'{fault} needs its terms and examples as lists, such as ["wait", "queue"].')
    if not isinstance(overall := fields.get("overall", False), bool):
        raise DataError(f"{fault} needs overall to be true or false.")
    return Theme(name, tuple(lists[0]), tuple(lists[1]), overall)
