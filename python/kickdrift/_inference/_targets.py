"""What a fit aims at, and where a member has ended."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._errors import InputError
from .._snapshot import Snapshot
from .._survey import Survey
from .._types import Floats

Targets = dict[str, tuple[float, float]]

# Where a catalogue states no error.
USUAL_ERROR = 0.1
ON_THE_SKY = ("projected_radius", "half_light_radius")
FEWEST_MEMBERS = 16
UNITS = ("Msun", "pc", "km/s", "Myr", "")


def number_of(name: str, value: Any) -> float:
    """In the units of the diagnostics."""
    from astropy import units as u

    try:
        quantity = u.Quantity(value)
        unit = next(unit for unit in UNITS if quantity.unit.is_equivalent(unit))
        if np.isfinite(number := float(quantity.to_value(unit))):
            return number
    except (StopIteration, TypeError, ValueError):
        pass
    raise InputError(f"the target of {name} has {value!r}, but needs a number, as in 275 +- 30")


def value_and_error(name: str, given: Any) -> tuple[float, float]:
    """From a value, a pair, or text such as "275 +- 30" or "4.1 +- 0.4 pc"."""
    parts = list(given) if isinstance(given, tuple | list) else [given]
    if isinstance(given, str):
        parts = re.split(r"\+/?-|\N{PLUS-MINUS SIGN}", given)
        unit = re.search(r"[A-Za-z][A-Za-z/]+\s*$", given)
        if unit:
            parts = [
                part if re.search(r"[A-Za-z]\s*$", part) else f"{part} {unit[0]}" for part in parts
            ]
    numbers = [number_of(name, part) for part in parts]
    if len(numbers) not in (1, 2) or min(numbers[1:], default=0) < 0:
        raise InputError(f"the target of {name} is {given!r}, but must be a value and its error")
    return numbers[0], sum(numbers[1:])


def chosen_targets(facts: Mapping[str, Any], given: Mapping[str, Any]) -> Targets:
    """Those of `cluster.like`, with the user's in their place. None drops one."""
    targets = {
        name: (facts[name], facts.get(f"{name}_error") or USUAL_ERROR * facts[name])
        for name in ("bound_mass", "bound_half_mass_radius", *ON_THE_SKY)
        if facts.get(name)
    }
    for name, value in given.items():
        if value is None or (isinstance(value, str) and value.strip() == "default"):
            targets.pop(name, None)
        else:
            targets[name] = value_and_error(name, value)
    if not targets:
        raise InputError("a fit needs cluster.like, or a target such as bound_mass=275+-30")
    return targets


def radius_on_the_sky(stars: Snapshot, name: str) -> float:
    """That holds half of the shining members, or of their light. Without a Sun, along z."""
    assert stars.bound is not None
    members = stars[stars.bound]
    light = members.mass if members.luminosity is None else members.luminosity
    weight = light if name == "half_light_radius" else light > 0
    sight = np.array([0, 0, 1]) if stars.sun is None else stars.origin + stars.centre - stars.sun
    radius = np.linalg.norm(np.cross(members.position - stars.centre, sight), axis=1)
    order = np.argsort(radius)
    middle = np.searchsorted(np.cumsum(weight[order]), weight.sum() / 2)
    return float(radius[order[middle]] / np.linalg.norm(sight))


def endings_of(runs: Survey, names: list[str]) -> Floats:
    """A row for each member. It is NaN if no cluster is left, or if the run has failed."""
    endings = np.full((len(runs), len(names)), np.nan)
    for member in np.flatnonzero(runs.status == "finished"):
        run = runs[int(member)]
        row = {name: column[-1] for name, column in run.diagnostics.items()}
        if row["bound_count"] >= FEWEST_MEMBERS:
            endings[member] = [
                row[name] if name in row else radius_on_the_sky(run[-1], name) for name in names
            ]
    return endings
