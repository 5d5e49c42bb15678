"""A mock catalogue with the columns of Gaia DR3."""

from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

from . import _compiled, _units
from ._binaries import binding
from ._ecosystem import optional
from ._errors import InputError
from ._given import finite_array
from ._photometry import EXTINCTIONS, light_in_bands
from ._snapshot import Snapshot
from ._sources import Sky
from ._toml import stored_number
from ._types import Floats

RELEASE = "dr3"
FAINT_LIMIT = 20.7
BASELINE = 34 / 12 * 1e-6  # The months of DR3, in Myr.
SOLAR_LOG_G = 4.438
SOLAR_TEMPERATURE = 5772


class Noise:
    """Gaussian errors, which may be stated and yet left out of the values."""

    def __init__(self, seed: int, is_added: bool) -> None:
        self._random = np.random.default_rng(_compiled.whole_number("seed", seed, 0, 2**63))
        self._is_added = bool(is_added)

    def draw(self, error: Floats) -> Floats:
        return self._is_added * error * self._random.normal(size=len(error))


def checked_extinction(stars: Snapshot, extinction: Any) -> Floats:
    if extinction is None:
        extinction = stored_number(stars.scenario, "cluster", "extinction", 0)
    values = finite_array("extinction", extinction, "mag", None)
    if values.shape not in ((), (len(stars),)):
        raise InputError(f"extinction has the shape {values.shape}, not () or ({len(stars)},)")
    if ((values < 0) | (values > EXTINCTIONS[-1])).any():
        raise InputError(f"extinction is A_V, and must be from 0 to {EXTINCTIONS[-1]:g} mag")
    return np.broadcast_to(values, len(stars))


def average_fast_orbits(sky: Sky, stars: Snapshot) -> None:
    """Within a blend, stars that orbit in less than the mission show only their common motion."""
    rows = np.flatnonzero((sky.leader != np.arange(len(stars))) & (stars.mass[sky.leader] > 0))
    g = stars.units.gravitational_constant
    gm = g * (stars.mass[rows] + stars.mass[sky.leader[rows]])
    widest = np.cbrt(gm * (BASELINE / _units.PC_PER_KM_S_IN_MYR / (2 * np.pi)) ** 2)
    rows = rows[binding(stars, rows, sky.leader[rows]) > g / (2 * widest)]
    rows = np.union1d(rows, sky.leader[rows])
    mass = np.zeros(len(stars))
    mass[rows] = stars.mass[rows]
    momentum = np.column_stack([sky.summed(mass * part) for part in sky.velocity.T])
    sky.velocity[rows] = momentum[sky.leader[rows]] / sky.summed(mass)[sky.leader[rows], None]


def radial_velocity_errors(stars: Snapshot, light: Floats, g: Floats, rp: Floats) -> Floats:
    """NaN for the stars that are too faint, too hot or too cool to have one."""
    assert stars.temperature is not None
    colour = np.clip(g - rp, -0.15, 1.7)  # G_RVS is from Sartoretti et al. (2023), eqs. 9 and 10.
    rvs = rp + np.where(
        colour <= 1.2,
        polyval(colour, [-0.0397, -0.2852, -0.0330, -0.0867]),
        polyval(colour, [-4.0618, 10.0187, -9.0532, 2.6089]),
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        gravity = stars.mass * (stars.temperature / SOLAR_TEMPERATURE) ** 4 / light
        log_g = SOLAR_LOG_G + np.log10(gravity)
    model = optional("pygaia.errors.spectroscopic", "gaia").radial_velocity_uncertainty
    return np.asarray(model(rvs, stars.temperature, log_g, release=RELEASE))


def catalogue(
    stars: Snapshot,
    light: Floats,
    distance: float | None,
    resolution: float,
    limit: float,
    extinction: Any,
    noise: Noise,
) -> Any:
    from astropy.table import Table

    astrometry = optional("pygaia.errors.astrometric", "gaia")
    photometry = optional("pygaia.errors.photometric", "gaia")
    bands = light_in_bands(stars, light, checked_extinction(stars, extinction))
    sky = Sky(stars, bands[0], distance, resolution)
    average_fast_orbits(sky, stars)
    sources, rows = sky.sources(0, limit)
    g, bp, rp = (-2.5 * np.log10(sky.summed(sky.dimmed(band))[rows]) for band in bands)

    table = Table({"source_id": sources.ids})

    def add(name: str, values: Any, unit: str | None = None) -> None:
        table[name] = values
        table[name].unit = unit

    def measure(name: str, true: Floats, error: Floats, unit: str) -> None:
        add(name, true + noise.draw(error), unit)
        add(f"{name}_error", error, unit)

    # PyGaia's errors are in µas and mmag.
    east, north = (each / 1e3 for each in astrometry.position_uncertainty(g, RELEASE))
    add(
        "ra", (sources.ra + noise.draw(east) / 3.6e6 / np.cos(np.radians(sources.dec))) % 360, "deg"
    )
    add("ra_error", east, "mas")
    add("dec", np.clip(sources.dec + noise.draw(north) / 3.6e6, -90, 90), "deg")
    add("dec_error", north, "mas")
    error = astrometry.parallax_uncertainty(g, RELEASE) / 1e3
    measure("parallax", 1e3 / sources.distance, error, "mas")
    east, north = astrometry.proper_motion_uncertainty(g, RELEASE)
    measure("pmra", sources.pm_ra_cosdec, east / 1e3, "mas/yr")
    measure("pmdec", sources.pm_dec, north / 1e3, "mas/yr")
    error = radial_velocity_errors(stars[rows], light[rows], g, rp)
    measure("radial_velocity", sources.radial_velocity, error, "km/s")
    for band, true in {"g": g, "bp": bp, "rp": rp}.items():
        error = photometry.magnitude_uncertainty(band, np.clip(true, 4, 20.7), RELEASE) / 1e3
        add(f"phot_{band}_mean_mag", true + noise.draw(error), "mag")
        add(f"phot_{band}_mean_flux_over_error", 2.5 / np.log(10) / error)
    for first, second in (("bp", "rp"), ("bp", "g"), ("g", "rp")):
        colour = table[f"phot_{first}_mean_mag"] - table[f"phot_{second}_mean_mag"]
        add(f"{first}_{second}", colour, "mag")

    add("mass", sky.summed(stars.mass)[rows], "solMass")
    add("star_count", sources.star_count)
    for name in ("stellar_type", "bound"):
        if (column := getattr(stars, name)) is not None:
            add(name, column[rows])
    return table
