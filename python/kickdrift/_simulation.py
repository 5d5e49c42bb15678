"""A run in this process, which can be paused, looked at and changed."""

import copy
import os
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _compiled, _events, _notebook
from ._elements import relative_orbit
from ._errors import InputError
from ._given import finite_array, path_of, refuse_masked
from ._lives import lives_of
from ._snapshot import Snapshot, cluster_numbers, two_sum
from ._types import Floats, Ids, PathLike
from ._units import Units
from ._write import checked_ids, checked_stars, is_physical

OPTIONAL_ARRAYS = ("ids", "component", "position_low", "stellar_type", "spin")
Force = Callable[[float, Floats, Floats], ArrayLike]


class CheckedForce:
    """A user's force, as the compiled module calls it."""

    def __init__(self, function: Force) -> None:
        self.function = function
        self.unit = ""

    def __call__(self, time: float, position: Floats, velocity: Floats) -> Floats:
        shape = position.shape
        given = self.function(time, position, velocity)
        if given is None:
            raise InputError("force returned None, but must return the accelerations")
        found = finite_array("force", given, self.unit, None)
        if found.shape not in ((3,), shape):
            raise InputError(f"force returned the shape {found.shape}, not (3,) or {shape}")
        return np.array(np.broadcast_to(found, shape), order="C")


