"""Saxena, Mangal and Jain (2020), "KeyGames: A Game Theoretic Approach to Automatic Keyphrase Extraction".

Each candidate plays against every other, choosing between being a keyphrase and not being one. Similar
phrases gain by choosing alike, and a phrase with a high prior gains by choosing to be one.

It was published with fastText and its own candidates. Ours takes contextual vectors, keeps payoffs positive,
and lets at most 3,000 phrases play.
"""

import numpy as np

from hsent_core.encoder import Vectors, unit
from keyext.methods.method import Scores, Windows, relative
from keyext.methods.occurrences import Occurrences
from keyext.text.candidates import Analysis

ROUNDS = 50
_MOST_PLAYERS = 3000


def play(similarity: Vectors, prior: Scores) -> Scores:
    """The sum, over the rounds of replicator dynamics, of each player's chance x of being a keyphrase.

    With w the similarity (n, n) and c the prior (n,), the payoffs of player i against j are:

                    j is one                        j is not
        i is one    c_j w + c_i (1 − c_j)           c_i c_j + (1 − w)(1 − c_j)
        i is not    c_j (1 − w) + (1 − c_i)(1 − c_j)    (1 − c_i) c_j + w (1 − c_j)
    """
    others = 1 - np.eye(len(prior))
    alike, unlike = similarity * others, (1 - similarity) * others
    chance, total = np.full(len(prior), 0.5), np.zeros(len(prior))
    for _ in range(ROUNDS):
        rightly_in, rightly_out = prior * chance, (1 - prior) * (1 - chance)
        wrongly = others @ ((1 - prior) * chance + prior * (1 - chance))
        as_one = alike @ rightly_in + unlike @ rightly_out + prior * wrongly
        as_none = unlike @ rightly_in + alike @ rightly_out + (1 - prior) * wrongly
        # A prior can pass 1, and a negative payoff would make the chance no probability.
        as_one, as_none = np.maximum(as_one, 1e-9), np.maximum(as_none, 1e-9)
        chance = chance * as_one / (chance * as_one + (1 - chance) * as_none)
        total += chance
    return total


def score(analysis: Analysis, windows: Windows) -> Scores:
    """The prior adds a phrase's similarity to those of the title and its Σ 1/position, each at most 1."""
    occurrences = Occurrences(analysis)
    pooled, title = occurrences.pool(windows, "mean", analysis.words.highlight, "mean")
    phrases = np.zeros((len(analysis.candidates), pooled.shape[1]), dtype=np.float32)
    np.add.at(phrases, occurrences.owners, pooled)
    phrases = unit(phrases)
    in_title = [c.ranges[0][0] < analysis.words.highlight for c in analysis.candidates]
    theme = phrases[in_title].sum(0) if any(in_title) else title
    position = np.bincount(occurrences.owners, [1 / (start + 1) for start, _ in occurrences.ranges])
    prior = relative(phrases @ theme) + position / position.max()

    players = np.argsort(-prior, kind="stable")[:_MOST_PLAYERS]
    scores = np.zeros(len(prior))
    scores[players] = play(phrases[players] @ phrases[players].T, prior[players])
    return relative(scores)
