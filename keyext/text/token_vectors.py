"""The token vectors of documents of any length, computed while the tagger runs."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter

from hsent_core.encoder import Encoder, Window
from keyext.documents import Document
from keyext.text.candidates import Analysis, CandidateFinder
from keyext.text.cleaning import clean, pieces

_LONGEST_ENCODED_AHEAD = 200_000  # Characters. The vectors of a longer text are pooled as they come.
_TEXTS_AT_ONCE = 32


def analyse_and_encode(
    documents: list[Document],
    finder: CandidateFinder,
    encoder: Encoder | None,
    size: int | None,
    opening: int | None = None,
) -> Iterator[tuple[Analysis, Iterable[Window]]]:
    """Each document's candidates, and its token vectors in windows of at most `size` tokens.

    With `opening`, only the words within that many characters are encoded.
    The windows may be lazy: consume those of one document before taking the next.
    """
    texts = [clean(document, finder.tagger.language.is_word) for document in documents]
    if encoder is None:
        return ((analysis, ()) for analysis in finder.analyse_clean(texts))
    plain = [_first_words(text.text, opening) for text in texts]
    long = max(map(len, plain), default=0) > _LONGEST_ENCODED_AHEAD
    encoded = (_encode if long else _encode_ahead)(encoder, plain, size)
    return zip(finder.analyse_clean(texts), encoded, strict=True)


def _first_words(text: str, most: int | None) -> str:
    if most is None or len(text) <= most:
        return text
    return text[: max(text.rfind(" ", 0, most), most // 2)]


def _encode_ahead(encoder: Encoder, texts: Sequence[str], size: int | None) -> Iterator[Iterable[Window]]:
    """Encode in a background thread. The encoder releases the GIL, so tagging runs meanwhile."""
    background = ThreadPoolExecutor(1)
    groups = background.map(
        lambda start: list(map(list, _encode(encoder, texts[start : start + _TEXTS_AT_ONCE], size))),
        range(0, len(texts), _TEXTS_AT_ONCE),
    )
    background.shutdown(wait=False)
    return chain.from_iterable(groups)


def _encode(encoder: Encoder, texts: Sequence[str], size: int | None) -> Iterator[Iterator[Window]]:
    cut = [(index, start, piece) for index, text in enumerate(texts) for start, piece in pieces(text)]
    encoded = encoder.windows_many((piece for *_, piece in cut), size=size)
    placed = ((index, start, windows) for (index, start, _), windows in zip(cut, encoded, strict=True))
    for _, group in groupby(placed, itemgetter(0)):
        yield (replace(w, offsets=w.offsets + start) for _, start, windows in group for w in windows)
