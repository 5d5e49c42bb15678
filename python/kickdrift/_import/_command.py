"""The command `kickdrift import`."""

import argparse
from collections.abc import Sequence
from typing import Any

from .._program import carry_out, new_parser
from .._read import load
from . import import_stars


def parser() -> argparse.ArgumentParser:
    result = new_parser(
        "import",
        "Make a snapshot from FITS, VOTable, ECSV, IPAC, a journal's table, AMUSE's or plain HDF5, "
        "NumPy arrays, a catalogue in sky coordinates, a model in r, vr and vt, or any file that "
        "kickdrift convert reads.",
    )
    add = result.add_argument
    add("source", metavar="FILE")
    add("-o", "--output", required=True, metavar="SNAPSHOT", help="ends in .hdf5")
    add("--units", help="of columns that have none: nbody, or as in Msun,pc,km/s")
    add("--columns", help="all in order, as in id,_,x,y,z,vx,vy,vz,m; or some, as in mass=Mass50")
    add("--table", metavar="NAME", help="which of the file's several tables or times")
    add("--drop-incomplete", action="store_true", help="leave out stars that lack a value")
    add("--seed", type=int, default=0, help="for the directions of stars with only r, vr and vt")
    add("--overwrite", action="store_true", help="replace the snapshot if it exists")
    return result


def write(**options: Any) -> None:
    path = import_stars(**options)
    stars = load(path)
    line = (
        f"Wrote {path}: {len(stars)} stars with a mass of {stars.mass.sum():.6g} {stars.units.mass}"
    )
    if stars.origin.any():
        line += ", relative to ({:.6g}, {:.6g}, {:.6g}) pc in the galaxy".format(*stars.origin)
    print(line)


def main(arguments: Sequence[str] | None = None) -> int:
    return carry_out(parser(), arguments, write)
