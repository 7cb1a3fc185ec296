"""What a ranker has the encoder read, and the features that come of it.

The encoder reads a document's opening, and after that only a few words around the phrases that repeat
most. So a book costs it no more than an article, and a subject that comes late is still seen.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hsent_core.encoder import Encoder, Vectors, Window, unit
from keyext.methods.method import Windows
from keyext.ranker.features import WINDOW, Columns, Indices, PhraseFeatures, describe_text, weight
from keyext.text.candidates import Analysis, Candidate

OPENING = 3000  # Characters.
MEANING = ("cosine_document", "cosine_document_z", "cosine_highlight", "cosine_highlight_z")
_LATER_PHRASES = 60
_CONTEXT = 3  # Words on each side of a later phrase.
_OCCURRENCES = 4  # The most that are pooled into a phrase's vector.


@dataclass(frozen=True)
class Excerpt:
    """The tokens that were read, and where n phrases stand among them."""

    windows: list[Window]
    places: Indices
    """The first token of each occurrence that was read, and the one after its last: (n, 4, 2).

    A phrase with fewer occurrences has (0, 0) for the rest.
    """
    highlight: int
    """How many of the first tokens are the title, or else the first sentence."""


def describe(
    analysis: Analysis, opening: Windows, encoder: Encoder | None, spans: bool = False
) -> PhraseFeatures:
    assert encoder, "such a ranker always names one"
    text, excerpt = read(analysis, opening, encoder)
    tokens = np.concatenate([window.vectors for window in excerpt.windows])
    vectors, columns = meaning(tokens, excerpt.places, excerpt.highlight)
    described = PhraseFeatures(text.shortlist, text.columns | dict(columns), vectors)
    if not spans:
        return described
    tokens = np.pad(unit(tokens), ((0, 1), (0, 0)))  # The last stands for an occurrence that a phrase lacks.
    starts, ends = np.moveaxis(excerpt.places, 2, 0)
    edges = [unit(tokens[np.where(ends > 0, at, -1)].sum(1)) for at in (starts, ends - 1)]
    return replace(described, vectors=np.hstack([vectors, *edges]), document=unit(tokens.sum(0)))


def read(analysis: Analysis, opening: Windows, encoder: Encoder) -> tuple[PhraseFeatures, Excerpt]:
    """The features that need no vectors, and the encoded excerpt. `opening` is encoded already."""
    text = describe_text(analysis, encoder.tokenizer)
    candidates = [analysis.candidates[index] for index in text.shortlist]
    words, windows = analysis.words.offsets, list(opening)
    last = max((window.offsets[-1, 1] for window in windows if len(window.offsets)), default=0)
    known = np.zeros(len(words), dtype=bool)
    known[: (opened := int(words[:, 1].searchsorted(last, side="right")))] = True
    for start, end in _later_places(candidates, opened):
        known[max(0, start - _CONTEXT) : end + _CONTEXT] = True
    windows += _encode_later(analysis, np.flatnonzero(known[opened:]) + opened, encoder)

    tokens = np.concatenate([window.offsets for window in windows])
    counts = np.array([len(candidate.ranges) for candidate in candidates])
    starts, ends = np.array([place for candidate in candidates for place in candidate.ranges]).T
    firsts = tokens[:, 1].searchsorted(words[starts, 0], side="right")
    lasts = tokens[:, 0].searchsorted(words[ends - 1, 1])
    seen = np.flatnonzero(known[starts] & known[ends - 1] & (firsts < lasts))
    owners = np.repeat(np.arange(len(counts)), counts)[seen]
    turns = np.arange(len(owners)) - owners.searchsorted(owners)
    kept = turns < _OCCURRENCES
    places = np.zeros((len(counts), _OCCURRENCES, 2), dtype=np.int64)
    places[owners[kept], turns[kept]] = np.stack([firsts, lasts], axis=1)[seen[kept]]
    highlight = int(tokens[:, 0].searchsorted(words[analysis.words.highlight - 1, 1]))
    described = replace(text, columns=text.columns | {"was_read": places[:, 0, 1] > 0})
    return described, Excerpt(windows, places, max(highlight, 1))


def meaning(tokens: Vectors, places: Indices, highlight: int) -> tuple[Vectors, Columns]:
    """Each phrase's vector (n, d) and its `MEANING` features, from those of the tokens (t, d).

    The vector has length 1, or is zeros for a phrase that was not read.
    """
    if not len(tokens):
        tokens = np.zeros((1, tokens.shape[1]), dtype=np.float32)
    tokens = unit(tokens)
    edges = np.zeros((len(places), len(tokens) + 1), dtype=np.float32)
    rows = np.arange(len(places))[:, None]
    np.add.at(edges, (rows, places[..., 0]), 1)
    np.add.at(edges, (rows, places[..., 1]), -1)
    phrases = unit(edges.cumsum(axis=1)[:, :-1] @ tokens)
    was_read, values = places[:, 0, 1] > 0, []
    for target in (unit(tokens.mean(0)), unit(tokens[:highlight].mean(0))):
        cosines, usual = phrases @ target, tokens @ target
        values += [cosines, was_read * (cosines - usual.mean()) / (usual.std() + 0.01)]
    return phrases, zip(MEANING, values, strict=True)


def _later_places(candidates: Sequence[Candidate], opened: int) -> Iterator[tuple[int, int]]:
    """The first occurrences of the most repeated phrases that the first `opened` words lack."""
    later = [candidate for candidate in candidates if candidate.ranges[0][1] > opened]
    return (candidate.ranges[0] for candidate in sorted(later, key=weight, reverse=True)[:_LATER_PHRASES])


def _encode_later(analysis: Analysis, chosen: Indices, encoder: Encoder) -> list[Window]:
    """The `chosen` words, read as one text, with the offsets that they have in the document."""
    if not len(chosen):
        return []
    runs = np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1)
    spans = np.array([analysis.words.characters(run[0], run[-1] + 1) for run in runs])
    sizes = spans[:, 1] - spans[:, 0] + 1
    starts = sizes.cumsum() - sizes
    text = " ".join(analysis.words.text[start:end] for start, end in spans.tolist())
    windows = []
    for window in next(encoder.windows_many([text], size=WINDOW)):
        run = starts.searchsorted(window.offsets[:, 1], side="right") - 1
        windows.append(replace(window, offsets=window.offsets + (spans[:, 0] - starts)[run, None]))
    return windows
