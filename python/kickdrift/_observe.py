"""The cluster as a survey sees it."""

from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _gaia
from ._errors import InputError
from ._given import in_unit
from ._profiles import checked_luminosity
from ._snapshot import Snapshot
from ._sources import SOLAR_BOLOMETRIC_MAGNITUDE, Sky, Sources


@overload
def observe(
    stars: Snapshot, luminosity: ArrayLike | None = None, *, survey: None = None, **options: Any
) -> Sources: ...
@overload
def observe(
    stars: Snapshot, luminosity: ArrayLike | None = None, *, survey: str, **options: Any
) -> Any: ...
def observe(  # type: ignore[misc]
    stars: Snapshot,
    luminosity: ArrayLike | None = None,
    *,
    distance: float | None = None,
    resolution: float = 0.5,
    magnitude_limit: float | None = None,
    solar_magnitude: float | None = None,
    survey: Literal["gaia"] | None = None,
    extinction: ArrayLike | None = None,
    seed: int | None = None,
    errors: bool | None = None,
) -> Any:
    """The sources that are brighter than `magnitude_limit`.

    `luminosity` is in solar units, and by default the snapshot's. Stars closer than `resolution`
    arcseconds are one source. A cluster on a galactic orbit is seen from the Sun. With `distance`
    in pc it is put at rest at RA 180 and Dec 0 instead, with x to the east, y to the north and z
    away.

    Without a `survey` the result is `Sources`, with no noise or extinction. Its magnitudes are
    bolometric, unless the luminosities and `solar_magnitude` are those of a band.

    With `survey="gaia"` it is an astropy table with the columns of Gaia DR3, down to G = 20.7.
    `extinction` is A_V, for all stars or for each, and by default `cluster.extinction`. `seed`
    draws the errors, and `errors=False` leaves them out of the values.

    A star joins the brightest of its seven nearest neighbours on the sky that lie within
    `resolution`. A source has its stars' summed flux, and their mean place and motion by flux.
    """
    if survey is not None and str(survey).lower() != "gaia":
        raise InputError(f'survey is {survey!r}, but the only one is "gaia"')
    light = checked_luminosity(stars, luminosity)
    if magnitude_limit is None:
        magnitude_limit = np.inf if survey is None else _gaia.FAINT_LIMIT
    limit = in_unit("magnitude_limit", magnitude_limit, "mag")
    if survey is not None:
        if solar_magnitude is not None:
            raise InputError("solar_magnitude has no effect with a survey, which has its own bands")
        noise = _gaia.Noise(0 if seed is None else seed, is_added=errors is None or errors)
        return _gaia.catalogue(stars, light, distance, resolution, limit, extinction, noise)
    for name, value in {"extinction": extinction, "seed": seed, "errors": errors}.items():
        if value is not None:
            raise InputError(f'{name} has no effect without survey="gaia"')
    zero_point = SOLAR_BOLOMETRIC_MAGNITUDE if solar_magnitude is None else solar_magnitude
    sky = Sky(stars, light, distance, resolution)
    return sky.sources(in_unit("solar_magnitude", zero_point, "mag"), limit)[0]