class Simulation:
    """A run in memory. It writes no file until it is saved.

    `scenario` is a TOML file, the name of a built-in one or a dict, as in `kickdrift.run`, and so
    are `settings`, `backend`, `device` and `threads`. It needs no `run.end`. In place of a
    cluster's model it takes a Snapshot as `scenario`, or `mass`, `position`, `velocity` and `units`
    with the other arrays of `write_snapshot`.

    `force(time, position, velocity)` returns each star's acceleration, in km/s per Myr if the
    units are physical. Its arrays are in the galaxy's frame. It is called again when a step is
    repeated, and a little ahead of `time`, so it must depend on its arguments alone.

    Values are in the units of `stars`, and astropy quantities or text such as "2 Myr" are
    converted. A call that raises
    one of the package's errors, or any from `force`, leaves the simulation as it was.
    """

    def __init__(
        self,
        scenario: PathLike | Mapping[str, Any] | Snapshot | None = None,
        settings: Mapping[str, Any] | None = None,
        *,
        mass: ArrayLike | None = None,
        position: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        units: Literal["Msun,pc,km/s", "nbody"] | None = None,
        ids: ArrayLike | None = None,
        component: ArrayLike | None = None,
        position_low: ArrayLike | None = None,
        stellar_type: ArrayLike | None = None,
        spin: ArrayLike | None = None,
        force: Force | None = None,
        backend: Literal["auto", "cuda", "cpu"] = "auto",
        device: int | None = None,
        threads: int | None = None,
    ) -> None:
        extras = dict(
            zip(OPTIONAL_ARRAYS, (ids, component, position_low, stellar_type, spin), strict=True)
        )
        needed = (mass, position, velocity, units)
        stars = None
        if any(each is not None for each in (*needed, *extras.values())):
            if isinstance(scenario, Snapshot):
                raise InputError("give the stars as a Snapshot or as arrays, but not as both")
            if any(each is None for each in needed):
                raise InputError("stars that are arrays need mass, position, velocity and units")
            stars = arrays_for_module(mass, position, velocity, is_physical(units), extras)
        elif isinstance(scenario, Snapshot):
            stars, scenario = snapshot_for_module(scenario), None
        elif scenario is None:
            raise InputError("a simulation needs a scenario, a Snapshot, or arrays")
        if force is not None and not callable(force):
            raise InputError("force must be a function of time, position and velocity")

        self._force = None if force is None else CheckedForce(force)
        self._placement = (
            str(backend).lower(),
            None if device is None else _compiled.whole_number("device", device, 0, 1023),
            None if threads is None else _compiled.whole_number("threads", threads, 1, 1024),
        )
        self._start(
            *_compiled.scenario_arguments({} if scenario is None else scenario, settings), stars
        )

    def _start(self, *source: Any) -> None:
        self._run = _compiled.module().LiveRun(*source, *self._placement, self._force)
        self._lock = threading.RLock()
        self._is_busy = False
        self._is_stale = True
        self._log = _events.GrowingLog()
        with self._changing():
            pass  # For the warnings about the scenario.
        if self._force is not None:
            self._force.unit = self._unit("km/(s Myr)")

    def _look(self) -> None:
        """Reads the stars again if need be. During an advance they stay those of the last pause."""
        if self._is_stale and not self._is_busy:
            with self._lock:
                self._stars = snapshot_from_module(self._run.fields())
                self._diagnostics: dict[str, float] = self._run.diagnostics()
                self._is_stale = False

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """One call at a time."""
        with self._lock:
            if self._is_busy:
                raise InputError(
                    "a force or a signal's handler cannot change a simulation that is advancing"
                )
            self._look()
            try:
                self._is_busy = self._is_stale = True
                yield
            finally:
                self._is_busy = False
                for warning in self._run.take_warnings():
                    warnings.warn(warning, RuntimeWarning, stacklevel=4)

    def __repr__(self) -> str:
        return repr(self.stars).replace("Snapshot", "Simulation", 1)

    def _repr_html_(self) -> str:
        error = {"Energy error": f"{self.energy_error:.1e}"}
        return _notebook.of_stars(self.stars, "Simulation", error)

    def __getstate__(self) -> dict[str, Any]:
        """The run's whole state, as files."""
        with self._changing(), tempfile.TemporaryDirectory(prefix="kickdrift-") as scratch:
            self._run.freeze(os.fsencode(scratch))
            files = {path.name: path.read_bytes() for path in Path(scratch).iterdir()}
        return {"files": files, "_placement": self._placement, "_force": self._force}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._placement, self._force = state["_placement"], state["_force"]
        with tempfile.TemporaryDirectory(prefix="kickdrift-") as scratch:
            for name, contents in state["files"].items():
                Path(scratch, name).write_bytes(contents)
            self._start(os.fsencode(scratch))

    def copy(self) -> "Simulation":
        """An independent simulation, which goes on with the same bits and has the same events.

        `copy.deepcopy` and `pickle` work too, so a simulation can be sent to another process if its
        `force` can. A pickle is for the same release; `save` keeps a simulation for later ones.
        """
        return copy.copy(self)

    @property
    def time(self) -> float:
        return self.stars.time

    @property
    def stars(self) -> Snapshot:
        """A snapshot of the stars now. Its arrays are read-only, and keep their values."""
        self._look()
        return self._stars

    @property
    def diagnostics(self) -> dict[str, float]:
        """The row that diagnostics.csv would have now."""
        self._look()
        return dict(self._diagnostics)

    @property
    def events(self) -> dict[str, NDArray[Any]]:
        """All that have been logged so far, as in `Run.events`. The arrays are read-only.

        An encounter is logged at the next energy check.
        """
        with self._lock:
            self._log.extend(self._run.event_lines(self._log.count))
            return self._log.columns(self._run.open_event_lines())

    @property
    def energy_error(self) -> float:
        """As in the diagnostics."""
        return self.diagnostics["energy_error"]

    def advance(self) -> bool:
        """Go on to the scenario's next snapshot, as in `while simulation.advance():`.

        It returns False once at `run.end`, and if the cluster dissolves on the way.
        """
        with self._changing():
            return bool(self._run.advance())

    def advance_to(self, time: float | str) -> None:
        """Go on to any later time, even past `run.end`. Pauses do not change the stars' paths.

        After KeyboardInterrupt the simulation is at an earlier time, from which it can go on.
        """
        with self._changing():
            self._run.advance_to(float(finite_array("time", time, self._unit("Myr"), ())))

    def add(
        self,
        mass: ArrayLike | None = None,
        position: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        *,
        ids: ArrayLike | None = None,
        component: ArrayLike | None = None,
        position_low: ArrayLike | None = None,
        stellar_type: ArrayLike | None = None,
        spin: ArrayLike | None = None,
        m: ArrayLike | None = None,
        primary: ArrayLike | None = None,
        **elements: ArrayLike,
    ) -> Ids:
        """Add one star or many, relative to the frame's origin, and return their IDs.

        New IDs are above all earlier ones, and stars that evolve are born now. The optional arrays
        are those of `write_snapshot`.

        In place of `position` and `velocity` it takes REBOUND's orbital elements, with REBOUND's
        conventions. Each may be an array or a quantity. Bare numbers are in the units of `stars`,
        and angles are in radians.

        - `m` is another name for `mass`, and is 0 by default.
        - `a` or `P` gives the size. A hyperbola has a < 0 and e > 1.
        - `e`, `inc`, `Omega`, and `omega` or `pomega` are 0 by default.
        - One of `f`, `M`, `E`, `l`, `theta` and `T` gives the phase, by default the pericentre.
        - `primary` has the IDs of the stars whose centre of mass is orbited. The default is all
          stars, so name one in a cluster.
        """
        if mass is not None and m is not None:
            raise InputError("m is another name for mass; give only one")
        mass = m if mass is None else mass
        is_orbit = bool(elements) or primary is not None
        if is_orbit and any(each is not None for each in (position, velocity, position_low)):
            name = next(iter(elements), "primary")
            raise InputError(f"{name} is for an orbit, but there is a position or a velocity too")
        if not is_orbit and any(each is None for each in (mass, position, velocity)):
            raise InputError("a star needs a mass, and a position and a velocity or an orbit")
        extras: dict[str, Any] = dict(
            zip(OPTIONAL_ARRAYS, (ids, component, position_low, stellar_type, spin), strict=True)
        )
        with self._changing():
            if is_orbit:
                mass = finite_array("mass", 0 if mass is None else mass, self._unit("Msun"), None)
                position, extras["position_low"], velocity = self._on_orbit(mass, primary, elements)
            position = finite_array("position", position, self._unit("pc"), None)
            velocity = finite_array("velocity", velocity, self._unit("km/s"), None)
            if position.shape == (0, 3):
                return np.empty(0, np.int64)
            position, velocity = np.atleast_2d(position, velocity)
            count = len(position)
            for name, value in extras.items():
                dimensions_of_one = 1 if name in ("position_low", "spin") else 0
                if value is not None and dimensions(name, value) == dimensions_of_one:
                    extras[name] = [value] * count
            if ids is None:
                extras["ids"] = self._run.new_ids(count)
            physical = self._stars.units.physical
            self._run.add(arrays_for_module(mass, position, velocity, physical, extras))
        return self.stars.ids[-count:].copy()

    def remove(self, ids: ArrayLike) -> None:
        """Remove stars, but never the last. `ids` is one ID, several, or a mask over `stars`."""
        with self._changing():
            self._run.remove(self._named(ids))

    def kick(self, velocity: ArrayLike, ids: ArrayLike | None = None) -> None:
        """Add to the velocities of some stars, or of all: one vector, or one for each."""
        with self._changing():
            self._run.kick(*self._values("velocity", velocity, "km/s", (3,), ids))

    def move(self, displacement: ArrayLike, ids: ArrayLike | None = None) -> None:
        """Add to the positions of some stars, or of all: one vector, or one for each."""
        with self._changing():
            self._run.move(*self._values("displacement", displacement, "pc", (3,), ids))

    def set_mass(self, mass: ArrayLike, ids: ArrayLike | None = None) -> None:
        """Replace the masses of some stars, or of all: one number, or one for each.

        With stellar evolution, only the masses of remnants can be replaced.
        """
        with self._changing():
            self._run.set_mass(*self._values("mass", mass, "Msun", (), ids))

    def save(self, path: PathLike, *, overwrite: bool = False) -> Path:
        """Write a run's folder, or one snapshot if `path` ends in .hdf5 or .h5, and return it.

        `kickdrift resume` goes on from either, bit for bit.

        The folder has one snapshot, one row of diagnostics and all the events. Copies of the
        fields' files go beside the snapshot. With `overwrite`, the earlier save stays until the new
        one is whole.
        """
        with self._lock:
            self._run.save(os.fsencode(path_of(path)), bool(overwrite))
        if self._force is not None:
            message = "a file cannot hold force, so a run that is resumed from it goes on without"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return path_of(path)

    def _on_orbit(
        self, mass: Floats, primary: Any, elements: Mapping[str, Any]
    ) -> tuple[Floats, Floats, Floats]:
        """Positions, what rounding takes from them, and velocities."""
        stars = self._stars
        if primary is not None:
            named = self._named(primary)
            stars = stars[np.isin(stars.ids.astype(np.uint64), named)]
            if len(stars) < len(named):
                raise InputError(f"primary is {primary}, but there is no star with such an ID")
        if not (total := stars.mass.sum()) > 0:
            raise InputError("the primary has no mass")
        units = stars.units
        gm = units.gravitational_constant * (total + mass)
        offset, motion = relative_orbit(elements, gm, stars.time, units.physical)
        anchor = stars.position[0]
        offset += stars.mass @ (stars.position - anchor + stars.position_low) / total
        return *two_sum(anchor, offset), motion + stars.mass @ stars.velocity / total

    def _unit(self, physical_unit: str) -> str:
        return physical_unit if self._stars.units.physical else ""

    def _named(self, ids: Any) -> NDArray[np.uint64]:
        refuse_masked("ids", ids)
        if dimensions("ids", ids) == 0:
            ids = [ids.item() if isinstance(ids, np.ndarray) else ids]
        if np.asarray(ids).dtype == bool:
            if np.shape(ids) != self._stars.ids.shape:
                raise InputError(
                    f"a mask has the shape {np.shape(ids)}, but there are {len(self._stars)} stars"
                )
            ids = self._stars.ids[np.asarray(ids)]
        return checked_ids(ids, len(ids)) if len(ids) > 0 else np.empty(0, np.uint64)

    def _values(
        self, name: str, value: Any, unit: str, row: tuple[int, ...], ids: Any
    ) -> tuple[Floats, NDArray[np.uint64] | None]:
        named = None if ids is None else self._named(ids)
        shape = (len(self._stars if named is None else named), *row)
        array = finite_array(name, value, self._unit(unit), None)
        if array.shape not in (row, shape):
            raise InputError(f"{name} has the shape {array.shape}, not {row} or {shape}")
        return np.array(np.broadcast_to(array, shape), order="C"), named


