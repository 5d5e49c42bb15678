"""Initial conditions from arrays, as a snapshot file."""

import io
import math
import os
from pathlib import Path
from typing import Any, Literal

import h5py
import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _format, _units
from ._errors import InputError
from ._given import finite_array, path_of, refuse_masked, unit_system
from ._stellar_types import StellarType, type_named
from ._types import Floats, PathLike
from ._version import __version__

LARGEST_CHUNK = 32768

# Powers of length, mass and velocity, and the label in a physical file.
DIMENSIONS = {
    "Coordinates": ((1, 0, 0), "pc"),
    "CoordinatesLow": ((1, 0, 0), "pc"),
    "Velocities": ((0, 0, 1), "km/s"),
    "Masses": ((0, 1, 0), "Msun"),
    "ParticleIDs": ((0, 0, 0), "1"),
    "ParticleIDsHigh": ((0, 0, 0), "1"),
    "ParticleIDsLow": ((0, 0, 0), "1"),
    "Component": ((0, 0, 0), "1"),
    "StellarType": ((0, 0, 0), "1"),
    "Spin": ((0, 0, 0), "1"),
}


def write_snapshot(
    path: PathLike,
    mass: ArrayLike,
    position: ArrayLike,
    velocity: ArrayLike,
    *,
    units: Literal["Msun,pc,km/s", "nbody"],
    ids: ArrayLike | None = None,
    component: ArrayLike | None = None,
    position_low: ArrayLike | None = None,
    time: float = 0.0,
    origin: ArrayLike = (0, 0, 0),
    origin_velocity: ArrayLike = (0, 0, 0),
    overwrite: bool = False,
    sun: ArrayLike | None = None,
    sun_velocity: ArrayLike = (0, 0, 0),
    stellar_type: ArrayLike | None = None,
    spin: ArrayLike | None = None,
) -> Path:
    """Write stars that `model = "file"` can evolve, and return the path.

    `position` and `velocity` have the shape (N, 3) and are relative to the origin. `mass` is one
    number or N, `component` is N names, and `time` is in Myr unless the units are "nbody". With
    `sun`, in the galaxy's frame, the stars have a place in the sky. astropy quantities are
    converted. `stellar_type` is N values of `StellarType`, which tag the giants and remnants, and
    `spin` has the shape (N, 3).

    Masked values are refused, and an existing file is replaced only with `overwrite`. The file's
    centre is the centre of mass; a run finds the density centre itself.
    """
    physical = is_physical(units)
    stars, names = checked_stars(
        mass, position, velocity, physical, ids, component, position_low, stellar_type, spin
    )

    def checked(name: str, value: Any, unit: str, shape: tuple[int, ...]) -> Floats:
        return finite_array(name, value, unit if physical else "", shape)

    image = io.BytesIO()
    with h5py.File(image, "w", libver=("v110", "v110")) as file:
        write_header(file, stars["Coordinates"], float(checked("time", time, "Myr", ())), physical)
        write_stars(file.create_group("PartType4"), stars, physical)
        write_run(file.create_group("Run"), stars, names, physical)
        weights = stars["Masses"] if stars["Masses"].any() else None
        file.create_group("Frame").attrs.update(
            OriginPosition=checked("origin", origin, "pc", (3,)),
            OriginVelocity=checked("origin_velocity", origin_velocity, "km/s", (3,)),
            CentrePosition=np.average(stars["Coordinates"], axis=0, weights=weights),
            CentreVelocity=np.average(stars["Velocities"], axis=0, weights=weights),
        )
        if sun is not None:
            file["Frame"].attrs.update(
                SunPosition=checked("sun", sun, "pc", (3,)),
                SunVelocity=checked("sun_velocity", sun_velocity, "km/s", (3,)),
            )
    publish(path_of(path), image.getbuffer(), overwrite)
    return path_of(path)


def is_physical(units: Any) -> bool:
    return unit_system(units, ("Msun,pc,km/s", "nbody")) != "nbody"


