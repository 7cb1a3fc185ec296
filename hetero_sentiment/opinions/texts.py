"""A row's text as the tagger takes it: the cells that it is made of, and its language."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from hetero_sentiment.opinions import LANGUAGES
from hetero_sentiment.opinions.questions import find_notice
from hsent_core.errors import UsageError
from hsent_core.language import AUTO, languages_of
from hsent_core.tables import cell_text

_TEXTS_FOR_A_NOTICE = 500


class Answer(NamedTuple):
    field: str | None
    """Its column, whose header may be a question."""
    start: int
    end: int


class Text(NamedTuple):
    whole: str
    answers: list[Answer]
    """What there is to read in it."""
    language: str


def row_texts(cells: pd.DataFrame, lang: str, *, gaps: bool = True) -> list[Text]:
    """Each row's cells, joined by line breaks. Without `gaps`, an empty cell adds none."""
    columns = [list(map(cell_text, cells.iloc[:, place].tolist())) for place in range(cells.shape[1])]
    notices = [find_notice(column[:: len(column) // _TEXTS_FOR_A_NOTICE + 1]) for column in columns]
    fields, wholes, answers = [None if name is None else str(name) for name in cells.columns], [], []
    for row in zip(*columns, strict=True):
        found, start = [], 0
        for field, notice, cell in zip(fields, notices, row, strict=True):
            if cell.strip():
                found.append(Answer(field, start + len(notice) * cell.startswith(notice), start + len(cell)))
            start += len(cell) + (gaps or bool(cell))
        wholes.append("\n".join(row if gaps else filter(None, row)))
        answers.append(found)
    read = [
        " ".join(whole[one.start : one.end] for one in own)
        for whole, own in zip(wholes, answers, strict=True)
    ]
    return list(map(Text, wholes, answers, _languages(read, lang)))


def plain_texts(texts: Sequence[str], lang: str, question: str | None = None) -> list[Text]:
    for text in (text for text in texts if not isinstance(text, str)):
        raise UsageError(f"A text must be a str, not {type(text).__name__}. For a table, call tag_table.")
    answers = ([Answer(question, 0, len(text))] for text in texts)
    return list(map(Text, texts, answers, _languages(texts, lang)))


def _languages(texts: Sequence[str], lang: str) -> Iterable[str]:
    return languages_of(texts, LANGUAGES) if lang == AUTO else [lang] * len(texts)
