"""Binaries and their elements, by the rule that gives `binary_count` in the diagnostics."""

from dataclasses import dataclass

import numpy as np

from . import _units
from ._neighbours import nearest_neighbours
from ._snapshot import Snapshot
from ._types import Floats, Ids, Rows

NEIGHBOURS = 6
LARGEST_PERTURBATION = 0.1


@dataclass(frozen=True, eq=False)
class Binaries:
    """Arrays with one row a binary, in the snapshot's units. The heavier star comes first."""

    ids: Ids
    """Of shape (count, 2), like `rows` and `mass`."""
    rows: Rows
    mass: Floats
    semi_major_axis: Floats
    eccentricity: Floats
    inclination: Floats
    """In radians, of the orbit's axis to z."""
    period: Floats
    binding_energy: Floats
    """G m1 m2 / 2a, which is positive."""

    def __len__(self) -> int:
        return len(self.ids)


def length(vectors: Floats) -> Floats:
    squared: Floats = np.einsum("...i,...i", vectors, vectors)
    return np.sqrt(squared)


def separation(stars: Snapshot, i: Rows, j: Rows) -> Floats:
    high = stars.position[j] - stars.position[i]
    return high + (stars.position_low[j] - stars.position_low[i])


def binding_energy(stars: Snapshot, i: Rows, j: Rows) -> Floats:
    distance = np.hypot(length(separation(stars, i, j)), stars.softening)
    speed = length(stars.velocity[j] - stars.velocity[i])
    with np.errstate(divide="ignore"):
        depth = stars.units.gravitational_constant / distance
    m1, m2 = stars.mass[i], stars.mass[j]
    return m1 * m2 * (depth - speed**2 / (2 * (m1 + m2)))


def mutual_pairs(stars: Snapshot, massive: Rows, neighbours: Rows) -> Rows:
    """Stars that are bound to each other more tightly than to any other neighbour."""
    partner = np.arange(len(stars))
    tightest = np.zeros(len(massive))
    for others in neighbours[massive].T:
        energy = binding_energy(stars, massive, others)
        partner[massive[energy > tightest]] = others[energy > tightest]
        tightest = np.maximum(tightest, energy)
    rows = np.arange(len(stars))
    i = rows[(partner > rows) & (partner[partner] == rows)]
    i = i[length(separation(stars, i, partner[i])) > stars.softening]
    pairs = np.column_stack([i, partner[i]])
    return np.where((stars.mass[i] < stars.mass[partner[i]])[:, None], pairs[:, ::-1], pairs)


def elements(stars: Snapshot, pairs: Rows) -> Binaries:
    i, j = pairs.T
    r, v = separation(stars, i, j), stars.velocity[j] - stars.velocity[i]
    g, mass = stars.units.gravitational_constant, stars.mass[pairs]
    gm = g * mass.sum(axis=1)
    energy = binding_energy(stars, i, j)
    a = g * mass.prod(axis=1) / (2 * energy)
    axis = np.cross(r, v)
    to_pericentre = np.cross(v, axis) / gm[:, None] - r / length(r)[:, None]
    time_unit = _units.PC_PER_KM_S_IN_MYR if stars.units.physical else 1
    return Binaries(
        ids=stars.ids[pairs],
        rows=pairs,
        mass=mass,
        semi_major_axis=a,
        eccentricity=np.minimum(length(to_pericentre), 1),
        inclination=np.arctan2(np.hypot(axis[:, 0], axis[:, 1]), axis[:, 2]),
        period=2 * np.pi * np.sqrt(a**3 / gm) * time_unit,
        binding_energy=energy,
    )


def perturbation(stars: Snapshot, neighbours: Rows, binaries: Binaries) -> Floats:
    """The tide at apocentre over the pair's own pull, from the neighbours of its heavier star."""
    i, j = binaries.rows.T
    mass = binaries.mass.sum(axis=1)
    to_centre = (stars.mass[j] / mass)[:, None] * separation(stars, i, j)
    apocentre = binaries.semi_major_axis * (1 + binaries.eccentricity)
    total = np.zeros(len(binaries))
    for k in neighbours[i].T:
        with np.errstate(divide="ignore"):
            ratio = apocentre / length(separation(stars, i, k) - to_centre)
        total += np.where(k == j, 0, 2 * stars.mass[k] / mass * ratio**3)
    return total


def find_binaries(stars: Snapshot) -> Binaries:
    """Pairs that are each other's most tightly bound neighbour, and are hardly disturbed."""
    massive = np.flatnonzero(stars.mass > 0)
    if len(massive) < 2:
        return elements(stars, np.empty((0, 2), dtype=np.intp))
    nearest = nearest_neighbours(stars.position[massive], NEIGHBOURS)
    neighbours = np.zeros((len(stars), nearest.shape[1]), dtype=np.intp)
    neighbours[massive] = massive[nearest]
    pairs = mutual_pairs(stars, massive, neighbours)
    undisturbed = perturbation(stars, neighbours, elements(stars, pairs)) < LARGEST_PERTURBATION
    return elements(stars, pairs[undisturbed])