def checked_stars(
    mass: Any,
    position: Any,
    velocity: Any,
    physical: bool,
    ids: Any = None,
    component: Any = None,
    position_low: Any = None,
    stellar_type: Any = None,
    spin: Any = None,
) -> tuple[dict[str, NDArray[Any]], list[str]]:
    """The datasets of a snapshot by their names, and the names of the components."""

    def checked(name: str, value: Any, unit: str, shape: tuple[int, ...]) -> Floats:
        return finite_array(name, value, unit if physical else "", shape)

    position = finite_array("position", position, "pc" if physical else "", None)
    count, *row = np.shape(position) or (1,)
    if count > 0 and row != [3]:
        advice = "; transpose it" if count == 3 and len(row) == 1 else ""
        raise InputError(f"position has the shape {np.shape(position)}, not (N, 3){advice}")
    if not 0 < count <= _format.MOST_STARS:
        raise InputError(f"there are {count} stars, but must be 1 to {_format.MOST_STARS}")
    stars: dict[str, NDArray[Any]] = {
        "Coordinates": position,
        "Velocities": checked("velocity", velocity, "km/s", (count, 3)),
        "Masses": np.full(
            count, checked("mass", mass, "Msun", (count,) if np.iterable(mass) else ())
        ),
        "ParticleIDs": checked_ids(np.arange(count) if ids is None else ids, count),
    }
    stars |= _format.id_words(stars["ParticleIDs"])
    if (negative := np.flatnonzero(stars["Masses"] < 0)).size:
        raise InputError(f"mass[{negative[0]}] is negative")
    if position_low is not None:
        stars["CoordinatesLow"] = checked("position_low", position_low, "pc", (count, 3))
    if stellar_type is not None:
        if np.asarray(stellar_type).dtype.kind == "U":
            stellar_type = [type_named(each) for each in np.ravel(stellar_type)]
            stellar_type = [-1 if each is None else each for each in stellar_type]
        types = finite_array("stellar_type", stellar_type, "", (count,))
        if (unknown := np.flatnonzero(~np.isin(types, list(StellarType)))).size:
            raise InputError(
                f"stellar_type[{unknown[0]}] is not a whole number from 0 to 15, nor a name"
            )
        stars["StellarType"] = types.astype("u1")
    if spin is not None:
        stars["Spin"] = finite_array("spin", spin, "", (count, 3))
        if (fast := np.flatnonzero(np.linalg.norm(stars["Spin"], axis=1) > 1 + 1e-12)).size:
            raise InputError(f"spin[{fast[0]}] is longer than 1")
    names: list[str] = []
    if component is not None:
        refuse_masked("component", component)
        if np.shape(component) != (count,):
            raise InputError(f"component has the shape {np.shape(component)}, not ({count},)")
        unique, indices = np.unique(np.asarray(component, dtype=str), return_inverse=True)
        names, stars["Component"] = unique.tolist(), indices.astype("<u4")
    return stars, names


def checked_ids(value: Any, count: int) -> NDArray[np.uint64]:
    refuse_masked("ids", value)
    # NumPy would make floats of a list that has IDs on both sides of 2**63.
    is_list = isinstance(value, list | tuple)
    are_integers = is_list and all(isinstance(each, int | np.integer) for each in value)
    ids = np.array(value, dtype=object if are_integers else None)
    if ids.shape != (count,):
        raise InputError(f"ids has the shape {ids.shape}, not ({count},)")
    limit = 2**64
    if not are_integers and ids.dtype.kind not in "iu":
        ids, limit = finite_array("ids", ids, "", (count,)), 2**53
    is_valid = not (ids % 1).any() and ids.min() >= 0 and int(ids.max()) < limit
    if not is_valid or len(np.unique(ids.astype("<u8"))) < count:
        raise InputError(
            "ids must be unique whole numbers from 0 to 2**64 - 1, and integers if they reach 2**53"
        )
    return ids.astype("<u8")


def fixed_text(text: str | list[str]) -> NDArray[np.bytes_]:
    encoded = np.char.encode(np.asarray(text, dtype=str), "utf-8")
    return np.asarray(encoded, dtype=h5py.string_dtype("utf-8", max(encoded.itemsize, 1)))


