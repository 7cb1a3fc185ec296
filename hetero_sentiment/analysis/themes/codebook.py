"""A codebook: the themes and issues that mentions are sorted into, and its TOML file."""

import json
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from hsent_core.decoding import read_text
from hsent_core.errors import DataError

FORMAT = 2
MAX_THEMES, MAX_ENTRIES = 200, 20_000
OVERALL, OTHER = "Overall", "Other"
"""The themes of verdicts on the whole, and of the mentions that fit none."""
HEADING = "# Rename, merge, delete or add themes and issues, then pass this file to --themes."

Kind = Literal["issues", "strengths"]
KINDS: tuple[Kind, ...] = ("issues", "strengths")
Name = Annotated[str, StringConstraints(pattern=r"\S")]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Issue(_Strict):
    examples: list[str] = []
    automatic: bool = False
    """Whether we found it. One that the user made outweighs it."""


class Theme(_Strict):
    overall: bool = False
    """Whether it is about the product as a whole, and so is set apart."""
    terms: list[str] = []
    examples: list[str] = []
    automatic: bool = False
    issues: dict[Name, Issue] = {}
    """What is wrong with it, or wanted of it."""
    strengths: dict[Name, Issue] = {}


class Codebook(_Strict):
    themes: dict[Name, Theme]
    polarity: dict[Literal["positive", "negative", "neutral"], list[str]] = Field(default_factory=dict)
    """Clauses that the tagger misjudges."""
    data: str = ""
    """A digest of the texts whose issues it has. In other texts, new issues are looked for."""

    def issues(self) -> Iterator[tuple[str, Kind, str, Issue]]:
        """Each issue and strength, after its theme, its kind and its name."""
        for theme, fields in self.themes.items():
            for kind in KINDS:
                yield from ((theme, kind, name, issue) for name, issue in getattr(fields, kind).items())

    def set_apart(self) -> list[str]:
        """Those for the whole product, and then Other."""
        whole = [name for name, theme in self.themes.items() if theme.overall or name == OVERALL]
        return [*(name for name in whole or [OVERALL] if name != OTHER), OTHER]


def to_toml(codebook: Codebook) -> str:
    def quoted(value: object) -> str:  # JSON's strings are TOML's, but for this one character.
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")

    def table(path: str, fields: dict) -> list[str]:
        lines = ["", f"[{path}]"]
        for name, value in fields.items():
            if value and isinstance(value, list):
                lines += [f"{name} = [", *(f"  {quoted(text)}," for text in value), "]"]
            lines += [f"{name} = true"] if value is True else []
        return lines

    lines = [HEADING, f"format = {FORMAT}", *[f"data = {quoted(codebook.data)}"] * bool(codebook.data)]
    for name, theme in codebook.themes.items():
        lines += table(path := f"themes.{quoted(name)}", vars(theme))
        for kind in KINDS:
            for own, issue in getattr(theme, kind).items():
                lines += table(f"{path}.{kind}.{quoted(own)}", vars(issue))
    return "\n".join(lines + (table("polarity", codebook.polarity) if codebook.polarity else [])) + "\n"


def read_codebook(path: str | Path) -> Codebook:
    """Format 1 is format 2 without issues. `themes` may be just a list of names, and so may `issues`."""
    try:
        stored = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DataError(
            f'{path} is not valid TOML: {error}. Quote a name with spaces: [themes."Leg room"].'
        ) from error
    if (found := stored.pop("format", FORMAT)) not in (1, FORMAT):
        raise DataError(f"The codebook {path} has format {found!r}. Upgrade hetero-sentiment.")
    if not isinstance(themes := _named(stored.get("themes")), dict) or not themes:
        raise DataError(
            f'{path} must hold themes, each as [themes.Waiting], or themes = ["Waiting", "Price"].'
        )
    for theme in (theme for theme in themes.values() if isinstance(theme, dict)):
        theme |= {kind: _named(theme[kind]) for kind in KINDS if kind in theme}
    try:
        codebook = Codebook.model_validate(stored | {"themes": themes})
    except ValidationError as error:
        fault = error.errors()[0]
        raise DataError(
            f"{path}, at {'.'.join(map(str, fault['loc']))}: {fault['msg']}. A theme may have issues, "
            'strengths, overall = true, and terms and examples as lists, such as ["wait", "queue"].'
        ) from error
    entries = sum(len(theme.terms) + len(theme.examples) for theme in codebook.themes.values())
    entries += sum(max(1, len(issue.examples)) for *_, issue in codebook.issues())
    if len(codebook.themes) > MAX_THEMES or entries > MAX_ENTRIES:
        raise DataError(
            f"{path} is past the limit of {MAX_THEMES} themes, or of {MAX_ENTRIES:,} terms and examples."
        )
    return codebook


def _named(listed: object) -> object:
    is_bare = isinstance(listed, list) and all(isinstance(name, str) for name in listed)
    return {name: {} for name in listed} if is_bare and isinstance(listed, list) else listed