def dimensions(name: str, value: Any) -> int:
    try:
        return np.ndim(value)
    except ValueError as error:
        raise InputError(f"{name} has rows of different lengths") from error


def arrays_for_module(
    mass: Any, position: Any, velocity: Any, physical: bool, extras: Mapping[str, Any]
) -> dict[str, Any]:
    stars, names = checked_stars(mass, position, velocity, physical, **extras)
    arrays = {name: np.array(array, order="C") for name, array in stars.items()}
    return {**arrays, "ComponentNames": names, "PhysicalUnits": physical}


def snapshot_for_module(stars: Snapshot) -> dict[str, Any]:
    extras = {name: getattr(stars, name) for name in OPTIONAL_ARRAYS}
    if np.all(stars.component == "stars"):
        del extras["component"]
    physical = stars.units.physical
    arrays = arrays_for_module(stars.mass, stars.position, stars.velocity, physical, extras)
    if stars.lives is not None and stars.initial_mass is not None:
        arrays["Lives"] = stars.lives.for_module(stars.initial_mass)
    return arrays | {
        "Time": float(stars.time),
        "OriginPosition": np.array(stars.origin),
        "OriginVelocity": np.array(stars.origin_velocity),
    }


def snapshot_from_module(fields: dict[str, Any]) -> Snapshot:
    """With the types that `load` gives."""
    ids, names = fields["ids"], np.array(fields.pop("component_names") or ["stars"])
    fields = {"position_low": np.zeros((len(ids), 3)), "sun": None, "sun_velocity": None} | fields
    fields |= {
        "ids": ids.astype(np.int64 if int(ids.max()) < 2**63 else np.uint64),
        "bound": fields["bound"].astype(bool) if "bound" in fields else None,
        "cluster": cluster_numbers(fields.get("cluster"), fields.get("bound")),
        "component": names[fields.get("component", np.zeros(len(ids), int))],
        "units": Units(*fields["units"]),
    }
    if "stellar_type" in fields:
        fields["stellar_type"] = fields["stellar_type"].astype(np.int64)
    if "lives" in fields:
        fields["lives"] = lives_of(fields["lives"])
    for value in fields.values():
        if isinstance(value, np.ndarray):
            value.flags.writeable = False  # Or an assignment would seem to change the simulation.
    return Snapshot(**fields)
