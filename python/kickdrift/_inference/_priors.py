"""The priors of a fit, and those of one that is given none."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import _compiled
from .._errors import InputError
from .._types import Floats
from ._targets import ON_THE_SKY, Targets

MEAN_MASS = 0.55  # Of Kroupa's law, in Msun.


class Priors:
    """Births and their quantiles are arrays with a column for each key."""

    def __init__(self, texts: list[str]) -> None:
        self.laws = [_compiled.module().Prior(text) for text in texts]
        self.keys: list[str] = [law.key for law in self.laws]
        if len(set(self.keys)) < len(self.keys) or "cluster.seed" in self.keys:
            raise InputError("a key can have only one prior, and cluster.seed none")

    def __len__(self) -> int:
        return len(self.laws)

    def spread(self, count: int, seed: int) -> Floats:
        """Quantiles that cover the priors evenly. A larger count begins with the same ones."""
        from scipy.stats import qmc

        return np.asarray(qmc.Sobol(len(self), seed=seed).random_base2(count.bit_length())[:count])

    def at(self, quantiles: Floats) -> Floats:
        pairs = zip(self.laws, quantiles.T.tolist(), strict=True)
        return np.transpose([list(map(law.at, column)) for law, column in pairs])

    def places(self, births: Floats) -> Floats:
        """From -1/2 to 1/2 across each prior, in the logarithm where that is uniform."""
        values = np.vstack([self.at(np.outer([0, 1], np.ones(len(self)))), births])
        is_log = [law.is_logarithmic for law in self.laws]
        values[:, is_log] = np.log(values[:, is_log])
        places: Floats = (values[2:] - values[0]) / (values[1] - values[0]) - 0.5
        return places


def likely_birth_mass(mass: float, age: float) -> float:
    """By the law of Lamers et al. (2005), dM/dt = -M^0.38 / t0, near the Sun and without clouds.

    t0 and the share that stellar evolution leaves are set by runs of the built-in Hyades.
    """
    kept = min(1.0, max(0.55, 0.75 - 0.1 * math.log10(age / 600)))
    return float(((mass / kept) ** 0.62 + 0.62 * age / 11) ** (1 / 0.62))


def usual_priors(facts: Mapping[str, Any], targets: Targets) -> dict[str, str]:
    """On the mass and the size at birth, under the keys by which the scenario gives them."""
    radii = [
        targets[name][0] for name in ("bound_half_mass_radius", *ON_THE_SKY) if name in targets
    ]
    if not facts.get("age") or "bound_mass" not in targets or not radii:
        raise InputError(
            "without the age, the mass and the radius of a cluster.like, a fit needs priors, such "
            "as cluster.n=loguniform(500, 5000)"
        )
    keys = facts["keys"]
    mass = likely_birth_mass(max(targets["bound_mass"][0], 0), facts["age"])
    if "cluster.n" in keys and "cluster.total_mass" not in keys:
        priors = {
            "cluster.n": f"loguniform({mass / MEAN_MASS / 2:.0f}, {mass / MEAN_MASS * 2:.0f})"
        }
    else:
        priors = {"cluster.total_mass": f"loguniform({mass / 2:.3g} Msun, {mass * 2:.3g} Msun)"}
    if "cluster.jacobi_filling" in keys:
        return priors | {"cluster.jacobi_filling": "loguniform(0.07, 0.4)"}
    if "cluster.roche_filling" in keys:
        return priors | {"cluster.roche_filling": "loguniform(0.3, 2)"}
    size = f"loguniform({radii[0] / 3:.2g} pc, {radii[0] * 1.6:.2g} pc)"
    return priors | {"cluster.half_mass_radius": size}
