"""Stars as points of light on the sky."""

from dataclasses import dataclass

import numpy as np
import scipy

from . import _units
from ._binaries import length
from ._errors import InputError
from ._given import finite_array
from ._snapshot import Snapshot, is_planet
from ._types import Floats, Ids, Rows

ARCSEC = np.pi / 648_000
MAS_PER_YEAR_IN_KM_S_PC = 1e3 * ARCSEC * _units.PC_PER_KM_S_IN_MYR
SOLAR_BOLOMETRIC_MAGNITUDE = 4.74
BLEND_NEIGHBOURS = 8


@dataclass(frozen=True, eq=False)
class Sources:
    """Arrays with one row a point of light, in the ICRS. A blend has its stars' mean by flux."""

    ids: Ids
    """Of its brightest star."""
    star_count: Rows
    ra: Floats
    """In degrees, as is `dec`."""
    dec: Floats
    distance: Floats
    """In pc."""
    pm_ra_cosdec: Floats
    """In mas/yr, as is `pm_dec`."""
    pm_dec: Floats
    radial_velocity: Floats
    """In km/s."""
    magnitude: Floats

    def __len__(self) -> int:
        return len(self.ids)


def from_the_sun(stars: Snapshot, distance: float | None) -> tuple[Floats, Floats]:
    """Positions and velocities along the axes of the ICRS."""
    if not stars.units.physical:
        raise InputError("stars without physical units have no place in the sky")
    if distance is None:
        if stars.sun is None:
            raise InputError("these stars are on no galactic orbit; give their distance")
        sky = stars.to_skycoord()
        return sky.cartesian.xyz.to_value("pc").T, sky.velocity.d_xyz.to_value("km/s").T
    away = float(finite_array("distance", distance, "pc", ()))
    if away <= 0:
        raise InputError(f"distance is {distance}, but must be positive")
    east_north_away = np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]])  # At RA 180 and Dec 0.
    position = stars.position - stars.centre + [0, 0, away]
    return position @ east_north_away, (stars.velocity - stars.centre_velocity) @ east_north_away


def blend(direction: Floats, flux: Floats, resolution: float) -> Rows:
    """For each star, the brightest of its source. A star joins the brightest one near it."""
    count = len(flux)
    if resolution == 0:
        return np.arange(count)
    near = scipy.spatial.KDTree(direction).query(
        direction, range(1, BLEND_NEIGHBOURS + 1), distance_upper_bound=resolution
    )[1]
    near = np.column_stack([np.arange(count), near])
    rank = np.append(np.argsort(np.argsort(flux[::-1], kind="stable"))[::-1], -1)  # -1 for no star.
    leader: Rows = near[np.arange(count), rank[near].argmax(axis=1)]
    while (leader[leader] != leader).any():
        leader = leader[leader]
    return leader


class Sky:
    """The stars as seen from the Sun, with those that `resolution` does not part as blends."""

    def __init__(
        self, stars: Snapshot, light: Floats, distance: float | None, resolution: float
    ) -> None:
        angle = float(finite_array("resolution", resolution, "arcsec", ()))
        if angle < 0:
            raise InputError(f"resolution is {resolution}, but cannot be negative")
        self.ids = stars.ids
        self.is_star = ~is_planet(stars)
        self.position, self.velocity = from_the_sun(stars, distance)
        self.far = length(self.position)
        if not self.far.all():
            raise InputError("a star is where the Sun is")
        self.flux = self.dimmed(light)
        self.leader = blend(self.position / self.far[:, None], self.flux, angle * ARCSEC)

    def dimmed(self, light: Floats) -> Floats:
        """The flux, over that of a unit of light at 10 pc."""
        return light * (10 / self.far) ** 2

    def summed(self, values: Floats) -> Floats:
        """Over each blend, in the row of its brightest star."""
        return np.asarray(np.bincount(self.leader, values, len(self.leader)), dtype=np.float64)

    def sources(self, zero_point: float, limit: float) -> tuple[Sources, Rows]:
        """Those up to a magnitude, and the rows of their brightest stars."""
        total, far = self.summed(self.flux), self.far
        with np.errstate(divide="ignore"):
            magnitude = zero_point - 2.5 * np.log10(total)
        seen = np.flatnonzero((total > 0) & (magnitude <= limit))

        def mean(values: Floats) -> Floats:
            return self.summed(self.flux * values)[seen] / total[seen]

        x, y, z = (mean(part) for part in self.position.T / far)
        ra, dec = np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))
        east = np.array([-np.sin(ra), np.cos(ra), 0 * ra])
        north = np.array([-np.sin(dec) * np.cos(ra), -np.sin(dec) * np.sin(ra), np.cos(dec)])
        drift = np.array([mean(part) for part in self.velocity.T / far]) / MAS_PER_YEAR_IN_KM_S_PC
        sources = Sources(
            ids=self.ids[seen],
            star_count=np.bincount(self.leader[self.is_star], minlength=len(far))[seen],
            ra=np.degrees(ra) % 360,
            dec=np.degrees(dec),
            distance=1 / mean(1 / far),
            pm_ra_cosdec=(drift * east).sum(axis=0),
            pm_dec=(drift * north).sum(axis=0),
            radial_velocity=mean((self.velocity * self.position).sum(axis=1) / far),
            magnitude=magnitude[seen],
        )
        return sources, seen
