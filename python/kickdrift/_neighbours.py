"""Nearest neighbours from a k-d tree that is walked by many stars at once, as NumPy needs."""

import numpy as np

from ._types import Floats, Rows

SMALLEST_LEAF = 8
BATCH = 4096


class Tree:
    """Balanced: node k of a level has the children 2k and 2k + 1 in the next.

    Points are padded with NaN to fill every leaf. NaN sorts last and is never near anything.
    """

    def __init__(self, position: Floats) -> None:
        depth = max(len(position) // SMALLEST_LEAF, 1).bit_length() - 1
        size = -(-len(position) >> depth) << depth
        points = np.full((3, size), np.nan)
        points[:, : len(position)] = position.T
        self.rows = np.arange(size)
        self.boxes: list[tuple[Floats, Floats]] = []
        for level in range(depth + 1):
            cells = points.reshape(3, 1 << level, -1)
            low, high = np.fmin.reduce(cells, axis=2), np.fmax.reduce(cells, axis=2)
            self.boxes.append((low, high))
            if level < depth:
                nodes = np.arange(1 << level)
                along_longest_side = cells[np.argmax(high - low, axis=0), nodes]
                order = np.argpartition(along_longest_side, cells.shape[2] // 2, axis=1)
                order = (order + nodes[:, None] * cells.shape[2]).ravel()
                points, self.rows = points.take(order, axis=1), self.rows[order]
        self.points = points
        self.leaves = points.reshape(3, 1 << depth, -1)

    def squared_distances(self, slots: Rows, leaves: Rows) -> Floats:
        """From each point to every point of its leaf in `leaves`."""
        offset = self.leaves.take(leaves, axis=1) - self.points.take(slots, axis=1)[:, :, None]
        squared: Floats = np.einsum("ijk,ijk->jk", offset, offset)
        return squared

    def leaves_within(self, slots: Rows, reach_squared: Floats) -> tuple[Rows, Rows]:
        """Every pair of an index into `slots` and a leaf whose box is within that point's reach."""
        points = self.points.take(slots, axis=1)
        seekers, nodes = np.arange(len(slots)), np.zeros_like(slots)
        for low, high in self.boxes[1:]:
            seekers, nodes = seekers.repeat(2), np.add.outer(2 * nodes, [0, 1]).ravel()
            point = points.take(seekers, axis=1)
            gap = np.minimum(np.maximum(point, low.take(nodes, axis=1)), high.take(nodes, axis=1))
            gap -= point
            near = np.flatnonzero(np.einsum("ij,ij->j", gap, gap) < reach_squared[seekers])
            seekers, nodes = seekers[near], nodes[near]
        return seekers, nodes

    def nearest(self, slots: Rows, count: int) -> Rows:
        """The point's own leaf gives a first answer, and only what could better it is searched."""
        width = self.leaves.shape[2]
        home, everyone = slots // width, np.arange(len(slots))
        at_home = np.nan_to_num(self.squared_distances(slots, home), nan=np.inf)
        at_home[everyone, slots % width] = np.inf
        reach_squared = np.partition(at_home, count - 1, axis=1)[:, count - 1]

        seekers, leaves = self.leaves_within(slots, reach_squared)
        away = leaves != home[seekers]
        seekers, leaves = seekers[away], leaves[away]
        elsewhere = self.squared_distances(slots[seekers], leaves)
        squared = np.concatenate([at_home, elsewhere])
        seekers, leaves = np.concatenate([everyone, seekers]), np.concatenate([home, leaves])

        pair, place = np.nonzero(squared <= reach_squared[seekers, None])
        seekers = seekers[pair].astype(np.uint16)  # Which NumPy sorts in linear time.
        order = np.argsort(squared[pair, place])
        order = order[np.argsort(seekers[order], kind="stable")]
        best = order[np.searchsorted(seekers[order], everyone)[:, None] + np.arange(count)]
        found: Rows = leaves[pair[best]] * width + place[best]
        return self.rows[found]


def nearest_neighbours(position: Floats, count: int) -> Rows:
    """The rows of each point's `count` nearest others, nearest first, or of all if fewer."""
    count = min(count, len(position) - 1)
    tree = Tree(position)
    slots = np.flatnonzero(tree.rows < len(position))
    neighbours = np.empty((len(position), count), dtype=np.intp)
    for start in range(0, len(slots), BATCH):
        batch = slots[start : start + BATCH]
        neighbours[tree.rows[batch]] = tree.nearest(batch, count)
    return neighbours
