"""The log of events, as arrays."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

EMPTY_LOG = ["time_nbody,kind,id,other_id,third_id"]


def columns(lines: list[str]) -> dict[str, NDArray[Any]]:
    """From the lines of events.csv. Raises ValueError if they are not as a run writes them."""
    rows = [line.split(",") for line in lines or EMPTY_LOG]
    table = {name: parse(name, cells) for name, *cells in zip(*rows, strict=True)}
    # As in a snapshot. All take one type, since NumPy joins int64 and uint64 as doubles.
    ids = {name: column for name, column in table.items() if column.dtype == np.uint64}
    if all(int(np.asarray(column).max(initial=0)) < 2**63 for column in ids.values()):
        table |= {name: column.astype(np.int64) for name, column in ids.items()}
    return table


class GrowingLog:
    """A log whose lines are each parsed once, into arrays with room to spare."""

    def __init__(self) -> None:
        self.count = 0
        self._arrays: dict[str, NDArray[Any]] = {}

    def extend(self, lines: list[str]) -> None:
        """The first line is the header."""
        self._arrays = self._arrays or columns(lines[:1])
        if len(lines) == 1:
            return
        start, end = self.count, self.count + len(lines) - 1
        new = columns(lines)
        has_large_ids = np.uint64 in (new["id"].dtype, self._arrays["id"].dtype)
        for name, column in new.items():
            array = self._arrays[name]
            is_id = column.dtype.kind in "iu"
            kind = np.uint64 if is_id and has_large_ids else np.result_type(array, column)
            if end > len(array) or kind != array.dtype:
                grown = (np.ma.masked_all if np.ma.isMA(column) else np.empty)(2 * end, kind)
                grown[:start] = array[:start]
                self._arrays[name] = array = grown
            array[start:end] = column
        self.count = end

    def columns(self, open_lines: list[str]) -> dict[str, NDArray[Any]]:
        """With more lines, after a header, which are not kept."""
        log = self
        if len(open_lines) > 1:
            log = copy.deepcopy(self)
            log.extend(open_lines)
        views = {name: array[: log.count] for name, array in log._arrays.items()}
        for view in views.values():
            view.flags.writeable = False
        return views


def parse(name: str, cells: list[str]) -> NDArray[Any]:
    if name in ("kind", "cause"):
        return np.array(cells, dtype=str)
    if name != "id" and not name.endswith("_id"):
        return np.array([float(cell or "nan") for cell in cells])
    ids = np.array([int(cell or 0) for cell in cells], dtype=np.uint64)
    return ids if name == "id" else np.ma.array(ids, mask=[not cell for cell in cells])
