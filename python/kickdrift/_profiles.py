"""How mass and light are spread about the cluster's centre. Tracers are left out."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._errors import InputError
from ._given import finite_array, in_unit
from ._snapshot import Snapshot
from ._types import Floats, Rows
from ._units import Units

Quantity = Literal[
    "density",
    "surface_density",
    "dispersion",
    "projected_dispersion",
    "anisotropy",
    "rotation",
    "mass_function",
]
Plane = Literal["xy", "xz", "yx", "yz", "zx", "zy"]


@dataclass(frozen=True, eq=False)
class Profile:
    """A quantity in bins of radius or of mass, with the number of stars in each."""

    quantity: Quantity
    edges: Floats
    values: Floats
    counts: Rows
    units: Units
    errors: Floats | None = None
    """One standard deviation of a kinematic quantity, for stars of equal mass."""

    @property
    def centres(self) -> Floats:
        """The bins' geometric means, or the middle of one that begins at zero."""
        inner, outer = self.edges[:-1], self.edges[1:]
        return np.where(inner > 0, np.sqrt(inner * outer), outer / 2)


def axes_of(plane: str) -> list[int]:
    if len(plane) != 2 or len(set(plane) & set("xyz")) != 2:
        raise InputError(f'plane is {plane!r}, but must name two axes, as "xy" does')
    return ["xyz".index(axis) for axis in plane]


def lagrangian_radii(
    stars: Snapshot,
    fractions: ArrayLike = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9),
    *,
    mass_bins: ArrayLike | None = None,
) -> Floats:
    """The smallest radii that hold these fractions of the mass, or NaN where there is no mass.

    A star that outweighs six or more others together is left out. With `mass_bins`, the edges of
    ranges of stellar mass, the result has a row for each range.
    """
    shares = np.asarray(fractions, dtype=np.float64)
    if not np.all((shares > 0) & (shares <= 1)):
        raise InputError(f"fractions is {fractions!r}, but each must be above 0 and at most 1")
    radius, mass = stars.radius, stars.mass
    if mass_bins is None:
        is_central = (2 * mass > mass.sum()) & (np.count_nonzero(mass) > 6)
        return enclosing_radii(radius, np.where(is_central, 0, mass), shares)
    edges = checked_edges(mass_bins, stars.units.mass)
    edges[-1] = np.nextafter(edges[-1], np.inf)  # The last bin is closed, as in a histogram.
    ranges = ((low <= mass) & (mass < high) for low, high in pairwise(edges))
    return np.array([enclosing_radii(radius[rows], mass[rows], shares) for rows in ranges])


def enclosing_radii(radius: Floats, weight: Floats, shares: Floats) -> Floats:
    order = np.argsort(radius)
    order = order[weight[order] > 0]
    if len(order) == 0:
        return np.full(shares.shape, np.nan)
    enclosed = np.cumsum(weight[order], dtype=np.longdouble)
    # The margin keeps rounding from deciding whether 50 of 100 equal stars are half the mass.
    rows: Rows = np.searchsorted(enclosed, shares * enclosed[-1] * (1 - 1e-12))
    return radius[order[rows]]


def checked_edges(bins: ArrayLike, unit: str) -> Floats:
    edges = np.array(in_unit("an edge of the bins", bins, unit), dtype=np.float64)
    if edges.ndim != 1 or len(edges) < 2 or not (edges[0] >= 0 and np.all(np.diff(edges) > 0)):
        raise InputError(f"the bins' edges are {bins!r}, but must be two or more, rising from 0 up")
    return edges


def log_edges(values: Floats, bins: int | ArrayLike, unit: str, left_out: float) -> Floats:
    """Even in the logarithm, without the share `left_out` of the values at either end."""
    if not isinstance(bins, int | np.integer):
        return checked_edges(bins, unit)
    if bins < 1:
        raise InputError(f"bins is {bins}, but must be at least 1")
    if not np.any(values > 0):
        raise InputError("there are no stars to make a profile of")
    low, high = np.quantile(values[values > 0], [left_out, 1 - left_out])
    if high <= low * (1 + 1e-9):
        low, high = low / 2, high * 2
    return np.geomspace(low, high, int(bins) + 1)


def summed(values: Floats, edges: Floats, weights: Floats | None = None) -> Any:
    """Over each bin. np.histogram takes differences of one running sum, which loses digits."""
    index = np.searchsorted(edges, values, side="right") - (values == edges[-1])
    return np.bincount(index, weights, minlength=len(edges) + 1)[1:-1]


def radial_density(
    stars: Snapshot, quantity: Quantity, axes: list[int], bins: int | ArrayLike
) -> Profile:
    massive = stars.mass > 0
    radius = np.linalg.norm((stars.position - stars.centre)[massive][:, axes], axis=1)
    edges = log_edges(radius, bins, stars.units.length, left_out=0.005)
    enclosed = np.pi * edges**2 if len(axes) == 2 else 4 / 3 * np.pi * edges**3
    density = summed(radius, edges, stars.mass[massive]) / np.diff(enclosed)
    return Profile(quantity, edges, density, summed(radius, edges), stars.units)


def density_profile(stars: Snapshot, bins: int | ArrayLike = 20) -> Profile:
    """Mass per volume in spherical shells. `bins` is their number, or their edges."""
    return radial_density(stars, "density", [0, 1, 2], bins)


def surface_density_profile(
    stars: Snapshot, bins: int | ArrayLike = 20, *, plane: Plane = "xy"
) -> Profile:
    """Mass per area in rings, with the cluster projected on `plane`."""
    return radial_density(stars, "surface_density", axes_of(plane), bins)


def projected_radius(stars: Snapshot, plane: str) -> Floats:
    radius: Floats = np.linalg.norm((stars.position - stars.centre)[:, axes_of(plane)], axis=1)
    return radius


def checked_luminosity(stars: Snapshot, luminosity: ArrayLike | None) -> Floats:
    """In Lsun: what was given, or else the snapshot's own."""
    if luminosity is None and (luminosity := stars.luminosity) is None:
        raise InputError("these stars have no luminosities; pass one for each, in Lsun")
    light = finite_array("luminosity", luminosity, "Lsun", (len(stars),))
    if (light < 0).any():
        raise InputError(f"luminosity[{light.argmin()}] is negative")
    return light


def half_light_radius(
    stars: Snapshot, luminosity: ArrayLike | None = None, *, plane: Plane = "xy"
) -> float:
    """The radius on `plane` that holds half of the light, or NaN if there is no light.

    The default `luminosity` is the snapshot's.
    """
    light = checked_luminosity(stars, luminosity)
    return float(enclosing_radii(projected_radius(stars, plane), light, np.array(0.5)))


def mass_function(stars: Snapshot, bins: int | ArrayLike = 20) -> Profile:
    """dN/dm, whose slope in a log-log plot is -2.35 for Salpeter's law."""
    mass = stars.mass[stars.mass > 0]
    edges = log_edges(mass, bins, stars.units.mass, left_out=0)
    counts = summed(mass, edges)
    return Profile("mass_function", edges, counts / np.diff(edges), counts, stars.units)