def write_dataset(group: h5py.Group, name: str, data: NDArray[Any]) -> h5py.Dataset:
    rows = math.ceil(len(data) / math.ceil(len(data) / LARGEST_CHUNK))
    return group.create_dataset(
        name, data=data, chunks=(rows, *data.shape[1:]), fletcher32=True, track_times=False
    )


def write_header(file: h5py.File, position: Floats, time: float, physical: bool) -> None:
    speed = _units.velocity_in_cm_per_s(physical)
    myr = _units.time_in_myr(time, physical)
    counts = np.array([0, 0, 0, 0, len(position), 0], dtype="<u4")
    file.attrs.update(FormatName=fixed_text(_format.NAME), FormatVersion=np.int32(_format.VERSION))
    file.create_group("Header").attrs.update(
        NumPart_ThisFile=counts,
        NumPart_Total=counts,
        NumPart_Total_HighWord=np.zeros_like(counts),
        NumFilesPerSnapshot=np.int32(1),
        MassTable=np.zeros(6),
        Time=_units.time_in_file_units(time, physical),
        **({"Time_Myr": myr} if physical else {}),
        Redshift=0.0,
        BoxSize=0.0,
        BoundingBox=_format.bounding_box(position),
    )
    file.create_group("Parameters").attrs.update(
        UnitLength_in_cm=_units.PARSEC_IN_CM,
        UnitMass_in_g=_units.SOLAR_MASS_IN_G,
        UnitVelocity_in_cm_per_s=speed,
        Time_GYR=myr / 1000,
    )
    file.create_group("Config").attrs["VORONOI"] = np.int32(0)


def write_stars(group: h5py.Group, stars: dict[str, NDArray[Any]], physical: bool) -> None:
    cgs = (_units.PARSEC_IN_CM, _units.SOLAR_MASS_IN_G, _units.velocity_in_cm_per_s(physical))
    for name, data in stars.items():
        powers, label = DIMENSIONS[name]
        write_dataset(group, name, data).attrs.update(
            length_scaling=float(powers[0]),
            mass_scaling=float(powers[1]),
            velocity_scaling=float(powers[2]),
            a_scaling=0.0,
            h_scaling=0.0,
            to_cgs=np.prod(np.power(cgs, powers)),
            units=fixed_text(label if physical else "1"),
        )


def virial_radius(mass: Floats, position: Floats) -> float:
    """G M^2 / 2|W| of at most 1000 stars. It is only a label: a run measures its own units."""
    rows = np.random.default_rng(0).permutation(len(mass))[:1000]
    i, j = (rows[side] for side in np.triu_indices(len(rows), 1))
    distance = np.linalg.norm(position[i] - position[j], axis=1)
    binding = np.sum((mass[i] * mass[j])[distance > 0] / distance[distance > 0])
    return float(mass[rows].sum() ** 2 / (2 * binding)) if binding > 0 else 1.0


def write_run(
    group: h5py.Group, stars: dict[str, NDArray[Any]], names: list[str], physical: bool
) -> None:
    group.attrs.update(
        CodeVersion=fixed_text(__version__),
        PhysicalUnits=np.int32(physical),
        GravitationalConstant=_units.gravitational_constant(physical),
        HenonLength=virial_radius(stars["Masses"], stars["Coordinates"]),
        HenonMass=stars["Masses"].sum() or 1.0,
        Softening=0.0,
        Seed=np.uint64(0),
        Step=np.uint64(0),
        SnapshotIndex=np.uint64(0),
    )
    write_dataset(group, "Scenario", fixed_text([""]))
    if names:
        write_dataset(group, "ComponentNames", fixed_text(names))


def publish(path: Path, content: memoryview, overwrite: bool) -> None:
    """Makes the whole file appear at once, or not at all."""
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; pass overwrite=True to replace it")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"{path} cannot be written: there is no folder {path.parent}")
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if os.name == "posix":  # Windows cannot open a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
