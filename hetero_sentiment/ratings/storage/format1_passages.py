"""Which words of a review a format-1 model takes to be about which aspect. Part of that format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hetero_sentiment.ratings.aspects.vocabulary import Naming

_STOPS = {".", "!", "?", ";", "\n", "…", "|", "•"}
_CONTRASTS = {"but", "however", "although", "though", "while", "whereas", "yet", "except", "despite"}
_JOINTS = {",", "and", "&", "with", "(", ")", "-", "--", "–", "—", *_CONTRASTS}
_ARTICLES = {"the", "a", "an", "its", "some"}
_AFTERTHOUGHT = 4  # "The screen is big but far too dim" is all about the screen.


@dataclass
class _Passage:
    start: int
    end: int
    mentions: list[Naming]
    comments: int  # Words that say something: neither an aspect, nor a joint, nor an article.

    def absorb(self, following: "_Passage") -> None:
        self.end = following.end
        self.mentions += following.mentions
        self.comments += following.comments


def passages(words: Sequence[str], mentions: Sequence[Naming]) -> Iterator[tuple[Naming, range]]:
    """Each mention, and the tokens that speak of it.

    "great battery, awful screen" is two passages. "the screen and the keyboard are awful" is one, and so
    is "the screen is big, bright and sharp".
    """
    for pieces in _sentences(words, mentions):
        joined = pieces[:1]
        for piece in pieces[1:]:
            if _starts_anew(joined[-1], piece, words):
                joined.append(piece)
            else:
                joined[-1].absorb(piece)
        if len(joined) > 1 and not joined[-1].mentions and joined[-1].comments <= _AFTERTHOUGHT:
            afterthought = joined.pop()
            joined[-1].absorb(afterthought)
        for passage in joined:
            for mention in passage.mentions:
                start, end = passage.start, passage.end
                while start < mention.start and words[start] in _JOINTS:
                    start += 1
                while end > mention.end and words[end - 1] in _JOINTS:
                    end -= 1
                yield mention, range(start, end)


def _starts_anew(current: _Passage, piece: _Passage, words: Sequence[str]) -> bool:
    opening = words[piece.start : min(piece.start + 2, piece.end)]
    if opening[0] in _CONTRASTS:
        return True
    if not (current.mentions and current.comments):
        return False
    return bool(piece.mentions and piece.comments) or not _ARTICLES.isdisjoint(opening)


def _sentences(words: Sequence[str], mentions: Sequence[Naming]) -> Iterator[list[_Passage]]:
    """Each sentence, cut before every joint."""
    starting = {mention.start: mention for mention in mentions}
    pieces: list[_Passage] = []
    named_until = 0
    for at, word in enumerate(words):
        if word in _STOPS:
            yield pieces
            pieces = []
            continue
        if not pieces or word in _JOINTS:
            pieces.append(_Passage(at, at, [], 0))
        piece = pieces[-1]
        piece.end = at + 1
        if at in starting:
            piece.mentions.append(starting[at])
            named_until = starting[at].end
        elif at >= named_until and word not in _JOINTS and word not in _ARTICLES:
            piece.comments += 1
    yield pieces
