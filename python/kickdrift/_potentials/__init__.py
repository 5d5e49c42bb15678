"""Tables of any potential, for a `[[field]]` of the kind "table"."""

import math
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _compiled
from .._errors import InputError
from .._given import finite_array, path_of
from .._types import Floats, PathLike
from .._write import publish
from ._grid import Axis, Part, orders_of, table_file, values_at
from ._libraries import source_of

FIRST_STEP = 0.08
REFINEMENT = 1.5
MOST_VALUES = 2**22
"""No refinement goes beyond so many, which is a quarter of what a run reads."""
MEDIAN_SHARE = 0.01
"""Of the tolerance, that the median error is held to."""
TORQUE_SHARE = 0.1
"""Of the tolerance. A harmonic that is weaker everywhere is left out, as each costs a run time."""


@dataclass(frozen=True)
class PotentialTable:
    """What `tabulate_potential` wrote. An error is |a - a_true| / |a_true|, within `radii`."""

    path: Path
    largest_error: float
    median_error: float
    worst_position: tuple[float, ...]
    """In the units of a run: pc, if they are physical."""
    shape: tuple[int, int, int]
    """The harmonics, and the nodes in R and in z."""


def tabulate_potential(
    potential: Any,
    path: PathLike,
    *,
    units: str | None = None,
    radii: ArrayLike | None = None,
    outer_radius: Any = None,
    tolerance: float = 1e-4,
    time: float = 0,
    overwrite: bool = False,
) -> PotentialTable:
    """Write a table of a galpy, gala or Agama potential, or of a function, and report its errors.

    A function takes positions of the shape (N, 3) and returns N potentials, in `units` such as
    "kpc,km/s", or "nbody". A library's potential knows its own, and is taken at its own `time`.

    The grid is refined until the forces between the two `radii` are within `tolerance`. Those are
    0.5 and 100 kpc by default, or 0.05 and 10 without physical units; with them, give quantities.
    Beyond `outer_radius`, ten times the second by default, the table blends into a point mass.

    The tolerance is that of the largest error, and the median is held to a hundredth of it. An
    error over ten times the tolerance gives a warning, and a potential that repels everywhere is
    refused.
    """
    target = path_of(path)
    if target.exists() and not overwrite:
        raise InputError(f"{target} exists; pass overwrite=True to replace it")
    source = source_of(potential, units, float(finite_array("time", time, "", ())))
    length = "pc" if source.physical else ""
    usual = (500, 1e5) if source.physical else (0.05, 10)
    inner, outer = usual if radii is None else lengths_of("radii", radii, length, (2,))
    if not 0 < inner < outer < 1e8 * inner:
        raise InputError("radii must be two positive ones that rise, by less than a factor of 1e8")
    end = 10.0 * outer
    if outer_radius is not None:
        end = float(lengths_of("outer_radius", outer_radius, length, ()))
    if not outer <= end < 1e6 * outer:
        raise InputError(f"outer_radius must be from {outer:g} to a million times that")
    if not 1e-10 <= float(finite_array("tolerance", tolerance, "", ())) <= 0.1:
        raise InputError(f"tolerance is {tolerance}, but must be from 1e-10 to 0.1")

    probes = probes_between(inner, outer)
    true = values_at(source.acceleration, probes)
    size = np.linalg.norm(true, axis=1)
    if not size.max() > 0:
        raise InputError("the potential has no force between the radii; are its units right?")
    if np.all(np.sum(true * probes, axis=1) > 0):
        raise InputError("the potential repels everywhere; its sign must be that of -GM/r")
    size = np.maximum(size, 1e-3 * np.median(size))
    least_torque = (TORQUE_SHARE * tolerance * size * np.hypot(*probes.T[:2]))[::PROBE_STRIDE]
    parts = [Part.of(each, probes[::PROBE_STRIDE], least_torque) for each in source.parts]

    def attempt(axes: Sequence[Axis]) -> tuple[memoryview, Floats]:
        content = table_file(parts, axes[0], axes[1], source.physical)
        return content, (forces_of(content, probes, source.physical) - true) / size[:, None]

    def excess(errors: Floats) -> float:
        return float(max(np.max(errors), np.median(errors) / MEDIAN_SHARE) / tolerance)

    def shape_of(axes: Sequence[Axis]) -> tuple[int, int, int]:
        return len(orders_of(parts)), len(axes[0].nodes), len(axes[1].nodes)

    radial = Axis(inner / 25, FIRST_STEP, 2 * end, is_one_sided=True)
    axes = [radial, replace(radial, is_one_sided=all(part.is_mirrored for part in parts))]
    content, misses = attempt(axes)
    while (before := excess(np.linalg.norm(misses, axis=1))) > 1:
        shares = excess(np.hypot(*misses.T[:2])), excess(np.abs(misses[:, 2]))
        finer = [
            replace(axis, step=axis.step / REFINEMENT) if share > max(shares) / 3 else axis
            for axis, share in zip(axes, shares, strict=True)
        ]
        if math.prod(shape_of(finer)) > MOST_VALUES:
            break
        better = attempt(finer)
        if excess(np.linalg.norm(better[1], axis=1)) > before / 1.3:
            break  # What is left is the library's own error, or a place where it is not smooth.
        axes, (content, misses) = finer, better

    errors = np.linalg.norm(misses, axis=1)
    worst = tuple(probes[np.argmax(errors)].tolist())
    publish(target, content, overwrite)
    if errors.max() > 10 * tolerance:
        warnings.warn(
            f"the table's force is off by {errors.max():.1e} at ({worst[0]:.4g}, {worst[1]:.4g}, "
            f"{worst[2]:.4g}) {length}; the potential may be off centre, or not smooth there",
            RuntimeWarning,
            stacklevel=2,
        )
    return PotentialTable(
        target, float(errors.max()), float(np.median(errors)), worst, shape_of(axes)
    )


