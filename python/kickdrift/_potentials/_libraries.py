"""Potentials of galpy, gala and Agama, and plain functions, in our frame and units."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._errors import InputError
from .._types import Floats

Function = Callable[[Floats], Floats]
"""Of positions with the shape (N, 3)."""


@dataclass(frozen=True)
class Scales:
    """A potential's own units, in pc and km/s if they are physical."""

    length: float = 1.0
    velocity: float = 1.0
    physical: bool = False


@dataclass(frozen=True)
class Source:
    """The potential is the sum of the `parts`, which may each have a symmetry of their own."""

    parts: list[Function]
    acceleration: Function
    physical: bool


def source_of(potential: Any, units: str | None, time: float) -> Source:
    first = potential[0] if isinstance(potential, list | tuple) and potential else potential
    packages = {kind.__module__.partition(".")[0] for kind in type(first).__mro__}
    adapters = {"galpy": from_galpy, "gala": from_gala, "agama": from_agama}
    adapter = next((adapters[name] for name in adapters if name in packages), from_function)
    parts, acceleration, own = adapter(potential, time)
    if units is not None and own is not None and own.physical and adapter is not from_galpy:
        raise InputError("the potential states its own units; leave units out")
    scales = own if units is None else scales_of(units)
    if scales is None:
        raise InputError(
            "the potential does not say its units; give those of its lengths and of the root of "
            'its values, as in units="kpc,km/s", or units="nbody"'
        )

    def scaled(function: Function, unit: float) -> Function:
        return lambda position: unit * function(position / scales.length)

    return Source(
        [scaled(part, scales.velocity**2) for part in parts],
        scaled(acceleration, scales.velocity**2 / scales.length),
        scales.physical,
    )


def scales_of(units: Any) -> Scales:
    from astropy.units import Unit

    if str(units).strip().lower() == "nbody":
        return Scales()
    try:
        length, velocity = (Unit(each.strip()) for each in str(units).split(","))
        scales = Scales(length.to("pc"), velocity.to("km/s"), physical=True)
    except (TypeError, ValueError) as error:
        raise InputError(
            f'units is {units!r}, but must be a length and a velocity, as "kpc,km/s", or "nbody"'
        ) from error
    if not (scales.length > 0 and scales.velocity > 0):
        raise InputError(f"units is {units!r}, but both must be positive")
    return scales


Adapted = tuple[list[Function], Function, Scales | None]


def from_galpy(potential: Any, time: float) -> Adapted:
    """galpy's frame is left-handed, with the Sun at +x. Ours is its mirror image in x."""
    galpy = importlib.import_module("galpy.potential")
    members = galpy.flatten([potential] if isinstance(potential, galpy.Force) else list(potential))
    members = [each for whole in members for each in members_of(whole)]
    for member in members:
        if not isinstance(member, galpy.Potential):
            raise InputError(f"{type(member).__name__} is not a potential in three dimensions")
    get_physical = importlib.import_module("galpy.util.conversion").get_physical
    units = get_physical(members[0])

    def function(member: Any, method: str) -> Function:
        def evaluate(position: Floats) -> Floats:
            x, y, z = position.T
            place = (np.hypot(x, y), z, np.arctan2(y, -x))
            if time == 0 and is_round_series(member):
                return series_in_c(member, method, *place[:2])

            def at(radius: Any, height: Any, phi: Any) -> Any:
                return getattr(member, method)(radius, height, phi=phi, t=time, use_physical=False)

            try:
                values = np.asarray(at(*(each.copy() for each in place)), float)
                if values.shape == x.shape:
                    return values
            except (TypeError, ValueError, IndexError):
                pass  # Many of galpy's potentials take one point at a time.
            return np.array([at(*point) for point in zip(*place, strict=True)], float).ravel()

        return evaluate

    def acceleration(position: Floats) -> Floats:
        outward, torque, upward = (
            sum(
                function(member, method)(position)
                for member in members
                if method != "phitorque" or member.isNonAxi
            )
            for method in ("Rforce", "phitorque", "zforce")
        )
        x, y, _ = position.T
        radius = np.hypot(x, y)
        around = torque / radius
        return np.column_stack(
            [(outward * x + around * y) / radius, (outward * y - around * x) / radius, upward]
        )

    parts = [function(member, "__call__") for member in members]
    return parts, acceleration, Scales(1000 * units["ro"], units["vo"], physical=True)


