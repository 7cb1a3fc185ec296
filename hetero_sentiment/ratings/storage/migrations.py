"""A model of an earlier format, as today's would hold it. Nothing else knows of those formats."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hetero_sentiment.ratings.storage.array_file import Groups

RETIRED_FILES = ("lexicon.parquet",)


@dataclass
class Contents:
    manifest: dict[str, Any]
    arrays: Groups
    aspects: Any = None
    mentions: pd.DataFrame | None = None
    """Read only for an earlier format. Today's stay packed until they are asked for."""


def migrate(contents: Contents) -> None:
    for step in (_from_format_1, _from_format_2)[contents.manifest["format"] - 1 :]:
        step(contents)


def _from_format_1(contents: Contents) -> None:
    """Its fingerprints depend on how it read tables. Its mentions had twelve fits each, but no sign."""
    reading = {"usual_names_only": True, "titles": False, "placeholders": False, "by_day": False}
    contents.manifest["reading"] = reading
    if contents.manifest["config"]["fine_tune"]:
        contents.manifest["config"]["text_only_head"] = False
    if (mentions := contents.mentions) is None:
        return
    graph, network = contents.arrays["graph"], contents.arrays["network"]
    graph["polarities"] = np.zeros(len(graph["mentions"]), np.float32)
    for name in network:
        if name.startswith("reader.mentions.") and name.endswith(".message.weight"):
            network[name] = np.pad(network[name], ((0, 0), (0, 1)))
    fits = mentions.filter(regex="^fit").astype(np.float32)
    contents.mentions = mentions.assign(polarity=0.0, confidence=1.0, worth=fits.mean(axis=1), **fits)
    points = float(fits.mean(axis=1).abs().mean()) if len(fits) else 0.0
    contents.aspects = {"points": points, "aspects": contents.aspects}


def _from_format_2(contents: Contents) -> None:
    contents.manifest["config"]["graph_only_head"] = False
    if contents.mentions is not None and "worth" not in contents.mentions:
        contents.mentions["worth"] = contents.aspects["points"] * contents.mentions["polarity"]
