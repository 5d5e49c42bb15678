"""Binaries and multiples of any depth, by the rule of the diagnostics."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import scipy

from ._binaries import Binaries, binding, binding_energy, elements, length, pull, separation
from ._neighbours import nearest_neighbours
from ._snapshot import Snapshot, is_planet
from ._types import Floats, Ids, Rows

NEIGHBOURS = 6
LARGEST_PERTURBATION = 0.1
WIDEST_RATIO = 10
RESONANT_SIZES = (3, 4)


@dataclass(frozen=True, eq=False)
class Multiples:
    """One entry for each system of two stars or more, in the snapshot's units."""

    ids: list[Ids]
    """Of its stars, as are `rows`."""
    rows: list[Rows]
    hierarchy: list[tuple[Any, ...]]
    """IDs in nested tuples, in order of mass: ((4, 7), 2) is a binary that star 2 orbits."""
    multiplicity: Rows
    mass: Floats
    position: Floats
    """Of the centre of mass, as is `velocity`."""
    velocity: Floats
    semi_major_axis: Floats
    """Of the outermost orbit, as are `eccentricity` and `period`. NaN for a resonant group."""
    eccentricity: Floats
    period: Floats

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True, eq=False)
class Round:
    """What one round finds, as rows of `bodies`. The heaviest part of each group comes first."""

    bodies: Snapshot
    rows: Rows
    """Of the star that stands for each body."""
    groups: list[Rows]
    """The pairs, and then the resonant groups of each size."""
    partners: Rows
    """The pairs, and those that prefer each other within a resonant group."""


def heaviest_first(bodies: Snapshot, groups: Rows) -> Rows:
    order = np.lexsort((groups, -bodies.mass[groups]))
    return np.take_along_axis(groups, order, axis=1)


def mutual_pairs(bodies: Snapshot, neighbours: Rows) -> Rows:
    """Bodies that are bound to each other more tightly than to any other neighbour."""
    rows = np.arange(len(bodies))
    energy = np.array([binding_energy(bodies, rows, others) for others in neighbours.T])
    depth = energy / bodies.mass[neighbours.T]  # For each body, it goes as 1 / a.
    energy[WIDEST_RATIO * depth < depth.max(axis=0)] = 0
    partner = np.where(energy.max(axis=0) > 0, neighbours[rows, energy.argmax(axis=0)], rows)
    i = rows[(partner > rows) & (partner[partner] == rows)]
    i = i[length(separation(bodies, i, partner[i])) > bodies.softening]
    return heaviest_first(bodies, np.column_stack([i, partner[i]]))


def centre_of_mass(bodies: Snapshot, groups: Rows) -> tuple[Floats, Floats]:
    """Its position and velocity, relative to each group's first body."""
    share = bodies.mass[groups] / bodies.mass[groups].sum(axis=1, keepdims=True)
    offset = separation(bodies, groups[:, :1], groups)
    motion = bodies.velocity[groups] - bodies.velocity[groups[:, :1]]
    return np.einsum("gs,gsk->gk", share, offset), np.einsum("gs,gsk->gk", share, motion)


def undisturbed(bodies: Snapshot, neighbours: Rows, groups: Rows, size: Floats) -> Rows:
    """The groups across whose `size` the other neighbours of the first body raise little tide."""
    first, mass = groups[:, 0], bodies.mass[groups]
    centre = centre_of_mass(bodies, groups)[0]
    total = np.zeros(len(groups))
    for k in neighbours[first].T:
        with np.errstate(divide="ignore", over="ignore"):
            tide = 2 * (size / length(separation(bodies, first, k) - centre)) ** 3
            effect = bodies.mass[k] * np.minimum(tide / mass.sum(axis=1), 1 / mass.min(axis=1))
        total += np.where((groups == k[:, None]).any(axis=1), 0, effect)
    if bodies.tidal_strength is not None:  # No pair outlasts being wider than its Jacobi radius.
        gm = bodies.units.gravitational_constant * mass.sum(axis=1)
        total[size**3 * bodies.tidal_strength[first] > gm] = np.inf
    return groups[total < LARGEST_PERTURBATION]


