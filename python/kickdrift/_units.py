"""The units of a snapshot. The constants are part of the file format."""

import math
from dataclasses import dataclass

PARSEC_IN_CM = 3.0856775814913674e18
SOLAR_MASS_IN_G = 1.988409870698051e33
MYR_IN_S = 3.15576e13
KM_IN_CM = 1e5
SPEED_OF_LIGHT = 299792.458  # In km/s.
PC_PER_KM_S_IN_MYR = PARSEC_IN_CM / KM_IN_CM / MYR_IN_S

# sqrt(G Msun / pc), which makes G equal 1. Files without units declare it, with pc and Msun.
NOMINAL_VELOCITY_IN_CM_PER_S = math.sqrt(6.6743e-8 * SOLAR_MASS_IN_G / PARSEC_IN_CM)


@dataclass(frozen=True)
class Units:
    """Msun, pc, km/s and Myr if `physical`; otherwise the run's own units, with G = 1.

    `mass`, `length`, `velocity` and `time` are the names of the units, as text.
    """

    physical: bool
    henon_mass: float
    henon_length: float

    @property
    def mass(self) -> str:
        return "Msun" if self.physical else "nbody"

    @property
    def length(self) -> str:
        return "pc" if self.physical else "nbody"

    @property
    def velocity(self) -> str:
        return "km/s" if self.physical else "nbody"

    @property
    def time(self) -> str:
        return "Myr" if self.physical else "nbody"

    @property
    def gravitational_constant(self) -> float:
        """G, in `length * velocity**2 / mass`."""
        return gravitational_constant(self.physical)


def velocity_in_cm_per_s(physical: bool) -> float:
    return KM_IN_CM if physical else NOMINAL_VELOCITY_IN_CM_PER_S


def gravitational_constant(physical: bool) -> float:
    return (NOMINAL_VELOCITY_IN_CM_PER_S / velocity_in_cm_per_s(physical)) ** 2


def time_in_myr(time: float, physical: bool) -> float:
    """A snapshot's time in Myr, which is nominal without units."""
    return time if physical else time * PARSEC_IN_CM / NOMINAL_VELOCITY_IN_CM_PER_S / MYR_IN_S


def time_in_file_units(time: float, physical: bool) -> float:
    """A snapshot's time in its length over its velocity."""
    return time / PC_PER_KM_S_IN_MYR if physical else time
