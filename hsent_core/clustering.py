"""Grouping vectors into a few themes, with no randomness that a caller could see."""

import numpy as np
from numpy.typing import NDArray

from hsent_core.encoder import Vectors, unit

_MOST_ITEMS = 800  # More are first summed up by k-means, since merging takes cubic time.


def cluster(
    vectors: Vectors, weights: NDArray[np.floating], *, likeness: float, most: int | None = None
) -> NDArray[np.int64]:
    """The cluster of each of `vectors` (n, d), numbered from the heaviest.

    Two clusters merge while the weighted mean cosine between their members is at least `likeness`: average
    linkage. With `most`, merging goes on by Ward's rule, which joins small clusters first, until so
    many remain.
    """
    points, first = unit(vectors).astype(np.float64), np.arange(len(vectors))
    if len(points) > _MOST_ITEMS:
        from sklearn.cluster import MiniBatchKMeans

        seeds = MiniBatchKMeans(_MOST_ITEMS // 4, random_state=0).fit_predict(points, sample_weight=weights)
        first = np.unique(seeds, return_inverse=True)[1]
    mass, means = np.bincount(first, weights), np.zeros((first.max(initial=-1) + 1, points.shape[1]))
    np.add.at(means, first, points * weights[:, None])
    means /= mass[:, None]
    products, owner, alive = means @ means.T, np.arange(len(means)), np.arange(len(means))
    while len(alive) > 1:
        closeness = products[np.ix_(alive, alive)]
        lengths = closeness.diagonal().copy()
        np.fill_diagonal(closeness, -np.inf)
        if closeness.max() < likeness:
            if most is None or len(alive) <= most:
                break
            closeness = (2 * closeness - lengths - lengths[:, None]) / (
                1 / mass[alive] + 1 / mass[alive, None]
            )
        kept, gone = alive[list(np.unravel_index(closeness.argmax(), closeness.shape))]
        means[kept] = np.average(means[[kept, gone]], 0, mass[[kept, gone]])
        products[kept] = products[:, kept] = means @ means[kept]
        mass[kept] += mass[gone]
        owner[owner == gone], alive = kept, alive[alive != gone]
    number = np.zeros(len(means), np.int64)
    number[alive[np.argsort(-mass[alive], kind="stable")]] = np.arange(len(alive))
    return number[owner[first]]


def typical(vectors: Vectors, centre: Vectors, count: int) -> list[int]:
    """Up to `count` of `vectors`, each chosen to bring their mean nearest to `centre`."""
    chosen: list[int] = []
    for _ in range(min(count, len(vectors))):
        likeness = unit(vectors + vectors[chosen].sum(0)) @ centre
        likeness[chosen] = -np.inf
        chosen.append(int(likeness.argmax()))
    return chosen
