"""The features that only rankers of format 1 have. Their encoder reads the whole text."""

import numpy as np
from numpy.typing import NDArray

from hsent_core.batching import ranges
from hsent_core.encoder import Encoder, Vectors, pool_spans, unit
from keyext.methods.method import Windows
from keyext.ranker.features import PhraseFeatures, Phrases, log_rank, without_encoder, word_pieces
from keyext.text.candidates import Analysis

_SAMPLED_OCCURRENCES = 8


def describe(analysis: Analysis, windows: Windows, encoder: Encoder | None) -> PhraseFeatures:
    shortlist, phrases, columns = without_encoder(analysis)
    vectors = np.zeros((len(shortlist), 0), dtype=np.float32)
    if encoder is not None:
        vectors, meaning = _meaning(phrases, windows)
        columns.update([*meaning, *word_pieces(phrases, encoder.tokenizer)])
    return PhraseFeatures(shortlist, columns, vectors)


def _meaning(p: Phrases, windows: Windows) -> tuple[Vectors, list[tuple[str, NDArray]]]:
    sampled = np.minimum(p.counts, _SAMPLED_OCCURRENCES)
    steps = ranges(np.zeros_like(sampled), sampled) * np.repeat(p.counts / sampled, sampled)
    occurrences = np.repeat(p.first, sampled) + steps.astype(np.int64)
    starts, lengths = p.starts[occurrences], (p.ends - p.starts)[occurrences]
    inside = ranges(starts, lengths)
    before, after = p.starts[p.first] - 1, p.ends[p.first]
    nominal = p.is_a("JNPGD")
    needed = np.unique(np.concatenate([inside, before[nominal[before]], after[nominal[after]]]))

    offsets = p.words.offsets
    spans = [(0, offsets[-1, 1]), (0, offsets[p.words.highlight - 1, 1]), *offsets[needed].tolist()]
    pooled = pool_spans(windows, spans, "mean")
    document, highlight, words = unit(pooled[0]), unit(pooled[1]), pooled[2:]
    sizes = np.add.reduceat(lengths, sampled.cumsum() - sampled)
    sums = np.add.reduceat(words[needed.searchsorted(inside)], sizes.cumsum() - sizes)
    phrases = unit(sums)

    columns: list[tuple[str, NDArray]] = []
    # The product with the sum of all phrases is HGUKE's cross-phrase relevance.
    for name, target in {
        "document": document,
        "highlight": highlight,
        "phrases": unit(p.counts @ phrases),
    }.items():
        cosines = phrases @ target
        columns += [
            (f"cosine_{name}", cosines),
            (f"cosine_{name}_rank", log_rank(cosines) / np.log(len(cosines) + 1)),
        ]
        columns.append((f"cosine_{name}_z", (cosines - cosines.mean()) / (cosines.std() + 0.01)))
    members = needed.searchsorted(p.members)
    for name, values in {
        "word_cosine": unit(words) @ document,
        "word_norm": np.linalg.norm(words, axis=1),
    }.items():
        values = (values - values.mean()) / (values.std() + 0.01)
        columns += p.summary(name, values[members])
        for side, places in {"previous": before, "next": after}.items():
            columns.append(
                (f"{side}_{name}", values[needed.searchsorted(places) % len(needed)] * nominal[places])
            )
    for side, places in {"previous": before, "next": after}.items():
        neighbours = unit(words[needed.searchsorted(places) % len(needed)])
        columns.append((f"{side}_cosine", (neighbours * phrases).sum(1) * nominal[places]))
    columns += p.summary("unity", (unit(words[members]) * np.repeat(phrases, p.lengths, axis=0)).sum(1))
    return phrases, columns
