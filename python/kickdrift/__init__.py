"""Run kickdrift, and load and analyse its star clusters. Pictures are in `kickdrift.plot`."""

from ._binaries import Binaries, find_binaries
from ._drive import resume, run
from ._errors import AccuracyError, Error, InputError, MachineError, StoppedEarly
from ._folder import Run, Track, open_run
from ._profiles import (
    Profile,
    density_profile,
    dispersion_profile,
    lagrangian_radii,
    mass_function,
    surface_density_profile,
)
from ._read import load
from ._snapshot import Snapshot
from ._units import Units
from ._version import __version__
from ._write import write_snapshot

__all__ = [
    "AccuracyError",
    "Binaries",
    "Error",
    "InputError",
    "MachineError",
    "Profile",
    "Run",
    "Snapshot",
    "StoppedEarly",
    "Track",
    "Units",
    "__version__",
    "density_profile",
    "dispersion_profile",
    "find_binaries",
    "lagrangian_radii",
    "load",
    "mass_function",
    "open_run",
    "resume",
    "run",
    "surface_density_profile",
    "write_snapshot",
]
