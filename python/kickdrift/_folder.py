"""A run's folder: its snapshots, read on demand, its diagnostics and its events."""

from __future__ import annotations

import bisect
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from . import _events, _history, _notebook, _read
from ._errors import InputError
from ._given import in_unit
from ._snapshot import Snapshot
from ._toml import stored_number
from ._types import Floats, PathLike
from ._units import Units

SNAPSHOT_NAME = re.compile(r"snapshot_[0-9]+\.hdf5")
DIAGNOSTICS_NAME = "diagnostics.csv"
EVENTS_NAME = "events.csv"
DISSOLVED_FRACTION = 0.05


@dataclass(frozen=True, eq=False)
class Track:
    """One star, with a row for each snapshot. It is NaN in those that the star is not in."""

    time: Floats
    position: Floats
    velocity: Floats


def whole_lines(path: Path) -> list[str]:
    """What follows the last newline is a row that is still being written."""
    return path.read_text(encoding="utf-8").split("\n")[:-1]


class Run(Sequence[Snapshot]):
    """A run's snapshots in order. Each is read when it is asked for, and none is kept.

    While the run is going the sequence grows with it. A slice is fixed when it is taken.
    """

    def __init__(self, path: Path, names: list[str] | None = None) -> None:
        self.path = path
        self._live = names is None
        self._names = names or []

    def _listed(self) -> list[str]:
        if self._live:
            names = filter(SNAPSHOT_NAME.fullmatch, os.listdir(self.path))
            self._names = sorted(names, key=lambda name: (len(name), name))
        return self._names

    def _time_of(self, name: str) -> float:
        with _read.opened(self.path / name) as file:
            return _read.time_of(file)

    def _description(self) -> tuple[Units, str]:
        """The units, and the latest scenario."""
        if not (names := self._listed()):
            raise InputError(f"{self.path} has no snapshot yet")
        with _read.opened(self.path / names[-1]) as file:
            return _read.units_of(file), _read.text(file["Run/Scenario"][0])

    def __len__(self) -> int:
        return len(self._listed())

    @overload
    def __getitem__(self, index: int) -> Snapshot: ...
    @overload
    def __getitem__(self, index: slice) -> Run: ...
    def __getitem__(self, index: int | slice) -> Snapshot | Run:
        if isinstance(index, slice):
            return Run(self.path, self._listed()[index])
        # Listing the folder for every index would make a loop over them quadratic.
        names = self._names if 0 <= index < len(self._names) else self._listed()
        if not -len(names) <= index < len(names):
            raise IndexError(f"there is no snapshot {index}: {self.path} has {len(names)}")
        return _read.load(self.path / names[index])

    def __iter__(self) -> Iterator[Snapshot]:
        return (_read.load(self.path / name) for name in self._listed())

    def __repr__(self) -> str:
        return f"<Run {str(self.path)!r}: {len(self)} snapshots>"

    def _repr_html_(self) -> str:
        return _notebook.of_run(self)

    @property
    def times(self) -> Floats:
        """The snapshots' times, which are read from their headers alone."""
        return np.array([self._time_of(name) for name in self._listed()])

    def at(self, time: float | str) -> Snapshot:
        """The snapshot nearest to `time`, which must lie within the run."""
        return self._nearest(in_unit("time", time, self._description()[0].time))

    def _nearest(self, time: float) -> Snapshot:
        names = self._listed()
        first, last = self._time_of(names[0]), self._time_of(names[-1])
        slack = 1e-6 * max(abs(first), abs(last))  # Allows for a time that was typed from a repr.
        if not min(first, last) - slack <= time <= max(first, last) + slack:
            raise InputError(f"time {time:g} is outside the snapshots, from {first:g} to {last:g}")
        sign = -1 if last < first else 1
        after = bisect.bisect_left(names, sign * time, key=lambda name: sign * self._time_of(name))
        around = names[max(after - 1, 0) : after + 1]
        return _read.load(self.path / min(around, key=lambda name: abs(self._time_of(name) - time)))

    @property
    def diagnostics(self) -> dict[str, Floats]:
        """The columns of diagnostics.csv by name, as the file stands now."""
        path = self.path / DIAGNOSTICS_NAME
        try:
            lines = whole_lines(path)
            names = lines[0].split(",") if lines else []
            if len(lines) < 2:
                return {name: np.empty(0) for name in names}
            columns = np.loadtxt(lines[1:], delimiter=",", ndmin=2, unpack=True)
            return dict(zip(names, columns, strict=True))
        except ValueError as error:
            raise InputError(f"{path} is damaged: {error}") from error

    @property
    def events(self) -> dict[str, NDArray[Any]]:
        """The columns of events.csv by name, as the file stands now.

        A number that does not apply to an event is NaN, and an ID that does not is masked.
        """
        path = self.path / EVENTS_NAME
        try:
            # Runs of release 0.1.0 have no log.
            return _events.columns(whole_lines(path) if path.exists() else [])
        except (ValueError, OverflowError) as error:
            raise InputError(f"{path} is damaged: {error}") from error

    def history(self, star_id: int) -> dict[str, NDArray[Any]]:
        """One star's events in the order of time, with those of the stars that merge into it.

        If it is swallowed itself, its product's follow. `star_id` is whose life each row tells, and
        `partner_id` the other star of it.
        """
        rows = _history.of_star(self.events, star_id)
        if len(rows["id"]) == 0 and not (len(self) and star_id in self[0].ids):
            raise InputError(f"no star of {self.path} has the ID {star_id}")
        return rows

    @property
    def mergers(self) -> dict[str, NDArray[Any]]:
        """The events in which two stars have merged, and the removed binaries that will.

        They are in the order of `time_myr`, which is that of the merger. `ejected` says whether it
        is outside the cluster.
        """
        if "mass_after" not in (log := self.events):
            raise InputError(f"the stars of {self.path} are points that cannot merge")
        return _history.mergers(log)

    def dissolution_time(self, fraction: float | None = None) -> float:
        """When the bound mass last fell under `fraction` of the mass at the start, or else NaN.

        It is interpolated between two rows of the diagnostics. The default is the run's
        `stop_at_bound_fraction`, or without one 0.05.
        """
        units, scenario = self._description()
        if fraction is None:
            fraction = stored_number(scenario, "run", "stop_at_bound_fraction", DISSOLVED_FRACTION)
        if not 0 < fraction < 1:
            raise InputError(f"fraction is {fraction}, but must be above 0 and below 1")
        columns = self.diagnostics
        time, mass = columns["time_myr" if units.physical else "time_nbody"], columns["bound_mass"]
        limit = fraction * units.henon_mass
        under = 1 + np.flatnonzero(mass >= limit).max(initial=-1)
        if under == len(mass):
            return np.nan
        rows = [under, max(under - 1, 0)]
        return float(np.interp(limit, mass[rows], time[rows]))

    def track(self, star_id: int, *, galactocentric: bool = False) -> Track:
        """One star in every snapshot, relative to the origin or in the galaxy's frame."""
        rows = []
        for stars in self:
            star = stars[stars.ids == star_id]
            if galactocentric:
                star = star.galactocentric()
            point = [*star.position[0], *star.velocity[0]] if len(star) else [np.nan] * 6
            rows.append([star.time, *point])
        if rows and np.isnan(rows)[:, 1].all() and star_id not in self.events["id"]:
            raise InputError(f"no star of {self.path} has the ID {star_id}")
        table = np.reshape(rows, (-1, 7))
        return Track(table[:, 0], table[:, 1:4], table[:, 4:])


def open_run(path: PathLike) -> Run:
    """Open the folder that `kickdrift run` wrote or is writing, without reading any snapshot."""
    folder = Path(os.path.expanduser(path)).absolute()
    if folder.is_file():
        raise InputError(f"{path} is a file, not a run's folder; kickdrift.load reads a snapshot")
    run = Run(folder)
    if len(run) == 0 and not (folder / DIAGNOSTICS_NAME).exists():
        raise InputError(f"{path} is not a run's folder: it has no snapshots or {DIAGNOSTICS_NAME}")
    return run
