"""Snapshots from the formats that libraries read, and from catalogues in sky coordinates."""

import os
import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._errors import InputError
from .._executable import execute, flags
from .._given import path_of
from .._read import text
from .._stellar_types import StellarType, type_named
from .._types import Floats, PathLike
from .._write import write_snapshot
from ._columns import Column, Columns, identify
from ._coordinates import as_given, in_random_directions, place_in_galaxy
from ._names import labels
from ._sources import read
from ._text import NativeFormat
from ._units import convert, is_nbody, numbers_of, stated_units

# As in a scenario's [sun].
SUN = (-8000, 0, 20.8)
SUN_VELOCITY = (11.1, 232.24, 7.25)


def import_stars(
    source: Any,
    output: PathLike,
    *,
    units: str | None = None,
    columns: str | Sequence[str] | Mapping[str, str] | None = None,
    table: str | int | None = None,
    drop_incomplete: bool = False,
    sun: ArrayLike = SUN,
    sun_velocity: ArrayLike = SUN_VELOCITY,
    overwrite: bool = False,
    seed: int = 0,
) -> Path:
    """Write the stars of `source` as a snapshot that `model = "file"` can evolve.

    `source` is an astropy table, a DataFrame, a dict of arrays, an array, or a file, which may also
    be any that `kickdrift convert` reads. `units`, as in "Msun,pc,km/s" or "nbody", are those of
    columns that have none of their own. `columns` names all columns in order, or some of them as in
    {"mass": "Mass50"}. `table` picks one of several in a file. Stars that lack a value are refused,
    unless `drop_incomplete` leaves them out. `seed` draws the directions of stars that have only r,
    vr and vt.

    `sun` and `sun_velocity` replace the default Sun for a catalogue in sky coordinates.
    """
    target = path_of(output)
    if target.suffix.lower() not in (".hdf5", ".h5"):
        raise InputError(f"{output} must end in .hdf5 or .h5")
    name = "the source"
    if isinstance(source, str | os.PathLike):
        source = path_of(source)
        name = str(source)
        if target.exists() and source.exists() and target.samefile(source):
            raise InputError(f"{output} is the input too; choose another name")
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed is {seed!r}, but must be a whole number from 0 up")
    stated = stated_units(units)
    try:
        given, time = read(source, table)
        found = identify(given, columns)
        physical = not is_nbody(found, stated)
        values = convert(found, stated, physical)
        rows = complete_rows(found, values, drop_incomplete)
        if "r" in values:
            rows = stars_of_cmc(given, values["mass"], rows)
        values = {what: column[rows] for what, column in values.items()}
        refuse_several_times(found.get("time"), rows)
        if "ra" in values:
            stars = place_in_galaxy(values, sun, sun_velocity)
        else:
            stars = in_random_directions(values, seed) if "r" in values else as_given(values)
        stars |= {"ids": ids_of(found.get("id"), rows), "mass": values["mass"]}
        if "component" in found:
            stars["component"] = np.ma.filled(found["component"].values.astype(str), "stars")[rows]
        if "r" in values and (kinds := [each for each in given if each.name == "k"]):
            found.setdefault("stellar_type", kinds[0])  # CMC's name.
        if "stellar_type" in found:
            stars["stellar_type"] = types_of(found["stellar_type"], rows)
        if time is not None:
            stars["time"] = time
    except InputError as error:
        if isinstance(error, NativeFormat) and not isinstance(columns, Mapping):
            return converted(name, target, units, columns, overwrite)
        raise InputError(f"{name}: {error}") from error
    file_units: Any = "Msun,pc,km/s" if physical else "nbody"
    return write_snapshot(target, **stars, units=file_units, overwrite=overwrite)


def converted(
    source: str, target: Path, units: str | None, columns: Sequence[str] | None, overwrite: bool
) -> Path:
    """By `kickdrift convert`, which knows the layouts of other N-body codes."""
    names = columns if columns is None or isinstance(columns, str) else ",".join(columns)
    given = flags(output=target, units=units, columns=names, overwrite=overwrite)
    execute(["convert", *given, "--", source], quiet=True)
    return target


def stars_of_cmc(given: list[Column], mass: Floats, rows: Any) -> Any:
    """CMC frames its stars with two rows of no mass, and keeps binaries in a table of their own."""
    for column in given:
        if column.name.lower() == "binind":
            rows = rows[mass[rows] > 0]
            if count := np.count_nonzero(column.values[rows]):
                warnings.warn(f"{count} binaries are each read as one body", stacklevel=3)
    return rows