def lengths_of(name: str, value: Any, unit: str, shape: tuple[int, ...]) -> Floats:
    """With physical units, a bare number could be in the potential's or in the run's."""
    parts = value if isinstance(value, list | tuple) else [value]
    if unit and not all(hasattr(part, "unit") for part in parts):
        raise InputError(f"{name} needs a unit; multiply it by one such as astropy.units.kpc")
    return finite_array(name, value, unit, shape)


PROBES = 4000
PROBE_STRIDE = 25
"""One probe in so many looks for symmetries."""


def probes_between(inner: float, outer: float) -> Floats:
    """Evenly in log r. Half are in all directions, and half crowd toward the plane."""
    random = np.random.default_rng(1)
    sine = random.uniform(-1, 1, PROBES)
    sine[::2] = np.sign(sine[::2]) * 10 ** random.uniform(-3.5, -0.5, PROBES // 2)
    phi = random.uniform(0, 2 * np.pi, PROBES)
    cosine = np.sqrt(1 - sine**2)
    direction = np.column_stack([cosine * np.cos(phi), cosine * np.sin(phi), sine])
    probes: Floats = np.geomspace(inner, outer, PROBES)[:, None] * direction
    return probes


def forces_of(content: memoryview, position: Floats, physical: bool) -> Floats:
    """As a run will have them."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "table.hdf5"
        file.write_bytes(content)
        return field_at([{"kind": "table", "path": file}], position, physical=physical)[1]


def field_at(
    fields: Sequence[Mapping[str, Any]], position: ArrayLike, time: float = 0, physical: bool = True
) -> tuple[Floats, Floats]:
    """The potential and the acceleration of some `[[field]]` tables, in the units of a run."""
    scenario = _compiled.scenario_arguments({"field": fields}, None)
    places = np.array(position, float, order="C")
    potential, acceleration = _compiled.module().field_at(*scenario, physical, time, places)
    return potential, acceleration
