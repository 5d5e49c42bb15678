"""Orbital elements under REBOUND's names, as positions and velocities."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy

from ._errors import InputError
from ._given import finite_array
from ._types import Floats
from ._units import PC_PER_KM_S_IN_MYR

PHASES = ("f", "M", "E", "l", "theta", "T")
UNITS = {"a": "pc", "P": "Myr", "T": "Myr", "e": ""}
NAMES = ("a", "P", "e", "inc", "Omega", "omega", "pomega", *PHASES)


def checked_elements(given: Mapping[str, Any], physical: bool) -> dict[str, Floats]:
    if unknown := [name for name in given if name not in NAMES]:
        raise InputError(f"{unknown[0]} is no orbital element; they are {', '.join(NAMES)}")
    for rivals in (("a", "P"), ("omega", "pomega"), PHASES):
        if len(named := [name for name in rivals if name in given]) > 1:
            raise InputError(f"{named[0]} and {named[1]} say the same; give only one")
    if "a" not in given and "P" not in given:
        raise InputError("an orbit needs its semi-major axis a, or its period P")
    units = UNITS if physical else dict.fromkeys(UNITS, "")
    return {
        name: finite_array(name, value, units.get(name, "rad"), None)
        for name, value in given.items()
    }


def eccentric_anomaly(mean: Floats, e: Floats) -> Floats:
    """By bisection of Kepler's equation, or of its counterpart for a hyperbola."""
    reach = np.where(e < 1, np.abs(mean) + 1, np.arcsinh(np.abs(mean) / np.abs(e - 1)))
    low, high = -reach, reach
    for _ in range(100):
        x = (low + high) / 2
        is_early = np.where(e < 1, x - e * np.sin(x), e * np.sinh(np.where(e < 1, 0, x)) - x) < mean
        low, high = np.where(is_early, x, low), np.where(is_early, high, x)
    return np.asarray(x)


def true_anomaly(eccentric: Floats, e: Floats) -> Floats:
    half = np.where(e < 1, np.tan(eccentric / 2), np.tanh(eccentric / 2))
    anomaly: Floats = 2 * np.arctan(np.sqrt((1 + e) / np.abs(1 - e)) * half)
    return anomaly


def relative_orbit(
    given: Mapping[str, Any], gm: Floats, time: float, physical: bool
) -> tuple[Floats, Floats]:
    """Of shape (count, 3), from the primary. `gm` is G times the mass of both."""
    elements = checked_elements(given, physical)
    try:
        gm, *columns = np.broadcast_arrays(np.atleast_1d(gm), *elements.values())
    except ValueError as error:
        raise InputError("the masses and the elements have different lengths") from error
    if gm.ndim > 1 or not (gm > 0).all():
        raise InputError("each orbit needs one value of each element, and a primary with mass")
    elements = dict(zip(elements, columns, strict=True))
    e, inc, node = (elements.get(name, 0 * gm) for name in ("e", "inc", "Omega"))
    clock = PC_PER_KM_S_IN_MYR if physical else 1
    if "P" in elements and (elements["P"] <= 0).any():
        raise InputError("P must be positive")
    a = elements["a"] if "a" in given else np.cbrt(gm * (elements["P"] / clock / 2 / np.pi) ** 2)
    if ((e < 0) | (a * (1 - e) <= 0)).any():
        raise InputError("an ellipse has a > 0 and 0 <= e < 1, and a hyperbola a < 0 and e > 1")

    # On a retrograde orbit, longitudes fall as the body advances.
    sense = np.where(np.cos(inc) > 0, 1, -1)
    omega = (
        sense * (elements["pomega"] - node) if "pomega" in given else elements.get("omega", 0 * e)
    )
    if "theta" in given:
        elements["f"] = sense * (elements["theta"] - node) - omega
    if "l" in given:
        elements["M"] = sense * (elements["l"] - node) - omega
    if "T" in given:
        elements["M"] = np.sqrt(gm / np.abs(a) ** 3) * (time - elements["T"]) / clock
    if "M" in elements:
        elements["E"] = eccentric_anomaly(elements["M"], e)
    f = true_anomaly(elements["E"], e) if "E" in elements else elements.get("f", 0 * e)
    if (1 + e * np.cos(f) <= 0).any():
        raise InputError("the true anomaly is beyond the hyperbola's asymptote")

    semi_latus = a * (1 - e) * (1 + e)
    position = semi_latus / (1 + e * np.cos(f)) * np.array([np.cos(f), np.sin(f), 0 * f])
    velocity = np.sqrt(gm / semi_latus) * np.array([-np.sin(f), e + np.cos(f), 0 * f])
    turn = scipy.spatial.transform.Rotation.from_euler("ZXZ", np.column_stack([node, inc, omega]))
    return turn.apply(position.T), turn.apply(velocity.T)
