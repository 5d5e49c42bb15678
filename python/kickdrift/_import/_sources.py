"""Files and objects as plain columns. A format is told from the content, never from the name."""

import gzip
import warnings
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import h5py
import numpy as np

from .. import _format
from .._errors import InputError
from .._read import text
from . import _amuse
from ._columns import Column, column_of, holds_stars
from ._text import MOST_LINES_OF_TEXT, NativeFormat, find_header, read_text, sections_of

Choice = str | int | None
Item = TypeVar("Item")

TOO_MANY = f"it has more rows than the limit of {_format.MOST_STARS}"

# The columns, and the time if there is one.
Source = tuple[list[Column], Any]


def choose(
    tables: Mapping[str, Item], choice: Choice, has_stars: Callable[[Item], Any] | None = None
) -> Item:
    """Without a `choice`, the only table, or else the only one that `has_stars`."""
    if choice is None and has_stars and len(tables) > 1:
        tables = {name: table for name, table in tables.items() if has_stars(table)} or tables
    names = ", ".join(list(tables)[:20]) + (", ..." if len(tables) > 20 else "")
    if not tables:
        raise InputError("it holds no table")
    if choice is None and len(tables) > 1:
        raise InputError(f"it holds {len(tables)} tables or times; choose with --table: {names}")
    name = next(iter(tables)) if choice is None else str(choice).strip("/") or "/"
    if name not in tables:
        raise InputError(f"it has no table {choice!r}, but only: {names}")
    return tables[name]


def columns_of(data: Any) -> list[Column]:
    """Of an astropy table, a DataFrame, a dict or an array."""
    if names := getattr(getattr(data, "dtype", None), "names", None):
        return [column_of(name, data[name]) for name in names]
    if hasattr(data, "keys"):
        if getattr(getattr(data, "index", None), "name", None):
            data = data.reset_index()
        arrays = [column_of(name, data[name]) for name in data]
        is_bare = len(arrays) == 1 and np.ndim(arrays[0].values) == 2
        return columns_of(arrays[0].values) if is_bare else arrays
    array = np.ma.asarray(data)
    if array.ndim != 2:
        raise InputError(f"it has the shape {array.shape}, but must have a row for each star")
    if array.shape[1] > 1000:
        raise InputError(f"it has the shape {array.shape}; transpose it, so that a row is a star")
    return [Column("", values) for values in array.T]


def hdf5_tables(file: h5py.File) -> dict[str, Any]:
    """AMUSE's sets if there are any. Or else what has the names of stars, or else all else."""
    nodes: dict[str, Any] = {"/": file}
    file.visititems(nodes.__setitem__)
    if sets := {name: node for name, node in nodes.items() if _amuse.is_particle_set(node)}:
        return sets
    datasets = {name: node for name, node in nodes.items() if isinstance(node, h5py.Dataset)}
    tables = {name: node for name, node in datasets.items() if node.dtype.names}
    groups = {name: node for name, node in nodes.items() if len(datasets_in(node)) > 1}
    tables |= {name: node for name, node in groups.items() if holds_stars(shapes_in(node))}
    wide = {name: node for name, node in datasets.items() if node.ndim == 2 and node.shape[1] >= 7}
    return tables or wide | groups


def frame_in(group: h5py.Group) -> list[Column]:
    """A DataFrame as pandas stores it, and so COSMIC: in blocks of columns of one type."""
    columns = []
    for k in range(int(group.attrs["nblocks"])):
        if (block := checked(group[f"block{k}_values"])).ndim == 2:  # Others are pickled text.
            names = map(text, group[f"block{k}_items"])
            columns += [Column(*each) for each in zip(names, block[()].T, strict=True)]
    return columns


def datasets_in(node: Any) -> list[Column]:
    def unit(dataset: h5py.Dataset) -> str | None:
        names = [name for name in dataset.attrs if name.lower() in ("unit", "units")]
        return text(dataset.attrs[names[0]]) or None if names else None

    if isinstance(node, h5py.Group) and "block0_items" in node:
        return frame_in(node)
    items = node.items() if isinstance(node, h5py.Group) else ()
    return [
        Column(name, each, unit(each)) for name, each in items if isinstance(each, h5py.Dataset)
    ]


def shapes_in(group: h5py.Group) -> list[Column]:
    """Its datasets, with no value read."""
    return [
        replace(column, values=np.broadcast_to(0, column.values.shape or ()))
        for column in datasets_in(group)
    ]


def checked(dataset: Any) -> Any:
    if dataset.shape and dataset.shape[0] > _format.MOST_STARS:
        raise InputError(TOO_MANY)
    return dataset


