"""Reading one snapshot file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from . import _format
from ._errors import InputError
from ._given import path_of
from ._lives import Lives, from_tracks, lives_of
from ._snapshot import Snapshot, cluster_numbers
from ._types import Floats, PathLike
from ._units import Units

CONVERT = "`kickdrift convert` makes one from other codes' files"


@contextmanager
def opened(path: Path) -> Iterator[h5py.File]:
    """The file, if it is a snapshot. Whatever then fails to be read from it is damage."""
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a snapshot; kickdrift.open_run opens a run")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a pipe or a device, not a snapshot")
    path.open("rb").close()  # A missing or forbidden file raises Python's usual errors.
    if not h5py.is_hdf5(path):
        raise InputError(f"{path} is not a kickdrift snapshot, nor any HDF5 file; {CONVERT}")
    try:
        # Through a stream, HDF5 asks for no lock, which a published file does not need.
        with path.open("rb") as stream, h5py.File(stream, "r") as file:
            if "FormatName" not in file.attrs or text(file.attrs["FormatName"]) != _format.NAME:
                raise InputError(f"{path} is an HDF5 file, but not a kickdrift snapshot; {CONVERT}")
            if (version := file.attrs["FormatVersion"]) != _format.VERSION:
                raise InputError(
                    f"{path} has format version {version}, but this kickdrift reads version "
                    f"{_format.VERSION}; upgrade it"
                )
            yield file
    except InputError:
        raise
    except (OSError, LookupError, OverflowError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged: {error}") from error


def text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def time_of(file: h5py.File) -> float:
    return float(file["Header"].attrs["Time_Myr" if file["Run"].attrs["PhysicalUnits"] else "Time"])


def units_of(file: h5py.File) -> Units:
    run = file["Run"].attrs
    return Units(bool(run["PhysicalUnits"]), float(run["HenonMass"]), float(run["HenonLength"]))


def column(file: h5py.File, name: str, *row_shape: int) -> Any:
    """One of the stars' datasets. Its shape is checked before memory is spent on it."""
    count = int(file["Header"].attrs["NumPart_ThisFile"][4])
    if not 0 < count <= _format.MOST_STARS:
        raise ValueError(f"it claims {count} stars, but can hold 1 to {_format.MOST_STARS}")
    dataset = file["PartType4"][name]
    if dataset.shape != (count, *row_shape):
        raise ValueError(f"{name} has the shape {dataset.shape}, but there are {count} stars")
    return dataset[()]


def optional_column(file: h5py.File, name: str, *row_shape: int) -> Any:
    return column(file, name, *row_shape) if name in file["PartType4"] else None


def frame_vector(file: h5py.File, name: str) -> Floats:
    return np.array(file["Frame"].attrs[name], dtype=np.float64).reshape(3)


def read_lives(file: h5py.File, types: Any) -> Lives:
    group = file["Run/Lives"]
    if any(
        len(dataset) > len(types) or dataset.size > 99 * len(types) for dataset in group.values()
    ):
        raise ValueError("Lives has more rows than there are stars")
    stored = {name: dataset[()] for name, dataset in group.items()} | dict(group.attrs)
    stored["Tracks"] = text(stored["Tracks"])
    return lives_of(from_tracks(stored, types, time_of(file)) if "TrackType" in stored else stored)


def load(path: PathLike) -> Snapshot:
    """Read a snapshot or a checkpoint. Raises InputError if it is damaged or of another kind."""
    with opened(path_of(path)) as file:
        run = file["Run"].attrs
        position = column(file, "Coordinates", 3)
        position_low = optional_column(file, "CoordinatesLow", 3)
        bound = optional_column(file, "Bound")
        if (indices := optional_column(file, "Component")) is None:
            component = np.full(len(position), "stars")
        else:
            component = np.array([text(name) for name in file["Run/ComponentNames"]])[indices]
        ids = column(file, "ParticleIDs")
        types = optional_column(file, "StellarType")
        has_sun = "SunPosition" in file["Frame"].attrs
        return Snapshot(
            ids=ids.astype(np.int64 if int(ids.max()) < 2**63 else np.uint64),
            mass=column(file, "Masses"),
            position=position,
            position_low=np.zeros_like(position) if position_low is None else position_low,
            velocity=column(file, "Velocities", 3),
            potential=optional_column(file, "Potential"),
            bound=None if bound is None else bound.astype(bool),
            component=component,
            cluster=cluster_numbers(optional_column(file, "Cluster"), bound),
            tidal_strength=optional_column(file, "TidalStrength"),
            stellar_type=None if types is None else types.astype(np.int64),
            stellar_radius=optional_column(file, "StellarRadius"),
            luminosity=optional_column(file, "Luminosity"),
            temperature=optional_column(file, "EffectiveTemperature"),
            initial_mass=optional_column(file, "InitialMass"),
            core_mass=optional_column(file, "CoreMass"),
            rotation_period=optional_column(file, "RotationPeriod"),
            mass_transfer_rate=optional_column(file, "MassTransferRate"),
            lives=read_lives(file, types) if "Lives" in file["Run"] else None,
            spin=optional_column(file, "Spin", 3),
            time=time_of(file),
            units=units_of(file),
            softening=float(run["Softening"]),
            scenario=text(file["Run/Scenario"][0]),
            folder=path_of(path).absolute().parent,
            centre=frame_vector(file, "CentrePosition"),
            centre_velocity=frame_vector(file, "CentreVelocity"),
            origin=frame_vector(file, "OriginPosition"),
            origin_velocity=frame_vector(file, "OriginVelocity"),
            sun=frame_vector(file, "SunPosition") if has_sun else None,
            sun_velocity=frame_vector(file, "SunVelocity") if has_sun else None,
        )
