"""A survey's folder: its members, what they were, and their diagnostics side by side."""

from __future__ import annotations

import csv
from collections.abc import Iterator, Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from . import _events, _notebook
from ._errors import InputError
from ._folder import DIAGNOSTICS_NAME, Run
from ._given import path_of
from ._types import Floats, PathLike

TABLE_NAME = "survey.csv"
NEEDED_COLUMNS = ("member", "folder", "status", "time", "largest_energy_error", "message")
OWN_COLUMNS = (*NEEDED_COLUMNS, "dissolution_time")


class Survey(Sequence[Run]):
    """The runs of a survey, in the grid's order. A slice, a mask or rows give a smaller survey.

    Its table, diagnostics and events are read once; open it again to see a survey's progress.
    """

    def __init__(self, path: Path, table: dict[str, NDArray[Any]]) -> None:
        self.path = path
        self.table = table
        """The columns of survey.csv by name."""

    def __len__(self) -> int:
        return len(self.table["member"])

    @overload
    def __getitem__(self, index: int) -> Run: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> Survey: ...
    def __getitem__(self, index: int | slice | Sequence[int] | NDArray[Any]) -> Run | Survey:
        if not isinstance(index, int | Integral):
            rows = np.arange(len(self))[index]
            return Survey(self.path, {name: column[rows] for name, column in self.table.items()})
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no member {index}: the survey has {len(self)}")
        folder = self.path / f"member_{self.table['member'][index]:05}"
        return Run(folder) if folder.is_dir() else Run(folder, [])

    def __iter__(self) -> Iterator[Run]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        names, counts = np.unique(self.status, return_counts=True)
        tally = "".join(f", {count} {name}" for name, count in zip(names, counts, strict=True))
        return f"<Survey {str(self.path)!r}: {len(self)} members{tally}>"

    def _repr_html_(self) -> str:
        return _notebook.of_survey(self)

    @property
    def parameters(self) -> dict[str, NDArray[Any]]:
        """Each varied key's value in every member: numbers, or else text such as "1 pc"."""
        return {name: column for name, column in self.table.items() if name not in OWN_COLUMNS}

    @property
    def status(self) -> NDArray[np.str_]:
        """One of finished, dissolved, failed, unfinished and pending for each member."""
        return self.table["status"]

    def dissolution_time(self, fraction: float | None = None) -> Floats:
        """That of each member, as in `Run.dissolution_time`."""
        return np.array([run.dissolution_time(fraction) if len(run) else np.nan for run in self])

    @property
    def times(self) -> Floats:
        """The common grid of `diagnostics`, in Myr if the runs have physical units."""
        return self._stacked[0]

    @property
    def diagnostics(self) -> dict[str, Floats]:
        """Each column as (member, time). It is NaN outside the times that a member has reached.

        The grid is that of the member which went furthest. One that has its rows at other times
        is interpolated linearly.
        """
        return self._stacked[1]

    @cached_property
    def _stacked(self) -> tuple[Floats, dict[str, Floats]]:
        tables = [run.diagnostics if (run.path / DIAGNOSTICS_NAME).exists() else {} for run in self]
        started = {row: each for row, each in enumerate(tables) if len(each.get("time_nbody", ()))}
        clocks = {"time_myr" if "time_myr" in table else "time_nbody" for table in started.values()}
        if not clocks:
            return np.empty(0), {}
        if len(clocks) > 1:
            raise InputError("only some members have physical units; select those of one kind")
        (clock,) = clocks
        grid = common_grid([table[clock] for table in started.values()])
        stacked: dict[str, Floats] = {}
        for row, table in started.items():
            for name, column in table.items():
                if name not in stacked:
                    stacked[name] = np.full((len(self), len(grid)), np.nan)
                stacked[name][row] = resampled(table[clock], column, grid)
        return grid, stacked

    @cached_property
    def events(self) -> dict[str, NDArray[Any]]:
        """The events of all the members, as in `Run.events`, with the column `member`."""
        logs = [run.events for run in self] or [_events.columns([])]
        counts = [len(log["kind"]) for log in logs]
        joined = {"member": np.repeat(self.table["member"], counts[: len(self)])}
        for name in dict.fromkeys(name for log in logs for name in log):
            parts = [
                log.get(name, np.full(count, np.nan))
                for log, count in zip(logs, counts, strict=True)
            ]
            if any(part.dtype == np.uint64 for part in parts):
                parts = [part.astype(np.uint64) for part in parts]
            joined[name] = (np.ma.concatenate if name.endswith("_id") else np.concatenate)(parts)
        return joined


def common_grid(histories: list[Floats]) -> Floats:
    """The times of the longest history, and those of the others that lie outside it."""
    longest, *others = sorted(
        histories, key=lambda times: (np.ptp(times), len(times)), reverse=True
    )
    grid = np.sort(longest)
    for times in map(np.sort, others):
        grid = np.concatenate([times[times < grid[0]], grid, times[times > grid[-1]]])
    return grid if longest[0] <= longest[-1] else grid[::-1]


def resampled(times: Floats, values: Floats, grid: Floats) -> Floats:
    order = np.argsort(times)
    return np.asarray(np.interp(grid, times[order], values[order], left=np.nan, right=np.nan))


def parsed(name: str, cells: Sequence[str]) -> NDArray[Any]:
    if name in ("time", "largest_energy_error", "dissolution_time"):
        return np.array([float(cell or "nan") for cell in cells])
    if name == "member":
        return np.array(cells, dtype=np.int64)
    if name not in OWN_COLUMNS:
        if set(cells) <= {"true", "false"}:
            return np.array([cell == "true" for cell in cells])
        for kind in (int, float):
            try:
                return np.array([kind(cell) for cell in cells])
            except ValueError:
                continue
    return np.array([cell.removeprefix("'") for cell in cells])  # The mark is for spreadsheets.


def open_survey(path: PathLike) -> Survey:
    """Open the folder that `kickdrift survey` wrote or is writing, and read only its table."""
    folder = path_of(path).absolute()
    table = folder / TABLE_NAME
    if not table.is_file():
        raise InputError(f"{path} is not a survey's folder: it has no {TABLE_NAME}")
    try:
        with table.open(encoding="utf-8", errors="replace", newline="") as file:
            columns = {
                name: parsed(name, cells) for name, *cells in zip(*csv.reader(file), strict=True)
            }
        if missing := [name for name in NEEDED_COLUMNS if name not in columns]:
            raise ValueError(f"it has no column {missing[0]}")
    except (ValueError, OverflowError, csv.Error) as error:
        raise InputError(f"{table} is damaged: {error}") from error
    return Survey(folder, columns)
