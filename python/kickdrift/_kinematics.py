"""How the stars move about the cluster's centre, weighted by mass. Tracers are left out."""

import numpy as np
from numpy.typing import ArrayLike

from ._binaries import length
from ._errors import InputError
from ._given import finite_array
from ._multiples import bodies_of
from ._profiles import Plane, Profile, Quantity, axes_of, log_edges, summed
from ._snapshot import Snapshot
from ._types import Floats


class Motions:
    """Stars with mass, relative to the centre. With `as_one`, each moves as its multiple does."""

    def __init__(self, stars: Snapshot, as_one: bool) -> None:
        self.stars = stars = stars[stars.mass > 0]
        self.position = stars.position - stars.centre
        self.velocity = stars.velocity - stars.centre_velocity
        if as_one:
            bodies, rows, leader = bodies_of(stars)
            self.velocity = bodies.velocity[np.searchsorted(rows, leader)] - stars.centre_velocity

    def bin(self, radius: Floats, bins: int | ArrayLike) -> None:
        self.radius = radius
        self.edges = log_edges(radius, bins, self.stars.units.length, left_out=0.005)

    def mean(self, values: Floats) -> Floats:
        """In each bin, or NaN in an empty one."""
        mass = self.stars.mass
        with np.errstate(invalid="ignore"):
            result: Floats = summed(self.radius, self.edges, mass * values) / summed(
                self.radius, self.edges, mass
            )
        return result

    def profile(self, quantity: Quantity, values: Floats, spread: Floats) -> Profile:
        """`spread` is what one star adds to the error, which falls as the root of their number."""
        counts = summed(self.radius, self.edges)
        errors = spread / np.sqrt(np.maximum(counts, 1))
        return Profile(quantity, self.edges, values, counts, self.stars.units, errors)


def along(vectors: Floats, directions: Floats) -> Floats:
    """Zero where there is no direction."""
    size = length(directions)
    parts: Floats = np.einsum("ik,ik->i", vectors, directions) / np.where(size > 0, size, np.inf)
    return parts


def dispersion_profile(
    stars: Snapshot, bins: int | ArrayLike = 20, *, bodies: bool = True
) -> Profile:
    """The velocity dispersion along one axis in spherical shells, weighted by mass.

    It is taken about the cluster's velocity. The stars of a binary or a higher multiple move with
    their centre of mass, unless `bodies` is false.
    """
    motions = Motions(stars, bodies)
    motions.bin(length(motions.position), bins)
    dispersion = np.sqrt(motions.mean(length(motions.velocity) ** 2) / 3)
    return motions.profile("dispersion", dispersion, dispersion / np.sqrt(6))


def projected_dispersion_profile(
    stars: Snapshot, bins: int | ArrayLike = 20, *, plane: Plane = "xy", bodies: bool = True
) -> Profile:
    """The dispersion along the line of sight, in rings on `plane`.

    Without `bodies`, the orbital speeds within multiples inflate it.
    """
    axes = axes_of(plane)
    motions = Motions(stars, bodies)
    motions.bin(length(motions.position[:, axes]), bins)
    dispersion = np.sqrt(motions.mean(motions.velocity[:, 3 - sum(axes)] ** 2))
    return motions.profile("projected_dispersion", dispersion, dispersion / np.sqrt(2))


def anisotropy_profile(
    stars: Snapshot, bins: int | ArrayLike = 10, *, bodies: bool = True
) -> Profile:
    """`beta = 1 - <v_t^2> / 2 <v_r^2>` in shells: 0 if isotropic, and 1 for radial orbits.

    Rotation counts as tangential motion.
    """
    motions = Motions(stars, bodies)
    motions.bin(length(motions.position), bins)
    radial = motions.mean(along(motions.velocity, motions.position) ** 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = (motions.mean(length(motions.velocity) ** 2) - radial) / (2 * radial)
    return motions.profile("anisotropy", 1 - ratio, np.sqrt(3) * ratio)


def rotation_profile(
    stars: Snapshot,
    bins: int | ArrayLike = 10,
    *,
    axis: ArrayLike | None = None,
    bodies: bool = True,
) -> Profile:
    """The mean speed around `axis`, in cylinders. By default it is that of the angular momentum.

    That default makes noise look like slight rotation.
    """
    motions = Motions(stars, bodies)
    if axis is None:
        spin = motions.stars.mass @ np.cross(motions.position, motions.velocity)
        axis = spin if spin.any() else (0, 0, 1)
    direction = finite_array("axis", axis, "", (3,))
    if not direction.any():
        raise InputError("axis is zero, but must be a direction")
    around = np.cross(direction / np.linalg.norm(direction), motions.position)
    motions.bin(length(around), bins)
    speed = along(motions.velocity, around)
    mean = motions.mean(speed)
    spread = np.sqrt(np.maximum(motions.mean(speed**2) - mean**2, 0))
    return motions.profile("rotation", mean, spread)
