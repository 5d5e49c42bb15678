"""Run kickdrift, and load and analyse its star clusters. Pictures are in `kickdrift.plot`."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from ._binaries import Binaries
from ._cite import cite
from ._drive import info, init, resume, run, scenarios, survey
from ._errors import AccuracyError, Error, InputError, MachineError, StoppedEarly
from ._fits import EffFit, KingFit, fit_profile
from ._folder import Run, Track, open_run
from ._import import import_stars
from ._inference import Fit, fit
from ._kinds import Kinds, find_kinds
from ._kinematics import (
    anisotropy_profile,
    dispersion_profile,
    projected_dispersion_profile,
    rotation_profile,
)
from ._multiples import Multiples, as_bodies, find_binaries, find_multiples
from ._observe import observe
from ._potentials import PotentialTable, tabulate_potential
from ._profiles import (
    Profile,
    density_profile,
    half_light_radius,
    lagrangian_radii,
    mass_function,
    surface_density_profile,
)
from ._read import load
from ._scatter import Scattering, scatter
from ._simulation import Simulation
from ._snapshot import Snapshot
from ._sources import Sources
from ._stellar_types import StellarType
from ._structure import mass_segregation_ratio, q_parameter
from ._survey import Survey, open_survey
from ._units import Units
from ._version import __version__
from ._write import write_snapshot

__all__ = [
    "AccuracyError",
    "Binaries",
    "EffFit",
    "Error",
    "Fit",
    "InputError",
    "KingFit",
    "Kinds",
    "MachineError",
    "Multiples",
    "PotentialTable",
    "Profile",
    "Run",
    "Scattering",
    "Simulation",
    "Snapshot",
    "Sources",
    "StellarType",
    "StoppedEarly",
    "Survey",
    "Track",
    "Units",
    "__version__",
    "anisotropy_profile",
    "as_bodies",
    "cite",
    "density_profile",
    "dispersion_profile",
    "find_binaries",
    "find_kinds",
    "find_multiples",
    "fit",
    "fit_profile",
    "half_light_radius",
    "import_stars",
    "info",
    "init",
    "lagrangian_radii",
    "load",
    "mass_function",
    "mass_segregation_ratio",
    "observe",
    "open_run",
    "open_survey",
    "projected_dispersion_profile",
    "q_parameter",
    "resume",
    "rotation_profile",
    "run",
    "scatter",
    "scenarios",
    "surface_density_profile",
    "survey",
    "tabulate_potential",
    "write_snapshot",
]

if TYPE_CHECKING:
    from . import plot as plot
else:

    def __getattr__(name: str) -> ModuleType:
        """Matplotlib is slow to import, so `plot` waits until it is used."""
        if name == "plot":
            return importlib.import_module(".plot", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "plot"]
