"""Reading texts that are labelled with aspects."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from hetero_sentiment.opinions.labels import POLARITIES, Aspect
from hsent_core.decoding import display_name
from hsent_core.errors import DataError
from hsent_core.tables import cell_text, iter_table

_POLARITIES = (*POLARITIES, "conflict")
_EXAMPLE = '{"text": "Great soup", "aspects": [{"start": 6, "end": 10, "polarity": "positive"}]}'


class Labelled(NamedTuple):
    text: str
    aspects: list[Aspect]


def read_labelled(source: str | Path) -> list[Labelled]:
    """Records with a `text` and its `aspects`. An aspect with neither a term nor offsets is passed over."""
    name, found = display_name(source), []
    for frame in iter_table(source, expect=("text", "aspects")):
        if missing := [field for field in ("text", "aspects") if field not in frame.columns]:
            raise DataError(f'{name} has no field "{missing[0]}". Each line should be like {_EXAMPLE}')
        for place, cell, aspects in zip(frame.index, frame["text"], frame["aspects"], strict=True):
            text = cell_text(cell)
            try:
                found.append(Labelled(text, _aspects(text, aspects)))
            except ValueError as error:
                raise DataError(f"{name}, {frame.index.name} {place}: {error}") from error
    if not any(labelled.aspects for labelled in found):
        raise DataError(f"{name} has no labelled aspect. Each line should be like {_EXAMPLE}")
    return found


def _aspects(text: str, cell: Any) -> list[Aspect]:
    try:
        listed = json.loads(cell_text(cell))
    except ValueError:
        listed = None
    if not isinstance(listed, list) or not all(isinstance(aspect, dict) for aspect in listed):
        raise ValueError('"aspects" is not a list of objects. For a text without aspects, write [].')
    spanned = (a for a in listed if any(a.get(field) is not None for field in ("term", "start", "end")))
    return [_aspect(text, aspect) for aspect in spanned]


def _aspect(text: str, aspect: dict[str, Any]) -> Aspect:
    term, start, end = aspect.get("term"), aspect.get("start"), aspect.get("end")
    if (polarity := str(aspect.get("polarity")).lower()) not in _POLARITIES:
        raise ValueError(f'the polarity "{polarity:.40}" is unknown. Use {", ".join(_POLARITIES)}.')
    if start is None and end is None:
        if (times := text.count(term := str(term))) != 1:
            raise ValueError(f'the term "{term:.40}" is in the text {times} times. Give its start and end.')
        start, end = text.index(term), text.index(term) + len(term)
    if type(start) is not int or type(end) is not int or not 0 <= start < end <= len(text):
        raise ValueError(f"{start} to {end} is no span of a text of {len(text)} characters. Count from 0.")
    if term is not None and text[start:end].casefold() != str(term).casefold():
        raise ValueError(
            f'characters {start} to {end} are "{text[start:end]:.40}", not the term "{term!s:.40}". '
            "Count characters, not bytes, from 0."
        )
    return Aspect(start, end, polarity)