def placeholders(column: Column) -> Any:
    """Where a value such as -999 lies farther from all the others than those do from each other."""
    values = numbers_of(column)
    suspect = np.isin(np.abs(values), [float(word) for word in labels("missing")])
    others = values[~suspect & np.isfinite(values)]
    if not suspect.any() or len(others) == 0 or not np.ptp(others):
        return np.zeros_like(suspect)
    return suspect & (np.maximum(others.min() - values, values - others.max()) > np.ptp(others))


def complete_rows(found: Columns, values: dict[str, Floats], drop: bool) -> Any:
    lacking = {what: ~np.isfinite(column) for what, column in values.items()}
    marks = {what: placeholders(found[what]) for what in values}
    marks["mass"] &= values["mass"] < 0  # A black hole may well stand out.
    for what, is_mark in marks.items():
        lacking[what] |= is_mark
    for what in values.keys() & {"parallax", "distance"}:
        lacking[what] |= values[what] <= 0
    incomplete = np.any(list(lacking.values()), axis=0)
    if (negative := np.flatnonzero((values["mass"] < 0) & ~incomplete)).size:
        raise InputError(
            f"{found['mass'].name} is negative in row {negative[0] + 1}; if it is not the mass, "
            "state the columns with --columns"
        )
    if incomplete.any():
        counts = [f"{found[what].name} in {n}" for what in lacking if (n := lacking[what].sum())]
        problem = (
            f"{incomplete.sum()} of {len(incomplete)} rows, from row {incomplete.argmax() + 1}, "
            f"lack a usable value ({', '.join(counts)})"
        )
        for what, is_mark in marks.items():
            if is_mark.any():
                mark = numbers_of(found[what])[is_mark][0]
                problem += f", as {mark:g} looks like the mark of a missing {found[what].name}"
        if not drop or incomplete.all():
            raise InputError(f"{problem}; fill them, or leave them out with --drop-incomplete")
        warnings.warn(f"{problem}; they are left out", stacklevel=3)
    return np.flatnonzero(~incomplete)


def refuse_several_times(time: Column | None, rows: Any) -> None:
    if time is not None and (count := len(np.unique(time.values[rows]))) > 1:
        raise InputError(
            f"{time.name} has {count} values, but a snapshot holds one time; keep the rows of "
            f"one, or pass over the column with --columns _={time.name}"
        )


def ids_of(column: Column | None, rows: Any) -> list[int] | None:
    if column is None:
        return None
    ids = [whole_number(value) for value in column.values[rows].tolist()]
    whole = [each for each in ids if each is not None]
    distinct = len(set(whole))
    if distinct == len(ids):
        return whole
    if len(whole) == len(ids) and 1 < distinct <= 2 * len(ids) / 3:
        raise InputError(
            f"its {len(ids)} rows have only {distinct} IDs, so it may hold several times; keep the "
            f"rows of one, or pass over the IDs with --columns _={column.name}"
        )
    warnings.warn(
        f"the stars are numbered by row from 0, as {column.name} does not hold unique whole "
        "numbers from 0 to 2**64 - 1 with all their digits",
        stacklevel=3,
    )
    return None


def types_of(column: Column, rows: Any) -> list[int]:
    """From Hurley's numbers, or the names of `StellarType`."""
    types = []
    for row, value in zip(rows, np.ravel(column.values)[rows].tolist(), strict=True):
        found = whole_number(value)
        found = type_named(text(value)) if found is None else found
        if found is None or found > StellarType.NONE:
            raise InputError(
                f"{column.name} is {value!r} in row {row + 1}, but a stellar type is a number from "
                f"0 to 15, or a name such as red_giant; pass over it with --columns _={column.name}"
            )
        types.append(found)
    return types


def whole_number(value: Any) -> int | None:
    """A float past 2**53 has lost its last digits."""
    if isinstance(value, str | bytes):
        try:
            value = int(value) if value.strip().isdigit() else float(value)
        except ValueError:
            return None
    if isinstance(value, float) and value.is_integer() and value < 2**53:
        value = int(value)
    return value if isinstance(value, int) and 0 <= value < 2**64 else None