def read_hdf5(path: Path, choice: Choice) -> Source:
    with path.open("rb") as stream, h5py.File(stream, "r") as file:
        if any(name.startswith("PartType") for name in file):
            raise NativeFormat("it is a snapshot or a Gadget file")
        node = choose(hdf5_tables(file), choice)
        if isinstance(node, h5py.Dataset):
            if not checked(node).dtype.names:
                return columns_of(node[()]), None
            from astropy.table import Table

            return columns_of(Table.read(file, path=node.name, format="hdf5")), None
        is_amuse = _amuse.is_particle_set(node)
        columns = _amuse.columns_of(node) if is_amuse else datasets_in(node)
        loaded = [replace(column, values=checked(column.values)[()]) for column in columns]
        return loaded, _amuse.time_of(node) if is_amuse else None


def names_stars(names: list[str]) -> bool:
    return holds_stars([Column(name, np.empty(0)) for name in names])


def read_fits(path: Path, choice: Choice) -> Any:
    from astropy.io import fits
    from astropy.table import Table

    with fits.open(path, memmap=False) as parts:
        kinds = (fits.BinTableHDU, fits.TableHDU)
        tables = {str(k): part for k, part in enumerate(parts) if isinstance(part, kinds)}
        chosen = choose(tables, choice, lambda part: names_stars(part.columns.names))
        if chosen.header["NAXIS2"] > _format.MOST_STARS:
            raise InputError(TOO_MANY)
        return Table.read(chosen)


def read_votable(path: Path, choice: Choice) -> Any:
    from astropy.io import votable

    tables = {str(k): each for k, each in enumerate(votable.parse(str(path)).iter_tables(), 1)}
    chosen = choose(tables, choice, lambda each: names_stars([field.name for field in each.fields]))
    return chosen.to_table(use_names_over_ids=True)


def refuse_too_many_lines(file: Any) -> None:
    """Before any memory is spent on them."""
    count = 0
    while block := file.read(1 << 22):
        count += block.count(b"\n") or block.count(b"\r")
        if count > _format.MOST_STARS + MOST_LINES_OF_TEXT:
            raise InputError(TOO_MANY)


def read_file(path: Path, choice: Choice) -> Source:
    if h5py.is_hdf5(path):
        return read_hdf5(path, choice)
    with path.open("rb") as file:
        opener: Any = gzip.open if file.read(2) == b"\x1f\x8b" else open
    with opener(path, "rb") as file:
        start = file.read(1 << 16)
    if start.startswith(b"SIMPLE  ="):
        return columns_of(read_fits(path, choice)), None
    if b"<VOTABLE" in start:
        return columns_of(read_votable(path, choice)), None
    if start.startswith(b"PK") and b".npy" not in start:
        raise InputError("it is a workbook or a zip archive; save the sheet as CSV")
    if start.startswith((b"\x93NUMPY", b"PK")):
        with opener(path, "rb") as file:
            return columns_of(np.load(file, allow_pickle=False)), None
    with opener(path, "rb") as file:
        refuse_too_many_lines(file)
    with opener(path, "rt", encoding="utf-8-sig") as file:
        lines = file.read().split("\n")
    if b"%ECSV" in start:
        style = "ecsv"
    elif b"Byte-by-byte" in start:
        style = "cds"
    elif next((line for line in lines if line.strip() and line[0] != "\\"), "").startswith("|"):
        style = "ipac"
    else:
        return read_text(choose(sections_of(lines), choice, find_header)), None
    from astropy.io import ascii

    lines = [line for line in lines if line.strip()]
    return columns_of(ascii.read(lines, format=style, guess=False)), None


def read(source: Any, choice: Choice) -> Source:
    if not isinstance(source, Path):
        time = getattr(source, "meta", {}).get("time")
        return columns_of(source), time if hasattr(time, "unit") else None
    if not source.is_file():
        raise InputError("it is not a file" if source.exists() else "it does not exist")
    from astropy.units import UnitsWarning

    try:
        with warnings.catch_warnings():
            # What astropy has to say of a unit is said again if its column is needed.
            warnings.simplefilter("ignore", UnitsWarning)
            return read_file(source, choice)
    except (InputError, PermissionError):
        raise
    except UnicodeError as error:
        raise InputError("it is of no known format, and is not UTF-8 text") from error
    except (
        EOFError,
        LookupError,
        OSError,
        TypeError,
        ValueError,
        zlib.error,
        zipfile.BadZipFile,
    ) as error:
        raise InputError(f"it cannot be read: {' '.join(str(error).split())[:300]}") from error
