"""Running the encoder beside the tagger, over texts of any length."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from operator import itemgetter

from hsent_core.encoder import Encoder, Window
from keyext.candidates import Analysis, CandidateFinder
from keyext.cleaning import clean, pieces
from keyext.documents import Document

_LONGEST_ENCODED_AHEAD = 200_000  # Characters. The vectors of a longer text are pooled as they come.
_PIECES_AT_ONCE = 128


def analyse_and_encode(
    documents: list[Document], finder: CandidateFinder, encoder: Encoder | None, size: int | None
) -> Iterator[tuple[Analysis, Iterable[Window]]]:
    """Each document's candidates and its windows of `size` tokens. Use one's up before the next."""
    texts = [clean(document) for document in documents]
    if encoder is None:
        return ((analysis, ()) for analysis in finder.analyse_clean(texts))
    encoded = _encode(encoder, [text.text for text in texts], size)
    if any(len(text.text) > _LONGEST_ENCODED_AHEAD for text in texts):
        return zip(finder.analyse_clean(texts), encoded, strict=True)
    with ThreadPoolExecutor(1) as background:  # The encoder frees the GIL, so tagging goes on meanwhile.
        windows = background.submit(lambda: list(map(list, encoded)))
        return zip(finder.analyse_clean(texts), windows.result(), strict=True)


def _encode(encoder: Encoder, texts: Sequence[str], size: int | None) -> Iterator[Iterator[Window]]:
    cut = [(index, start, piece) for index, text in enumerate(texts) for start, piece in pieces(text)]
    groups = (
        [piece for *_, piece in cut[n : n + _PIECES_AT_ONCE]] for n in range(0, len(cut), _PIECES_AT_ONCE)
    )
    encoded = (windows for group in groups for windows in encoder.windows_many(group, size=size))
    placed = ((index, start, windows) for (index, start, _), windows in zip(cut, encoded, strict=True))
    for _, group in groupby(placed, itemgetter(0)):
        yield (Window(w.offsets + start, w.vectors) for _, start, windows in group for w in windows)
