"""A user's list of observed stars, for the pictures that lay a model over it."""

import os
from typing import Any

import numpy as np

from .._errors import InputError
from .._given import path_of
from .._types import Floats
from ._columns import Column, candidates, listed
from ._names import SKY, words_of
from ._sources import read
from ._units import convert, numbers_of

# Under Gaia's names and VizieR's.
MAGNITUDES = {
    "g": ("photgmeanmag", "gmag"),
    "bp": ("photbpmeanmag", "bpmag"),
    "rp": ("photrpmeanmag", "rpmag"),
    "bp_rp": ("bprp",),
}
ASTROMETRY = (*SKY.keys() - {"radial_velocity"}, "parallax")


def magnitudes_in(columns: list[Column]) -> dict[str, Floats]:
    named = {
        "".join(words_of(each.name.partition("[")[0].partition("(")[0])): each for each in columns
    }
    found = {
        what: numbers_of(named[name])
        for what, names in MAGNITUDES.items()
        for name in reversed(names)
        if name in named
    }
    if "bp_rp" not in found and found.keys() >= {"bp", "rp"}:
        found["bp_rp"] = found["bp"] - found["rp"]
    return found


def observed(source: Any, *wanted: str) -> list[Floats]:
    """These columns of a file or a table, in Gaia's units, for the stars that have them all."""
    is_file = isinstance(source, str | os.PathLike)
    try:
        columns = read(path_of(source) if is_file else source, None)[0]
        claims = candidates(columns, None)
        for what in claims.keys() & wanted:
            if len(claims[what]) > 1:
                raise InputError(
                    f"both {claims[what][0].name} and {claims[what][1].name} could be {what}"
                )
        found = {what: claims[what][0] for what in ASTROMETRY if what in claims}
        values = convert(found, None, physical=True) | magnitudes_in(columns)
        if missing := [what for what in wanted if what not in values]:
            name = {"g": "phot_g_mean_mag", "pm_ra_cosdec": "pmra"}.get(missing[0], missing[0])
            raise InputError(f"there is no column for {name} among {listed(columns)}")
    except InputError as error:
        raise InputError(f"{source if is_file else 'the catalogue'}: {error}") from error
    table = np.array([values[what] for what in wanted])
    return list(table[:, np.isfinite(table).all(axis=0)])
