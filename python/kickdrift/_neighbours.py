"""Nearest neighbours."""

import numpy as np
import scipy

from ._types import Floats, Rows


def nearest_neighbours(position: Floats, count: int) -> Rows:
    """The rows of each point's `count` nearest others, nearest first, or of all if fewer."""
    count = min(count, len(position) - 1)
    tree = scipy.spatial.KDTree(position)
    found = np.empty((len(position), count + 1), dtype=np.intp)
    # In the tree's own order, each search finds its part of the tree in the cache.
    found[tree.indices] = tree.query(position[tree.indices], range(1, count + 2))[1]
    is_self = found == np.arange(len(position))[:, None]
    is_self[:, -1] |= ~is_self.any(axis=1)  # In a pile, a point need not find itself.
    others: Rows = found[~is_self].reshape(len(position), count)
    return others
