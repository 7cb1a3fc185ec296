"""The rating models, one family a file. To add one, subclass `family.Family` and name it here."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from hetero_sentiment.ratings.settings import Config
from hsent_core.errors import UsageError

if TYPE_CHECKING:
    from hetero_sentiment.ratings.families.family import Family

FAMILIES = {
    "hetero_sentiment.ratings.families.rated:Rated": ("fast", "best"),
    "hetero_sentiment.ratings.families.gnnlm:Gnnlm": ("paper",),
    "hetero_sentiment.ratings.families.gnnlm:TunedGnnlm": ("gnnlm",),
    "hetero_sentiment.ratings.families.ma_bert:MaBert": ("ma-bert",),
}
"""Each family's class and its presets. The class is named as text, so that `--help` imports no torch."""


def presets() -> list[str]:
    return ["auto", *(preset for names in FAMILIES.values() for preset in names)]


def family_for(settings: dict[str, Any]) -> "Family":
    """The family of `settings["preset"]`, configured with `settings` over its defaults."""
    for name, its_presets in FAMILIES.items():
        if settings["preset"] in its_presets:
            kind = resolve_name(name)
            return kind(Config(**kind.defaults(settings) | settings))
    raise UsageError(f'The setting preset is "{settings["preset"]}". Choose from {", ".join(presets())}.')
