"""The stars at one instant."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _compiled, _ecosystem, _notebook
from ._errors import InputError
from ._lives import Lives
from ._stellar_types import StellarType
from ._types import Floats, Ids
from ._units import Units

PER_STAR = (
    "ids",
    "mass",
    "position",
    "position_low",
    "velocity",
    "potential",
    "bound",
    "component",
    "cluster",
    "tidal_strength",
    "stellar_type",
    "stellar_radius",
    "luminosity",
    "temperature",
    "initial_mass",
    "core_mass",
    "rotation_period",
    "mass_transfer_rate",
    "spin",
    "lives",
)


def cluster_numbers(stored: Any, bound: Any) -> Any:
    """A run stores them only if there are several clusters."""
    numbers = bound if stored is None else stored
    return None if numbers is None else numbers.astype(np.int64)


def is_planet(stars: Snapshot) -> NDArray[np.bool_]:
    return np.char.startswith(stars.component, "planets")


def two_sum(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The rounded sum, and what rounding took from it (Knuth)."""
    total = first + second
    kept = total - first
    return total, (first - (total - kept)) + (second - kept)


def coordinate(vectors: str, axis: int) -> property:
    return property(lambda stars: getattr(stars, vectors)[:, axis], doc=f"`{vectors}[:, {axis}]`")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Snapshot:
    """Arrays with one row a star, in `units`. `snapshot[mask]` selects stars.

    Positions and velocities, the centre's included, are relative to the frame's origin, which
    follows a cluster on its galactic orbit.

    A star keeps its ID throughout a run. IDs are `int64`, or `uint64` if one is 2^63 or more.
    `position` and `velocity` have the shape (N, 3). The converters, such as `to_pandas`, import
    their library only when they are called, and work on a selection too.
    """

    ids: Ids
    mass: Floats
    position: Floats
    position_low: Floats
    """What rounding took from `position`, which matters in the tightest binaries."""
    velocity: Floats
    potential: Floats | None
    """Per unit mass, due to the other stars. None if the file has none."""
    bound: NDArray[np.bool_] | None
    """Whether each star is a member of the cluster. None if the file does not say."""
    component: NDArray[np.str_]
    """The name of each star's kind, such as "stars" or "black-holes"."""

    cluster: NDArray[np.int64] | None = None
    """1 for the members, 2 and up for those of other clusters, and 0 for the rest."""
    tidal_strength: Floats | None = None
    """The denominator of a Jacobi radius at each star, in (velocity / length)^2."""

    stellar_type: NDArray[np.int64] | None = None
    """As in `StellarType`. This and the next eight are None for stars that are plain points."""
    stellar_radius: Floats | None = None
    """The size of each star, in Rsun. `radius` is its distance from the centre."""
    luminosity: Floats | None = None
    """In Lsun."""
    temperature: Floats | None = None
    """Effective, in K. It is 0 for a black hole."""
    initial_mass: Floats | None = None
    """After a merger, the sum over the stars that have merged."""
    core_mass: Floats | None = None
    """Of helium up to the early AGB, and of carbon and oxygen after it."""
    rotation_period: Floats | None = None
    """In days. It is infinite for what does not rotate, and for a black hole, which has `spin`."""
    mass_transfer_rate: Floats | None = None
    """In Msun/yr: what a star takes from its companion, or less than 0 if it overflows."""
    spin: Floats | None = None
    """c J / G m^2 of a black hole, of shape (N, 3), and zero for other stars."""
    lives: Lives | None = None
    """Private: all else that a Simulation needs to carry the stars on."""

    time: float
    units: Units
    softening: float
    """The Plummer length of the run, or 0."""
    scenario: str
    """The TOML text that made the run."""
    folder: Path | None = None
    """The folder that it was loaded from, where a run keeps copies of its fields' tables."""

    centre: Floats
    """The cluster's density centre, whose velocity is `centre_velocity`."""
    centre_velocity: Floats
    origin: Floats
    """Where the frame's origin is in the galaxy. Its velocity is `origin_velocity`."""
    origin_velocity: Floats
    sun: Floats | None
    """Where the Sun is at time 0, in the galaxy's frame."""
    sun_velocity: Floats | None

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, selection: ArrayLike | slice) -> Snapshot:
        """The stars that a mask, rows or a slice pick. The centre stays the whole cluster's."""
        if selection is None:
            raise InputError("the selection is None, as `bound` is in a file that does not hold it")
        rows = np.atleast_1d(np.arange(len(self))[selection])  # type: ignore[index]
        arrays = {name: getattr(self, name) for name in PER_STAR}
        picked = {name: array[rows] for name, array in arrays.items() if array is not None}
        return replace(self, **picked)

    def __repr__(self) -> str:
        parts = [f"{len(self)} stars", f"mass {self.mass.sum():.6g} {self.units.mass}"]
        if self.bound is not None:
            parts.append(f"{np.count_nonzero(self.bound)} bound")
        return f"<Snapshot at {self.time:.6g} {self.units.time}: {', '.join(parts)}>"

    def _repr_html_(self) -> str:
        return _notebook.of_stars(self, "Snapshot")

    x = coordinate("position", 0)
    y = coordinate("position", 1)
    z = coordinate("position", 2)
    vx = coordinate("velocity", 0)
    vy = coordinate("velocity", 1)
    vz = coordinate("velocity", 2)

    @property
    def radius(self) -> Floats:
        """Each star's distance from the cluster's centre."""
        distance: Floats = np.linalg.norm(self.position - self.centre, axis=1)
        return distance

    @property
    def turn_off_mass(self) -> float:
        """In Msun: single stars of this mass are just leaving the main sequence. NaN if unknown."""
        if self.lives is None:
            return np.nan
        if self.core_mass is None and "[stellar_evolution]" in self.scenario:  # 0.2.0 stored none.
            return float(_compiled.module().turn_off_mass(self.lives.metallicity, self.lives.age))
        return self.lives.turn_off_mass

    @property
    def stellar_type_name(self) -> NDArray[np.str_] | None:
        """Such as "red_giant" or "black_hole"."""
        if self.stellar_type is None:
            return None
        return np.array([each.name.lower() for each in StellarType])[self.stellar_type]

    def galactocentric(self) -> Snapshot:
        """The same stars in the galaxy's frame: with the origin added, and itself at zero."""
        position, lost = two_sum(self.origin, self.position)  # So tight binaries stay whole.
        return replace(
            self,
            position=position,
            position_low=self.position_low + lost,
            velocity=self.origin_velocity + self.velocity,
            centre=self.origin + self.centre,
            centre_velocity=self.origin_velocity + self.centre_velocity,
            origin=np.zeros(3),
            origin_velocity=np.zeros(3),
        )

    def to_pandas(self) -> Any:
        """A DataFrame indexed by ID, with the columns mass, x, y, z, vx, vy, vz and so on."""
        return _ecosystem.to_pandas(self)

    def to_astropy(self) -> Any:
        """A QTable of quantities: id, mass, position, velocity and so on."""
        return _ecosystem.to_astropy(self)

    def to_skycoord(self) -> Any:
        """An ICRS SkyCoord with distances and motions, seen from where the Sun is at `time`."""
        return _ecosystem.to_skycoord(self)

    def to_pynbody(self) -> Any:
        """A pynbody snapshot of these stars."""
        return _ecosystem.to_pynbody(self)

    def to_yt(self) -> Any:
        """A yt data set of these stars, as `PartType4`, in a box that holds them all."""
        return _ecosystem.to_yt(self)
