"""Reading texts that are labelled with aspects, with clauses, or with both."""

import json
from pathlib import Path
from typing import Any

from hetero_sentiment.opinions.labels import INTENTS, POLARITIES, Aspect, Clause, Labelled
from hetero_sentiment.opinions.questions import question_of
from hsent_core.decoding import display_name
from hsent_core.errors import DataError
from hsent_core.tables import cell_text, iter_table

_EXAMPLE = '{"text": "Great soup", "aspects": [{"start": 6, "end": 10, "polarity": "positive"}]}'


def read_labelled(source: str | Path) -> list[Labelled]:
    """Records with a `text`, its `aspects` or its `clauses`, and perhaps the `question` that it answers."""
    name, found = display_name(source), []
    for frame in iter_table(source, expect=("text", "aspects", "clauses")):
        for field in ("text", "aspects" if "clauses" not in frame else "clauses"):
            if field not in frame:
                raise DataError(f'{name} has no field "{field}". Each line should be like {_EXAMPLE}')
        for place, record in zip(frame.index, frame.to_dict("records"), strict=True):
            try:
                found.append(_labelled(record))
            except ValueError as error:
                raise DataError(f"{name}, {frame.index.name} {place}: {error}") from error
    if not any(labelled.aspects or labelled.clauses for labelled in found):
        raise DataError(f"{name} has no labelled aspect or clause. Each line should be like {_EXAMPLE}")
    return found


def _labelled(record: dict[Any, Any]) -> Labelled:
    text, (aspects, clauses) = (
        cell_text(record["text"]),
        (_listed(record, key) for key in ("aspects", "clauses")),
    )
    if aspects is None and clauses is None:
        raise ValueError('"aspects" is not a list of objects. For a text without aspects, write [].')
    # An opinion without a term says so with a null. An object that has no such key has other names for them.
    termed = [
        one
        for one in aspects or ()
        if {one.get(key, "") for key in ("term", "start", "end")} - {None, ""}
        or not {"term", "start"} & set(one)
    ]
    return Labelled(
        text,
        None
        if aspects is None
        else [
            Aspect(*_span(text, one, "term"), _one_of(one, "polarity", (*POLARITIES, "conflict")))
            for one in termed
        ],
        None if clauses is None else sorted(_clause(text, one) for one in clauses),
        question_of(cell_text(record.get("question"))),
    )


def _listed(record: dict[Any, Any], field: str) -> list[dict[str, Any]] | None:
    if not (cell := cell_text(record.get(field))):
        return None
    try:
        listed = json.loads(cell)
    except ValueError:
        listed = None
    if not isinstance(listed, list) or not all(isinstance(item, dict) for item in listed):
        raise ValueError(f'"{field}" is not a list of objects. For a text without {field}, write [].')
    return listed


def _clause(text: str, label: dict[str, Any]) -> Clause:
    known = {"start", "end", "clause", "tone", "act", "intent", "subject", "issue"}
    for key in sorted(label.keys() - known):
        raise ValueError(f'a clause has the unknown key "{key:.40}". Use {", ".join(sorted(known))}.')
    key = "intent" if "intent" in label else "act"
    intent = _one_of(label, key, tuple(filter(None, INTENTS))) if label.get(key) else None
    names = (str(label[name]) if label.get(name) else None for name in ("subject", "issue"))
    return Clause(*_span(text, label, "clause"), _one_of(label, "tone", POLARITIES), intent, *names)


def _one_of(label: dict[str, Any], key: str, choices: tuple[str, ...]) -> str:
    if (value := str(label.get(key)).lower()) not in choices:
        raise ValueError(f'the {key} "{value:.40}" is unknown. Use {", ".join(choices)}.')
    return value


def _span(text: str, label: dict[str, Any], key: str) -> tuple[int, int]:
    words, start, end = label.get(key), label.get("start"), label.get("end")
    if words is None and start is None:
        raise ValueError(
            f'a label has the keys {", ".join(label):.80}. It needs "{key}", or "start" and "end".'
        )
    if start is None and end is None:
        if (times := text.count(words := str(words))) != 1:
            raise ValueError(f'the {key} "{words:.40}" is in the text {times} times. Give its start and end.')
        start, end = text.index(words), text.index(words) + len(words)
    if type(start) is not int or type(end) is not int or not 0 <= start < end <= len(text):
        raise ValueError(f"{start} to {end} is no span of a text of {len(text)} characters. Count from 0.")
    if words is not None and text[start:end].casefold() != str(words).casefold():
        raise ValueError(
            f'characters {start} to {end} are "{text[start:end]:.40}", not the {key} "{words!s:.40}". '
            "Count characters, not bytes, from 0."
        )
    return start, end
