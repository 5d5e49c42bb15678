"""The minimum spanning tree of points, which SciPy offers only for a given graph.

Delaunay's triangulation would give one, but Qhull loses its way where tight binaries and far
escapers are in one set. So the edges come from Boruvka's method: the shortest edge out of any
group of points is in the tree.
"""

from typing import Any

import numpy as np
import scipy

from ._binaries import length
from ._types import Floats, Rows

MOST_POINTS_WITH_ALL_EDGES = 100
NEIGHBOURS = 16


def graph_of(weights: Floats, i: Rows, j: Rows, count: int) -> Any:
    return scipy.sparse.coo_array(
        (weights, (i.astype(np.int32), j.astype(np.int32))), shape=(count, count)
    )


def search_farther(points: Floats, group: Rows, rows: Rows, reach: Floats, end: Rows) -> None:
    """Sets `reach` and `end` of `rows` to their nearest point in any other group.

    Two groups' numbers differ in some bit, so a search across each bit meets all the others.
    """
    for bit in range(int(group.max()).bit_length()):
        side = (group >> bit) & 1
        for own in np.unique(side[rows]):
            seekers, others = rows[side[rows] == own], np.flatnonzero(side != own)
            distance, found = scipy.spatial.KDTree(points[others], balanced_tree=False).query(
                points[seekers]
            )
            nearer = distance < reach[seekers]
            reach[seekers[nearer]], end[seekers[nearer]] = distance[nearer], others[found[nearer]]


def shortest_edges(points: Floats) -> Rows:
    """Pairs of rows that include the tree's edges."""
    distance, near = scipy.spatial.KDTree(points).query(points, NEIGHBOURS + 1)
    rows = np.arange(len(points))
    group, count, edges = rows, len(points), []
    while count > 1:
        is_out = group[near] != group[:, None]
        first = is_out.argmax(axis=1)
        is_inside = ~is_out[rows, first]
        reach, end = np.where(is_inside, np.inf, distance[rows, first]), near[rows, first]
        shortest = np.full(count, np.inf)
        np.minimum.at(shortest, group, reach)

        # A point whose neighbours are all in its own group may have a shorter way out past them.
        doubtful = np.flatnonzero(is_inside & (distance[:, -1] < shortest[group]))
        is_sure = np.bincount(group[doubtful], minlength=count) == 0
        if np.count_nonzero(is_sure) < count / 20:
            search_farther(points, group, doubtful, reach, end)
            np.minimum.at(shortest, group, reach)
            is_sure[:] = True
        i = np.flatnonzero(is_sure[group] & (reach == shortest[group]))
        edges.append(np.sort([i, end[i]], axis=0))
        links = graph_of(np.ones(len(i)), group[i], group[end[i]], count)
        count, joined = scipy.sparse.csgraph.connected_components(links, directed=False)
        group = joined[group]
    low, high = np.concatenate(edges, axis=1)
    return np.array(np.divmod(np.unique(low * len(points) + high), len(points)))


def tree_length(points: Floats) -> float:
    points = np.unique(points, axis=0)
    count = len(points)
    few = count <= MOST_POINTS_WITH_ALL_EDGES
    i, j = np.triu_indices(count, 1) if few else shortest_edges(points)
    return float(
        scipy.sparse.csgraph.minimum_spanning_tree(
            graph_of(length(points[i] - points[j]), i, j, count)
        ).sum()
    )
