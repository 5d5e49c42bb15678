"""Pictures. Each function draws on the given `ax`, or the current one, and returns it."""

from ._bands import survey
from ._benchmark import benchmark
from ._curves import binaries, bound_mass, energy_error, lagrangian_radii, profile
from ._fit import fit
from ._gaia import colour_magnitude, gaia, proper_motions, sky
from ._lives import history, hr_diagram, mergers
from ._orbits import orbits
from ._pages import movie, summary
from ._stars import cluster
from ._tails import tails

__all__ = [
    "benchmark",
    "binaries",
    "bound_mass",
    "cluster",
    "colour_magnitude",
    "energy_error",
    "fit",
    "gaia",
    "history",
    "hr_diagram",
    "lagrangian_radii",
    "mergers",
    "movie",
    "orbits",
    "profile",
    "proper_motions",
    "sky",
    "summary",
    "survey",
    "tails",
]