def resonant_groups(bodies: Snapshot, neighbours: Rows, count: int) -> Rows:
    """Bodies that are bound as a whole with their nearest neighbours. These may overlap."""
    if neighbours.shape[1] < count:
        return np.empty((0, count), dtype=np.intp)
    groups = np.column_stack([np.arange(len(bodies)), neighbours[:, : count - 1]])
    mass = bodies.mass[groups].sum(axis=1)
    products, energy, width = np.zeros((3, len(groups)))
    for i, j in combinations(groups.T, 2):
        product = bodies.mass[i] * bodies.mass[j]
        speed = length(bodies.velocity[i] - bodies.velocity[j])
        products += product
        energy += product * (pull(bodies, i, j) - speed**2 / (2 * mass))
        width = np.maximum(width, length(separation(bodies, i, j)))
    bound = (energy > 0) & (width > bodies.softening)
    axis = bodies.units.gravitational_constant * products[bound] / (2 * energy[bound])
    return undisturbed(bodies, neighbours, groups[bound], np.maximum(width[bound], axis))


def search(bodies: Snapshot, rows: Rows) -> Round:
    neighbours = nearest_neighbours(bodies.position, NEIGHBOURS)
    partners = mutual_pairs(bodies, neighbours)
    orbits = elements(bodies, partners)
    apocentre = orbits.semi_major_axis * (1 + orbits.eccentricity)
    groups = [undisturbed(bodies, neighbours, partners, apocentre)]
    leader = np.full(len(bodies), -1)
    leader[groups[0]] = groups[0][:, :1]
    for count in RESONANT_SIZES:
        candidates = resonant_groups(bodies, neighbours, count)
        taken = []
        for group in candidates[(leader[candidates] < 0).all(axis=1)]:
            if (leader[group] < 0).all():
                leader[group] = group[0]
                taken.append(group)
        groups.append(heaviest_first(bodies, np.array(taken, dtype=np.intp).reshape(-1, count)))
    first, second = leader[partners].T
    return Round(bodies, rows, groups, partners[(first >= 0) & (first == second)])


def joined(found: Round) -> tuple[Snapshot, Rows]:
    """The bodies with one for each group, and their rows. It stays at its heaviest part's position,
    and `position_low` leads from there to the centre of mass."""
    old = found.bodies
    new = old[:]
    kept = np.ones(len(old), dtype=bool)
    for groups in found.groups:
        first, mass = groups[:, 0], old.mass[groups]
        offset, motion = centre_of_mass(old, groups)
        new.mass[first] = mass.sum(axis=1)
        new.position_low[first] += offset
        new.velocity[first] += motion
        kept[groups[:, 1:]] = False
    return new[kept], found.rows[kept]


def rounds(stars: Snapshot) -> Iterator[Round]:
    """From the inside out. The last one finds nothing, and so holds the final bodies."""
    rows = np.flatnonzero(stars.mass > 0)
    bodies = stars[rows]
    while len(bodies) > 1:
        found = search(bodies, rows)
        if not any(len(groups) for groups in found.groups):
            break
        yield found
        bodies, rows = joined(found)
    yield Round(bodies, rows, [], np.empty((0, 2), dtype=np.intp))


def bodies_of(stars: Snapshot) -> tuple[Snapshot, Rows, Rows]:
    """The bodies that have mass, the row of the star that stands for each, and for every star the
    row of the one that stands for it."""
    leader = np.arange(len(stars))
    for found in rounds(stars):
        step = np.arange(len(stars))
        for groups in found.groups:
            step[found.rows[groups]] = found.rows[groups[:, :1]]
        leader = step[leader]
    return found.bodies, found.rows, leader


def massless_planets(stars: Snapshot) -> Rows:
    """Each after the neighbour round which it has the tightest orbit, if that is undisturbed."""
    planets = np.flatnonzero((stars.mass == 0) & is_planet(stars))
    massive = np.flatnonzero(stars.mass > 0)
    if len(planets) == 0 or len(massive) == 0:
        return np.empty((0, 2), dtype=np.intp)
    ranks = range(1, min(NEIGHBOURS, len(massive)) + 1)
    near = massive[
        scipy.spatial.KDTree(stars.position[massive]).query(stars.position[planets], ranks)[1]
    ]
    depth = binding(stars, planets[:, None], near)
    pairs = np.column_stack([planets, near[np.arange(len(near)), depth.argmax(axis=1)]])
    pairs = pairs[depth.max(axis=1) > 0]
    neighbours = np.zeros((len(stars), len(ranks)), dtype=np.intp)
    neighbours[planets] = near
    orbits = elements(stars, pairs)
    apocentre = orbits.semi_major_axis * (1 + orbits.eccentricity)
    return undisturbed(stars, neighbours, pairs, apocentre)[:, ::-1]


