"""Empirical laws fitted to a cluster's surface density."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ._errors import InputError
from ._given import in_unit
from ._profiles import Plane, projected_radius
from ._snapshot import Snapshot
from ._types import Floats

FEWEST_STARS = 10


@dataclass(frozen=True)
class Fit:
    length_unit: str = field(default="pc", kw_only=True, repr=False)

    def _length(self, radius: Any) -> Any:
        return in_unit("radius", radius, self.length_unit)


@dataclass(frozen=True)
class KingFit(Fit):
    """King's law: k (1 / sqrt(1 + (R / r_c)^2) - 1 / sqrt(1 + (r_t / r_c)^2))^2 inside r_t."""

    scale: float
    """k, in mass per area."""
    core_radius: float
    tidal_radius: float

    def _edge(self) -> float:
        return float(1 / np.hypot(1, self.tidal_radius / self.core_radius))

    def surface_density(self, radius: ArrayLike) -> Floats:
        height: Floats = (
            1 / np.hypot(1, np.divide(self._length(radius), self.core_radius)) - self._edge()
        )
        return np.asarray(self.scale * height.clip(0) ** 2)

    def mass_within(self, radius: float) -> float:
        x, edge = (
            (min(self._length(radius), self.tidal_radius) / self.core_radius) ** 2,
            self._edge(),
        )
        shape = np.log1p(x) - 4 * edge * (np.sqrt(1 + x) - 1) + x * edge**2
        return float(np.pi * self.core_radius**2 * self.scale * shape)


@dataclass(frozen=True)
class EffFit(Fit):
    """The law of Elson, Fall & Freeman: Sigma_0 (1 + (R / a)^2)^(-gamma / 2)."""

    scale: float
    """Sigma_0, in mass per area."""
    scale_radius: float
    slope: float
    """gamma, which is 4 for a Plummer sphere."""

    @property
    def core_radius(self) -> float:
        """Where the surface density is half of the central one."""
        return float(self.scale_radius * np.sqrt(2 ** (2 / self.slope) - 1))

    def surface_density(self, radius: ArrayLike) -> Floats:
        shape: Floats = (
            np.hypot(1, np.divide(self._length(radius), self.scale_radius)) ** -self.slope
        )
        return self.scale * shape

    def mass_within(self, radius: float) -> float:
        spread = np.log1p((self._length(radius) / self.scale_radius) ** 2)
        shape = spread * scipy.special.exprel((1 - self.slope / 2) * spread)
        return float(np.pi * self.scale_radius**2 * self.scale * shape)


def fit_profile(
    stars: Snapshot,
    model: Literal["king", "eff"] = "king",
    *,
    plane: Plane = "xy",
    max_radius: float | None = None,
) -> KingFit | EffFit:
    """The law that makes the projected radii most likely, weighted by mass and without bins.

    Stars beyond `max_radius` are taken as unseen. King's tidal radius lies beyond every star that
    is fitted, so pass the members alone.
    """
    if model not in ("king", "eff"):
        raise InputError(f'model is {model!r}, but must be "king" or "eff"')
    max_radius = in_unit("max_radius", max_radius, stars.units.length)
    radius = projected_radius(stars, plane)
    seen = (stars.mass > 0) & (radius <= (np.inf if max_radius is None else max_radius))
    radius, mass = radius[seen], stars.mass[seen]
    if np.count_nonzero(radius) < FEWEST_STARS:
        raise InputError(f"a fit needs {FEWEST_STARS} stars that have mass, and not {len(radius)}")
    typical, outermost = float(np.median(radius[radius > 0])), float(radius.max())
    limit = max_radius or outermost

    def law(logarithms: Floats) -> KingFit | EffFit:
        size, shape = np.exp(logarithms).tolist()
        if model == "king":
            return KingFit(1, typical * size, outermost * (1 + shape))
        return EffFit(1, typical * size, 3 * shape)

    def surprise(logarithms: Floats) -> float:
        trial = law(logarithms)
        density = np.maximum(trial.surface_density(radius) / trial.mass_within(limit), 1e-300)
        return -float(np.average(np.log(density), weights=mass))

    best = scipy.optimize.minimize(
        surprise,
        np.array([-0.5, 0.1]),
        method="Nelder-Mead",
        bounds=[(-12, 4), (-12, 12) if model == "king" else (-4, 4)],
        options={"xatol": 1e-5, "fatol": 1e-10, "initial_simplex": [[-1, 0], [0, 0], [0, -1]]},
    )
    found = law(best.x)
    return replace(
        found, scale=float(mass.sum()) / found.mass_within(limit), length_unit=stars.units.length
    )
