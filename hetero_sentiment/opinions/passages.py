"""A text as the passages that the encoder reads, with the way back to the text's own offsets."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hetero_sentiment.opinions.markup import readable
from hetero_sentiment.opinions.questions import PROMPTS, Question, sections
from hetero_sentiment.opinions.segments import (
    Offsets,
    Spans,
    clause_spans,
    passage_spans,
    sentence_spans,
    word_spans,
)


@dataclass(frozen=True)
class Passage:
    prompt: str
    """Stands for the question, and is read before the text."""
    text: str
    words: Spans
    """In `text`."""
    origins: Spans
    """Where each word stands in the whole text, as it was given."""

    @cached_property
    def clauses(self) -> list[tuple[Offsets, Offsets]]:
        """Each clause of `text`, with its sentence. One without a word is a clause by itself."""
        sentences = sentence_spans(self.text)
        return [(one, whole) for whole in sentences for one in clause_spans(self.text, whole) or [whole]]

    def origin(self, words: slice) -> Offsets:
        """Where some words stand in the whole text."""
        return self.origins.item(words.start, 0), self.origins.item(words.stop - 1, 1)

    def is_written(self, words: slice) -> bool:
        """Whether these are words that the text has, and neither signs nor the name of an emoji."""
        ours, theirs = self.words[words], self.origins[words]
        spelt = self.text[ours[0, 0] : ours[-1, 1]]
        return any(map(str.isalnum, spelt)) and ours[0, 1] - ours[0, 0] == theirs[0, 1] - theirs[0, 0]

    def within(self, start: int, end: int) -> slice:
        """The words that a stretch of the whole text touches."""
        return touched(self.origins, start, end)


def touched(spans: Spans, start: int, end: int) -> slice:
    """Those of `spans`, which are in order, that overlap a stretch of characters."""
    return slice(int(spans[:, 1].searchsorted(start, "right")), int(spans[:, 0].searchsorted(end)))


def passages(text: str, question: Question | None = None, offset: int = 0) -> list[Passage]:
    """`text` starts at `offset` of the whole."""
    clean, edits = readable(text)
    found = []
    for first, last, asked in sections(clean, question):
        section = clean[first:last]
        for start, end in passage_spans(section, sentence_spans(section)):
            words = word_spans(section[start:end])
            origins = words + first + start
            for changed in reversed(edits):
                origins = np.array([changed.original(*span) for span in origins.tolist()]).reshape(-1, 2)
            found.append(Passage(PROMPTS[asked], section[start:end], words, origins + offset))
    return [passage for passage in found if len(passage.words)]
