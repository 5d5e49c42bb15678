"""Mass segregation and substructure, from minimum spanning trees."""

from typing import NamedTuple

import numpy as np
import scipy

from ._binaries import length
from ._errors import InputError
from ._profiles import Plane, axes_of
from ._snapshot import Snapshot
from ._spanning_tree import tree_length
from ._types import Floats

MOST_POINTS_WITH_ALL_SEPARATIONS = 3000
SAMPLED_SEPARATIONS = 2_000_000


class Estimate(NamedTuple):
    value: float
    error: float


def mass_segregation_ratio(
    stars: Snapshot,
    count: int = 10,
    *,
    plane: Plane | None = None,
    samples: int = 200,
    seed: int = 0,
) -> Estimate:
    """Lambda and its error, from the minimum spanning trees of massive and of random stars.

    It is the mean length of the tree of `count` random stars over that of the `count` most massive,
    and is 1 without segregation. The error is the spread of the `samples` random trees. It is
    measured in three dimensions unless a `plane` is given. A massive binary raises it, so pass
    `as_bodies(stars)` to count each once.
    """
    stars = stars[stars.mass > 0]
    if not 2 <= count <= len(stars) or samples < 2:
        raise InputError(
            f"count is {count} and samples is {samples}, but both must be 2 or more, and count at "
            f"most the {len(stars)} stars that have mass"
        )
    points = stars.position if plane is None else stars.position[:, axes_of(plane)]
    random = np.random.default_rng(seed)
    shuffled = random.permutation(len(stars))  # So that the order of rows breaks no ties.
    heaviest = tree_length(points[shuffled[np.argsort(stars.mass[shuffled])[-count:]]])
    if heaviest == 0:
        raise InputError(f"the {count} heaviest stars are all at one point")
    lengths = [
        tree_length(points[random.choice(len(stars), count, replace=False)]) for _ in range(samples)
    ]
    return Estimate(float(np.mean(lengths)) / heaviest, float(np.std(lengths, ddof=1)) / heaviest)


def mean_separation(points: Floats) -> float:
    if len(points) <= MOST_POINTS_WITH_ALL_SEPARATIONS:
        return float(scipy.spatial.distance.pdist(points).mean())
    i, j = np.random.default_rng(0).integers(len(points), size=(2, SAMPLED_SEPARATIONS))
    return float(length(points[i] - points[j])[i != j].mean())


def q_parameter(stars: Snapshot, *, plane: Plane = "xy") -> float:
    """Cartwright & Whitworth's Q on `plane`: below 0.8 for clumps, above it for a central peak.

    It is the spanning tree's mean edge, in units of sqrt(N pi R^2) / (N - 1), over the mean
    separation in units of R. The cluster's radius R cancels.

    Above 3000 stars the mean separation comes from two million pairs. Tight binaries lower Q, so
    pass `as_bodies(stars)` to count each once.
    """
    points = stars.position[stars.mass > 0][:, axes_of(plane)]
    if len(points) < 3 or not np.ptp(points, axis=0).any():
        raise InputError("Q needs three stars or more that have mass, and not all at one point")
    return tree_length(points) / float(np.sqrt(np.pi * len(points))) / mean_separation(points)
