"""From the members so far to the probability of every birth. A birth has a value of each key."""

import warnings
from typing import Any

import numpy as np

from .._ecosystem import optional
from .._types import Floats
from ._priors import Priors

GRID_SIZE = 2**14

LEAST_CHANCE = 0.003
"""A target is out of reach if no birth comes as near to it in more than this share of seeds."""


def gaussian_process(places: Floats, values: Floats) -> Any:
    """A plane, a smooth departure from it, and the scatter of seeds."""
    library = optional("sklearn.gaussian_process", "fit")
    kernels = library.kernels
    plane = kernels.ConstantKernel(10, (1e-2, 1e3)) * kernels.DotProduct(0.5, "fixed")
    bend = kernels.RBF(np.full(places.shape[1], 0.7), (0.3, 3))
    noise = kernels.WhiteKernel(0.1, (1e-6, 2))
    kernel = plane + kernels.ConstantKernel(0.5, (0.03, 30)) * bend + noise
    with warnings.catch_warnings():
        # A scale that ends at its bound is an answer, and no failure.
        warnings.simplefilter("ignore", optional("sklearn.exceptions").ConvergenceWarning)
        return library.GaussianProcessRegressor(kernel, normalize_y=True).fit(places, values)


class Emulator:
    """How far from the targets a birth ends, and how likely it is to leave a cluster at all.

    `endings` has a row for each member, which is NaN if no cluster is left.
    """

    def __init__(self, places: Floats, endings: Floats, values: Floats, errors: Floats) -> None:
        is_left = np.asarray(np.isfinite(endings).all(axis=1))
        self._survival = None
        if not is_left.all():
            model = optional("sklearn.linear_model", "fit").LogisticRegression(C=100)
            self._survival = model.fit(places, is_left)
        places, endings = places[is_left], endings[is_left]
        self.freedom = len(places) - places.shape[1] - 2

        # Masses and radii scatter by a share of themselves, so their logarithms are emulated.
        is_log = (values > 0) & (endings > 0).all(axis=0)
        scale = np.where(is_log, values, 1)
        offsets = endings - values
        offsets[:, is_log] = np.log(endings[:, is_log] / values[is_log])
        self._models = [gaussian_process(places, column) for column in offsets.T]
        self._errors = np.diag((errors / scale) ** 2 + 1e-12)

        # A seed that leaves more mass leaves a larger radius too. Few members make that uncertain.
        residuals = offsets - np.transpose([model.predict(places) for model in self._models])
        residuals /= np.linalg.norm(residuals, axis=0) + 1e-300
        self._correlation = residuals.T @ residuals * len(places) / (len(places) + 5)
        np.fill_diagonal(self._correlation, 1)

        scatter = np.sqrt([each.kernel_.k2.noise_level for each in self._models]) * offsets.std(0)
        self.scatter = scatter * scale
        """Between seeds, in the targets' units."""
        self.misses = np.full(len(is_left), np.inf)
        """The chi-square of each member. Its luck is known, so the targets' errors alone count."""
        allowed = np.where(errors > 0, errors / scale, scatter + 1e-12)
        self.misses[is_left] = np.sum((offsets / allowed) ** 2, axis=1)

    def _chi_square(self, offsets: Floats, spread: Floats) -> tuple[Floats, Floats]:
        """And the logarithm of the covariance's determinant."""
        covariance = spread[:, :, None] * self._correlation * spread[:, None, :] + self._errors
        solved = np.linalg.solve(covariance, offsets[..., None])[..., 0]
        return (offsets * solved).sum(axis=1), np.linalg.slogdet(covariance)[1]

    def judge(self, places: Floats) -> tuple[Floats, Floats]:
        """The likelihood's logarithm, and the chance that a seed misses by as much as the targets.

        The law is Student's, because the scatter is itself estimated from the members.
        """
        from scipy import stats

        predicted = np.array([model.predict(places, return_std=True) for model in self._models])
        squares, volume = self._chi_square(predicted[:, 0].T, predicted[:, 1].T)
        survival = 1 if self._survival is None else self._survival.predict_proba(places)[:, 1]
        width = len(self._models)
        logs = -(self.freedom + width) / 2 * np.log1p(squares / self.freedom) - volume / 2
        chance = stats.f.sf(squares / width, width, self.freedom)
        return logs + np.log(survival + 1e-300), survival * chance


class Posterior:
    """It is evaluated all over the priors, and then again where nearly all of it lies."""

    def __init__(self, priors: Priors, emulator: Emulator) -> None:
        self.emulator = emulator
        cube = priors.spread(GRID_SIZE, seed=0)
        low, high = np.zeros(len(priors)), np.ones(len(priors))
        best_chance = 0
        for _ in range(3):
            self._quantiles = low + (high - low) * cube
            self._logs, chance = emulator.judge(priors.places(priors.at(self._quantiles)))
            best_chance = max(best_chance, chance.max())
            likely = self._quantiles[self._logs > self._logs.max() - 10]
            margin = (high - low) * GRID_SIZE ** (-1 / len(priors))
            low = np.maximum(likely.min(axis=0) - margin, 0)
            high = np.minimum(likely.max(axis=0) + margin, 1)
        self.is_reached = bool(best_chance > LEAST_CHANCE)

    def draw(self, count: int, seed: int, power: float = 1) -> Floats:
        """Quantiles of the priors, from this power of the posterior. They are spread evenly."""
        order = np.argsort(self._quantiles[:, 0])
        below = np.cumsum(np.exp(power * (self._logs - self._logs.max()))[order])
        shares = (np.arange(count) + np.random.default_rng(seed).uniform(size=count)) / count
        drawn: Floats = self._quantiles[order[np.searchsorted(below, shares * below[-1])]]
        return drawn