def is_round_series(member: Any) -> bool:
    """In Python, one of galpy's SCF expansions takes milliseconds for each point."""
    galpy = importlib.import_module("galpy.potential")
    has_c = importlib.import_module("galpy.potential.interpRZPotential").ext_loaded
    is_series = type(member) in (galpy.SCFPotential, galpy.DiskSCFPotential)
    return bool(is_series and has_c and member.hasC and not member.isNonAxi)


def series_in_c(member: Any, method: str, radius: Floats, height: Floats) -> Floats:
    module = importlib.import_module("galpy.potential.interpRZPotential")
    if method == "__call__":
        return np.asarray(module.eval_potential_c(member, radius, height)[0])
    return np.asarray(module.eval_force_c(member, radius, height, zforce=method == "zforce")[0])


def members_of(potential: Any) -> list[Any]:
    return list(potential) if hasattr(potential, "__len__") else [potential]


def from_gala(potential: Any, time: float) -> Adapted:
    if not hasattr(potential, "energy") or getattr(potential, "ndim", 0) != 3:
        raise InputError(f"{type(potential).__name__} is not a potential in three dimensions")
    scales = Scales()
    if "Dimensionless" not in type(potential.units).__name__:
        length, duration = potential.units["length"], potential.units["time"]
        scales = Scales(length.to("pc"), (length / duration).to("km/s"), physical=True)
    return (
        [lambda position: potential.energy(position.T, t=time).value],
        lambda position: potential.acceleration(position.T, t=time).value.T,
        scales,
    )


def from_agama(potential: Any, time: float) -> Adapted:
    if not hasattr(potential, "force"):
        raise InputError(f"{type(potential).__name__} is not an agama.Potential")
    units = importlib.import_module("agama").getUnits()
    scales = None
    if units:  # In kpc and km/s, unless they are quantities.
        length, velocity = (
            units[name].to_value(unit) if hasattr(units[name], "unit") else units[name]
            for name, unit in (("length", "kpc"), ("velocity", "km/s"))
        )
        scales = Scales(1000 * length, velocity, physical=True)
    return (
        [lambda position: np.asarray(potential.potential(position, t=time))],
        lambda position: np.asarray(potential.force(position, t=time)),
        scales,
    )


def from_function(potential: Any, time: float) -> Adapted:
    if not callable(potential):
        raise InputError(
            f"potential is a {type(potential).__name__}, but must be one of galpy, gala or Agama, "
            "or a function of positions"
        )
    if time != 0:
        raise InputError("time is for a library's potential; a function takes only positions")

    def values(position: Floats) -> Floats:
        found = potential(position.copy())
        if hasattr(found, "unit"):
            raise InputError("the function must return bare numbers, in the units that you give")
        if np.shape(found) != position.shape[:1]:
            raise InputError(
                f"the function gives the shape {np.shape(found)} for positions of the shape "
                f"{position.shape}, but must give one potential for each row"
            )
        return np.asarray(found, float)

    def acceleration(position: Floats) -> Floats:
        step = 1e-4 * np.linalg.norm(position, axis=1, keepdims=True)

        def fall(shift: Floats) -> Floats:
            return values(position - shift) - values(position + shift)

        falls = [8 * fall(step * axis) - fall(2 * step * axis) for axis in np.eye(3)]
        pull: Floats = np.column_stack(falls) / (12 * step)
        return pull

    return [values], acceleration, None
