"""Zhang et al. (2022), MDERank: how far a document's vector moves when a phrase is masked in it.

It encodes the document once more for each candidate. As in the paper, it reads the first 512 tokens.
Unlike it, we mask a phrase's inflections together, and use the plain encoder and not KPEBERT.
"""

from collections import defaultdict

import numpy as np

from hsent_core.encoder import Encoder, unit
from hsent_core.errors import UsageError
from hsent_core.progress import silent
from keyext.methods.method import Scores, Windows, relative
from keyext.text.candidates import Analysis
from keyext.text.cleaning import PIECE
from keyext.text.words import PhraseSet


def score(analysis: Analysis, windows: Windows, encoder: Encoder) -> Scores:
    """1 − the cosine of the max-pooled document with and without every occurrence of each candidate."""
    mask = encoder.tokenizer.token_to_id("[MASK]") or encoder.tokenizer.token_to_id("<mask>")
    if mask is None:
        raise UsageError(f"mderank needs a mask token, and {encoder.name} has none. Try bert-base-uncased.")
    words = analysis.words
    (ids,) = encoder.token_ids([words.text[:PIECE]], size=512, ending=0)
    starts, ends = np.array(encoder.tokenizer.encode(words.text[:PIECE]).offsets[: len(ids)]).T
    ends[-1] = 0  # The closing special token, which takes the place of a word in a longer text.

    covered: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(ids), dtype=bool))
    for found in words.find(PhraseSet({c.key for c in analysis.candidates})):
        start, end = words.characters(*found)
        if start < ends.max():
            covered[words.key(*found)] |= (starts < end) & (ends > start)
    masked = [np.where(tokens, mask, ids) for tokens in covered.values()]
    vectors = unit(encoder.embed_windows([ids, *masked], pooling="max", progress=silent)).astype(np.float64)
    moved = dict(zip(covered, 1 - vectors[1:] @ vectors[0], strict=True))
    return relative(np.array([moved.get(candidate.key, 0) for candidate in analysis.candidates]))
