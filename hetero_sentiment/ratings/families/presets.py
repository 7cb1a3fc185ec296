"""From a preset's name and the user's settings to a family."""

import difflib
import inspect
import logging
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from hetero_sentiment.ratings.families import PRESETS
from hetero_sentiment.ratings.families.family import Family
from hsent_core.errors import UsageError, first_line

OWN = "family "  # With its name, the preset of a family that is the caller's own.

log = logging.getLogger(__name__)


class WrongFamily(UsageError):
    """A model was opened with another family than it was trained with."""


def family_class(preset: str) -> type[Family]:
    if preset not in PRESETS:
        raise UsageError(f'The setting preset is "{preset}". Choose from auto, {", ".join(PRESETS)}.')
    return resolve_name(f"{__package__}.{PRESETS[preset]}")


def stored_family(preset: str, own: type[Family] | None) -> type[Family]:
    """A folder only names its family. The caller brings the code."""
    if own and not preset.startswith(OWN):
        raise WrongFamily(f"This model is of the preset {preset}. Load it without family=.")
    if preset.startswith(OWN) and not own:
        name = preset.removeprefix(OWN)
        raise WrongFamily(
            f"This model is of the family {name}, whose code a folder does not hold. "
            f"Open it in Python, with RatingModel.load(folder, family={name})."
        )
    return checked_family(own) if own else family_class(preset)


def checked_family(kind: Any) -> type[Family]:
    if not (isinstance(kind, type) and issubclass(kind, Family)) or inspect.isabstract(kind):
        raise UsageError("family= takes a subclass of Family that has a network method, and no instance.")
    return kind


def family_for(chosen: dict[str, Any], kind: type[Family] | None = None) -> Family:
    """One file of settings can serve several presets, so each passes over those that only others have."""
    kind = kind or family_class(str(chosen["preset"]))
    own = kind.Settings.model_fields
    for name in sorted(chosen.keys() - own.keys()):
        if not any(name in family_class(preset).Settings.model_fields for preset in PRESETS):
            near = difflib.get_close_matches(name, own, 1)
            remedy = f'Did you mean "{near[0]}"?' if near else f"The settings are {', '.join(own)}."
            raise UsageError(f'The config has an unknown setting, "{name}". {remedy}')
        log.info("The preset %s has no use for the setting %s", chosen["preset"], name)
    try:
        return kind(kind.Settings(**kind.defaults(chosen) | {k: v for k, v in chosen.items() if k in own}))
    except ValidationError as error:
        raise UsageError(f"The settings are wrong: {first_line(error)}.") from error
