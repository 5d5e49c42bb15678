"""The orbits of pairs."""

from dataclasses import dataclass

import numpy as np

from . import _units
from ._snapshot import Snapshot
from ._types import Floats, Ids, Rows


@dataclass(frozen=True, eq=False)
class Binaries:
    """Arrays with one row a binary, in the snapshot's units. The more massive star comes first."""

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
    merger_time: Floats
    """In Myr, by gravitational waves alone. NaN without physical units."""

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def pericentre(self) -> Floats:
        return self.semi_major_axis * (1 - self.eccentricity)


def length(vectors: Floats) -> Floats:
    squared: Floats = np.einsum("...i,...i", vectors, vectors)
    return np.sqrt(squared)


def separation(stars: Snapshot, i: Rows, j: Rows) -> Floats:
    high, low = (
        part.take(j, axis=0) - part.take(i, axis=0) for part in (stars.position, stars.position_low)
    )
    return high + low


def pull(stars: Snapshot, i: Rows, j: Rows) -> Floats:
    """G / r, with the softening."""
    distance: Floats = np.hypot(length(separation(stars, i, j)), stars.softening)
    with np.errstate(divide="ignore"):
        return stars.units.gravitational_constant / distance


def binding(stars: Snapshot, i: Rows, j: Rows) -> Floats:
    """G / 2a, which is negative for a pair that is not bound."""
    speed = length(stars.velocity[j] - stars.velocity[i])
    return pull(stars, i, j) - speed**2 / (2 * (stars.mass[i] + stars.mass[j]))


def binding_energy(stars: Snapshot, i: Rows, j: Rows) -> Floats:
    return stars.mass[i] * stars.mass[j] * binding(stars, i, j)


def merger_time(gm: Floats, a: Floats, e: Floats) -> Floats:
    """Peters's (1964) integral, in Myr, as in src/core/pairs/peters.hpp. `gm` has two columns."""

    def f(x: Floats) -> Floats:
        return 1 + 121 / 304 * x**2

    beta = 12.8 * gm.prod(axis=1) * gm.sum(axis=1) / _units.SPEED_OF_LIGHT**5
    e = np.clip(e, 1e-8, 1 - 1e-15)
    nodes, weights = np.polynomial.legendre.leggauss(30)
    t, top = (nodes[:, None] + 1) / 2, np.arctanh(e)
    x = np.tanh(top * t**2)
    integral = weights @ ((x / e) ** (29 / 19) * f(x) ** (1181 / 2299) * np.cosh(top * t**2) * t)
    with np.errstate(divide="ignore"):  # A massless planet never merges.
        scale = (a * (1 - e) * (1 + e)) ** 4 / beta * _units.PC_PER_KM_S_IN_MYR
    time: Floats = 12 / 19 * scale * integral * top / (e * f(e) ** (3480 / 2299))
    return time


def elements(stars: Snapshot, pairs: Rows) -> Binaries:
    i, j = pairs.T
    r, v = separation(stars, i, j), stars.velocity[j] - stars.velocity[i]
    g, mass = stars.units.gravitational_constant, stars.mass[pairs]
    gm = g * mass.sum(axis=1)
    energy = binding_energy(stars, i, j)
    a = g / (2 * binding(stars, i, j))
    axis = np.cross(r, v)
    to_pericentre = np.cross(v, axis) / gm[:, None] - r / length(r)[:, None]
    e = np.minimum(length(to_pericentre), 1)
    time_unit = _units.PC_PER_KM_S_IN_MYR if stars.units.physical else 1
    return Binaries(
        ids=stars.ids[pairs],
        rows=pairs,
        mass=mass,
        semi_major_axis=a,
        eccentricity=e,
        inclination=np.arctan2(np.hypot(axis[:, 0], axis[:, 1]), axis[:, 2]),
        period=2 * np.pi * np.sqrt(a**3 / gm) * time_unit,
        binding_energy=energy,
        merger_time=merger_time(g * mass, a, e)
        if stars.units.physical
        else np.full_like(a, np.nan),
    )