def find_binaries(stars: Snapshot) -> Binaries:
    """Pairs of single stars, whether alone, inside a hierarchy or in a resonant encounter.

    A star and its planet are a pair, even if the planet has no mass.

    Snapshots of release 0.2.0 and earlier hold no `tidal_strength`, so in those a pair counts even
    if it is wider than its own Jacobi radius.
    """
    is_single = np.ones(len(stars), dtype=bool)
    found_pairs = [massless_planets(stars)]
    for found in rounds(stars):
        rows = found.rows[found.partners]
        found_pairs.append(rows[is_single[rows].all(axis=1)])
        for groups in found.groups:
            is_single[found.rows[groups]] = False
    pairs = np.concatenate(found_pairs)
    return elements(stars, pairs[np.argsort(pairs.min(axis=1))])


def find_multiples(stars: Snapshot) -> Multiples:
    """Every binary, triple and so on that is not part of a larger system."""
    trees: dict[int, Any] = {}
    parts: dict[int, list[int]] = {}
    orbit = np.full((len(stars), 3), np.nan)
    ids = stars.ids.tolist()
    for found in rounds(stars):
        for groups in found.groups:
            for rows in found.rows[groups].tolist():
                trees[rows[0]] = tuple([trees.pop(row, ids[row]) for row in rows])
                parts[rows[0]] = [star for row in rows for star in parts.pop(row, [row])]
            orbit[found.rows[groups[:, 0]]] = np.nan
            if groups.shape[1] == 2:
                outer = elements(found.bodies, groups)
                orbit[found.rows[groups[:, 0]]] = np.column_stack(
                    [outer.semi_major_axis, outer.eccentricity, outer.period]
                )
    leaders = np.array(sorted(trees), dtype=np.intp)
    bodies = found.bodies[np.searchsorted(found.rows, leaders)]
    members = [np.array(parts[row]) for row in leaders]
    return Multiples(
        ids=[stars.ids[rows] for rows in members],
        rows=members,
        hierarchy=[trees[row] for row in leaders],
        multiplicity=np.array([len(rows) for rows in members], dtype=np.intp),
        mass=bodies.mass,
        position=bodies.position + bodies.position_low,
        velocity=bodies.velocity,
        semi_major_axis=orbit[leaders, 0],
        eccentricity=orbit[leaders, 1],
        period=orbit[leaders, 2],
    )


def outer_potential(stars: Snapshot, potential: Floats, leader: Rows) -> Floats:
    """Summed over each body with the weights m, without what its stars owe to each other."""
    energy = np.bincount(leader, stars.mass * potential, len(stars))
    rows = np.argsort(leader, kind="stable")
    for gap in range(1, np.bincount(leader).max(initial=0)):
        together = leader[rows[gap:]] == leader[rows[:-gap]]
        i, j = rows[gap:][together], rows[:-gap][together]
        np.add.at(energy, leader[i], 2 * stars.mass[i] * stars.mass[j] * pull(stars, i, j))
    return np.asarray(energy, dtype=np.float64)


def as_bodies(stars: Snapshot) -> Snapshot:
    """A snapshot in which each multiple is one body at its centre of mass.

    The body has the ID and the other labels of its most massive part, and the light of all. Tracers
    stay as they are.
    """
    bodies, rows, leader = bodies_of(stars)
    is_multiple = np.bincount(leader, minlength=len(stars))[rows] > 1
    bodies, rows = bodies[is_multiple], rows[is_multiple]
    result = stars[:]
    result.mass[rows] = bodies.mass
    result.position[rows] = bodies.position + bodies.position_low
    result.position_low[rows] = 0
    result.velocity[rows] = bodies.velocity
    if result.luminosity is not None:
        result.luminosity[rows] = np.bincount(leader, result.luminosity)[rows]
    if result.potential is not None:
        result.potential[rows] = (
            outer_potential(stars, result.potential, leader)[rows] / bodies.mass
        )
    return result[leader == np.arange(len(stars))]
