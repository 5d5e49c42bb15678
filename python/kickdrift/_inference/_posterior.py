"""From the members so far to the probability of every birth. A birth has a value of each key."""

from typing import Any

import numpy as np

from .._ecosystem import optional
from .._types import Floats
from ._priors import Priors
from ._targets import Targets

GRID_SIZE = 2**14
KERNEL_DOUBT = 1.5
AMOUNTS = ("bound_mass", "bound_count")

LEAST_CHANCE = 0.003
"""A target is out of reach if no birth comes as near to it in more than this share of seeds."""


def most_probable(cost: Any, start: Floats, bounds: Floats) -> tuple[Floats, float]:
    """The logarithms of a kernel's scales, each with a normal prior about its start.

    By their likelihood alone, a dozen members would have their scatter explained as wiggles.
    """
    from scipy.optimize import minimize

    def with_prior(logs: Floats) -> tuple[float, Floats]:
        (value, slope), pull = cost(logs), (logs - start) / KERNEL_DOUBT
        return value + pull @ pull / 2, slope + pull / KERNEL_DOUBT

    found = minimize(with_prior, start, jac=True, bounds=bounds)
    return found.x, found.fun


def gaussian_process(places: Floats, values: Floats) -> Any:
    """A plane, a smooth departure from it, and the scatter of seeds."""
    library = optional("sklearn.gaussian_process", "fit")
    kernels = library.kernels
    plane = kernels.ConstantKernel(3) * kernels.DotProduct(0.5, "fixed")
    bend = kernels.ConstantKernel(0.5) * kernels.RBF(0.6, "fixed")
    kernel = plane + bend + kernels.WhiteKernel(0.1, (1e-9, 10))
    model = library.GaussianProcessRegressor(kernel, optimizer=most_probable, normalize_y=True)
    return model.fit(places, values)


def offsets_of(name: str, endings: Floats, target: float) -> tuple[Floats, float]:
    """From the target, on a scale on which seeds scatter evenly, and that scale's unit there.

    An amount scatters as its root does, and is 0 where no cluster is left. Other positive columns
    scatter by a share of themselves.
    """
    if name in AMOUNTS and target > 0:
        return 2 * (np.sqrt(np.nan_to_num(endings) / target) - 1), target
    if target > 0 and np.nanmin(endings) > 0:
        return np.log(endings / target), target
    return endings - target, 1


class Emulator:
    """How far from the targets a birth ends, and how likely it is to leave a cluster at all.

    `endings` has a row for each member, which is NaN if no cluster is left. A seed that leaves more
    mass leaves a larger radius too, so each target is emulated from the birth and the earlier ones.
    """

    def __init__(self, places: Floats, endings: Floats, targets: Targets) -> None:
        is_left = np.asarray(np.isfinite(endings).all(axis=1))
        self._survival = None
        if not is_left.all():
            model = optional("sklearn.linear_model", "fit").LogisticRegression(C=100)
            self._survival = model.fit(places, is_left)
        self._freedom = np.count_nonzero(is_left) - places.shape[1] - 2

        values, errors = np.transpose(list(targets.values()))
        columns, units = zip(*map(offsets_of, targets, endings.T, values), strict=True)
        # Over these spans, the offsets are about as wide as the places.
        spans = 4 * np.nanstd(columns, axis=1) + 1e-12
        offsets, self._errors = np.transpose(columns) / spans, errors / units / spans
        self._models = []
        for k, column in enumerate(offsets.T):
            rows = np.isfinite(offsets[:, : k + 1]).all(axis=1)
            inputs = np.column_stack([places, offsets[:, :k]])
            self._models.append(gaussian_process(inputs[rows], column[rows]))

        scatter = np.sqrt([model.kernel_.k2.noise_level for model in self._models]) / 4
        self.scatter = scatter * spans * units
        """Between seeds that agree in the earlier targets, in the targets' units."""
        allowed = np.where(errors > 0, self._errors, scatter)
        self.misses = np.where(is_left, np.sum((offsets / allowed) ** 2, axis=1), np.inf)
        """The chi-square of each member. Its luck is known, so the targets' errors alone count."""

    def _chi_square(self, places: Floats) -> tuple[Floats, Floats]:
        """And the logarithm of the covariance's determinant, by the steps of a Kalman filter."""
        squares, volume = np.zeros((2, len(places)))
        likely = one_sigma_off = places
        for model, error in zip(self._models, self._errors, strict=True):
            mean, spread = model.predict(likely, return_std=True)
            variance = spread**2 + (model.predict(one_sigma_off) - mean) ** 2
            total = variance + error**2
            squares += mean**2 / total
            volume += np.log(total)
            offset = mean * error**2 / total
            likely = np.column_stack([likely, offset])
            doubt = error * np.sqrt(variance / total)
            one_sigma_off = np.column_stack([one_sigma_off, offset + doubt])
        return squares, volume

    def judge(self, places: Floats) -> tuple[Floats, Floats, Floats]:
        """The logarithm of the likelihood by Student's law and by Gauss's, and the chance that a
        seed misses by as much as the targets. Student's allows for the error of the scatter.
        """
        from scipy import stats

        squares, volume = self._chi_square(places)
        survival = 1 if self._survival is None else self._survival.predict_proba(places)[:, 1]
        width, freedom = len(self._models), self._freedom
        weight = np.log(survival + 1e-300) - volume / 2
        student = weight - (freedom + width) / 2 * np.log1p(squares / freedom)
        # With very few members, those tails would put any target within reach.
        chance = stats.f.sf(squares / width, width, max(freedom, 10))
        return student, weight - squares / 2, survival * chance


class Posterior:
    """It is evaluated all over the priors, and then again where nearly all of it lies."""

    def __init__(self, priors: Priors, emulator: Emulator) -> None:
        self.emulator = emulator
        cube = priors.spread(GRID_SIZE, seed=0)
        low, high = np.zeros(len(priors)), np.ones(len(priors))
        best_chance = 0
        for _ in range(3):
            self._quantiles = low + (high - low) * cube
            places = priors.places(priors.at(self._quantiles))
            self._logs, self._gaussian_logs, chance = emulator.judge(places)
            best_chance = max(best_chance, chance.max())
            likely = self._quantiles[self._logs > self._logs.max() - 10]
            margin = (high - low) * GRID_SIZE ** (-1 / len(priors))
            low = np.maximum(likely.min(axis=0) - margin, 0)
            high = np.minimum(likely.max(axis=0) + margin, 1)
        self.is_reached = bool(best_chance > LEAST_CHANCE)

    def draw(self, count: int, seed: int, to_run: bool = False) -> Floats:
        """Quantiles of the priors, spread evenly over the posterior.

        Those that are `to_run` leave out Student's long tails, where a run would teach little.
        """
        logs = self._gaussian_logs if to_run else self._logs
        order = np.argsort(self._quantiles[:, 0])
        below = np.cumsum(np.exp(logs - logs.max())[order])
        shares = (np.arange(count) + np.random.default_rng(seed).uniform(size=count)) / count
        drawn: Floats = self._quantiles[order[np.searchsorted(below, shares * below[-1])]]
        return drawn
