"""A star's light in Gaia's bands, from its luminosity and temperature."""

import functools
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.polynomial.polynomial import polyval

from ._ecosystem import optional
from ._errors import InputError
from ._snapshot import Snapshot
from ._sources import SOLAR_BOLOMETRIC_MAGNITUDE
from ._stellar_types import StellarType
from ._types import Floats

# AB minus Vega magnitudes, from the zero points of Riello et al. (2021).
BANDS = {"G": 25.8010 - 25.6874, "BP": 25.3540 - 25.3385, "RP": 25.1040 - 24.7479}
LOG_TEMPERATURES = np.linspace(2.5, 6.5, 401)
EXTINCTIONS = np.array([0, 0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 50, 100])

# G, BP and RP minus V, as polynomials in V - I (the same paper, table C.2).
FROM_JOHNSON = (
    (-0.01597, -0.02809, -0.2483, 0.03656, -0.002939),
    (-0.0143, 0.3564, -0.1332, 0.01212),
    (0.01868, -0.9028, -0.005321, -0.004186),
)
COOLEST_DWARF = 2500

# Models make M dwarfs too small, and lack the fast rotation of A and B stars, so both are too hot.
# By mass, this factor brings the tracks' dwarfs to the temperature that observed ones have.
COOLING = ((0.1, 0.25, 0.4, 0.7, 1.4, 2), (1, 0.95, 0.95, 1, 1, 0.975))


@functools.cache
def black_bodies() -> Any:
    """The absolute magnitudes of 1 Lsun in each band, as a function of log T and A_V."""
    from astropy import constants
    from astropy import units as u
    from astropy.modeling.models import BlackBody
    from scipy.interpolate import RegularGridInterpolator

    dust = optional("dust_extinction.parameter_averages", "gaia").G23(Rv=3.1)
    temperature = 10 ** LOG_TEMPERATURES[:, None] * u.K
    surface_flux = constants.sigma_sb * temperature**4
    dilution = u.Lsun / (4 * np.pi * (10 * u.pc) ** 2) / surface_flux
    magnitudes = []
    for band, offset in BANDS.items():
        passband = optional("speclite.filters", "gaia").load_filter(f"gaiadr3-{band}")
        wavelength = passband.wavelength * u.AA
        spectrum = np.pi * u.sr * dilution * BlackBody(temperature)(wavelength)
        photons = passband.response * np.gradient(np.log(passband.wavelength))
        passed = 10 ** (-0.4 * np.outer(dust(wavelength), EXTINCTIONS)) * photons[:, None]
        mean = spectrum.to_value("Jy") @ passed / photons.sum()
        magnitudes.append(-2.5 * np.log10(mean / 3631) - offset)
    return RegularGridInterpolator((LOG_TEMPERATURES, EXTINCTIONS), np.stack(magnitudes, axis=-1))


@functools.cache
def dwarf_corrections() -> list[Chebyshev]:
    """How much fainter than a black body a real dwarf is in each band, as a function of log T.

    The dwarfs are the mean sequence of Pecaut & Mamajek (2013), whose rounding is smoothed over.
    """
    table = optional("MeanStars", "gaia").MeanStars()
    rows = np.array([table.getFloatData(name) for name in ("Teff", "BCv", "V-Ic")])
    is_known = np.isfinite(rows).all(axis=0) & (rows[0] > COOLEST_DWARF)
    temperature, correction, colour = rows[:, is_known]
    logs, v = np.log10(temperature), SOLAR_BOLOMETRIC_MAGNITUDE - correction
    return [
        Chebyshev.fit(logs, v + polyval(colour, terms) - black_body, deg=8)
        for terms, black_body in zip(FROM_JOHNSON, black_bodies()((logs, 0)).T, strict=True)
    ]


def light_in_bands(stars: Snapshot, luminosity: Floats, extinction: Floats) -> Floats:
    """G, BP and RP as rows, in units of a source of absolute magnitude 0."""
    if stars.temperature is None or stars.stellar_type is None:
        raise InputError("Gaia's bands need temperatures, so the run needs [stellar_evolution]")
    is_dwarf = stars.stellar_type <= StellarType.MAIN_SEQUENCE
    temperature = stars.temperature * np.where(is_dwarf, np.interp(stars.mass, *COOLING), 1)
    logs = np.log10(np.clip(temperature, *10 ** LOG_TEMPERATURES[[1, -2]]))
    magnitudes = black_bodies()((logs, extinction)).T
    is_star = stars.stellar_type < StellarType.HELIUM_WHITE_DWARF
    magnitudes += [is_star * band(np.clip(logs, *band.domain)) for band in dwarf_corrections()]
    light: Floats = luminosity * (temperature > 0) * 10 ** (-0.4 * magnitudes)
    return light
