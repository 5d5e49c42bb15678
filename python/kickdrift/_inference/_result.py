"""What a fit has found."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .._folder import Run
from .._survey import Survey
from .._types import Floats
from ._targets import Targets

BEST_NAME = "best.toml"
FIGURE_NAME = "fit.png"


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """What `fit` has found.

    Values of a key are in the unit of its prior, and the others in those of the diagnostics.
    """

    runs: Survey
    priors: dict[str, Any]
    targets: Targets
    """Each as a value and its error."""
    births: dict[str, Floats]
    """For each key, the value of every member."""
    endings: dict[str, Floats]
    """For each target, the value of every member. It is NaN where no cluster is left."""
    scatter: dict[str, float]
    """The scatter of each target between seeds that agree in the earlier targets."""
    is_reached: bool
    """Whether any birth in the priors ends at the targets. If not, there are no samples."""
    samples: dict[str, Floats]
    """Draws from the posterior, for each key."""
    best_member: int | None
    """The one that ends nearest to the targets, if enough end with a cluster."""

    @property
    def path(self) -> Path:
        return self.runs.path

    @property
    def best(self) -> Run:
        """The run of the best member."""
        if self.best_member is None:
            raise LookupError("no member is left with a cluster")
        return self.runs[self.best_member]

    def interval(self, key: str, share: float = 0.9) -> tuple[float, float, float]:
        """The lower end, the median and the upper end. They are NaN without samples."""
        shares = [(1 - share) / 2, 0.5, (1 + share) / 2]
        low, median, high = (
            np.quantile(self.samples[key], shares) if self.is_reached else [np.nan] * 3
        )
        return float(low), float(median), float(high)

    def _birth_line(self, key: str) -> str:
        prior, (low, median, high) = self.priors[key], self.interval(key)
        line = (
            f"  {key} = {median:.4g} {prior.unit}".rstrip()
            + f", and {low:.4g} to {high:.4g} at 90%"
        )
        if low < prior.at(0.02) or high > prior.at(0.98):
            line += "; that reaches an end of its prior"
        return line

    def _target_line(self, name: str) -> str:
        (value, error), endings = self.targets[name], self.endings[name]
        line = f"  {name} = {endings[self.best_member]:.4g}, for {value:.4g} +- {error:.2g}"
        if self.is_reached:
            return f"{line}; seeds scatter by {self.scatter[name]:.2g}"
        return f"{line}; the members span {np.nanmin(endings):.4g} to {np.nanmax(endings):.4g}"

    def __str__(self) -> str:
        if self.is_reached:
            lines = ["At birth:", *map(self._birth_line, self.priors)]
        else:
            lines = ["No birth in the priors reaches the targets."]
            if self.best_member is None:
                lines.append("Too few members end with a cluster to say which comes nearest.")
        if gone := np.count_nonzero(np.isnan(list(self.endings.values())).any(axis=0)):
            lines.append(f"{gone} of {len(self.runs)} members end with no cluster, or have failed.")
        if self.best_member is not None:
            birth = ", ".join(
                f"{key} = {self.runs.parameters[key][self.best_member]}" for key in self.priors
            )
            lines.append(f"The nearest is member {self.best_member} ({birth}), with")
            lines += map(self._target_line, self.targets)
        return "\n".join(lines)

    __repr__ = __str__


def write_results(found: Fit) -> None:
    from .. import plot

    numbers = {
        "is_reached": found.is_reached,
        "best_member": found.best_member,
        "targets": found.targets,
        "intervals": {key: found.interval(key) for key in found.priors if found.is_reached},
    }
    (found.path / "fit.json").write_text(json.dumps(numbers, indent=1), encoding="utf-8")
    plot.fit(found).savefig(found.path / FIGURE_NAME, dpi=120)
    (found.path / BEST_NAME).unlink(missing_ok=True)
    if found.is_reached:
        shutil.copyfile(found.best.path / "scenario.toml", found.path / BEST_NAME)
