"""The birth conditions that end at a cluster's present state."""

import sys
import time
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import _compiled
from .._drive import prior_texts, survey
from .._ecosystem import optional
from .._errors import AccuracyError, InputError, StoppedEarly
from .._given import path_of
from .._simulation import Simulation
from .._survey import Survey, open_survey
from .._types import Floats, PathLike
from ._members import Members
from ._posterior import Emulator, Posterior
from ._priors import Priors, usual_priors
from ._result import Fit, write_results
from ._targets import ON_THE_SKY, Targets, chosen_targets, endings_of

__all__ = ["Fit", "fit"]

MEMBERS_FOR_EACH_PRIOR = 12
MOST_MEMBERS = 2000
SAMPLES = 4000


def check_at_ends(scenario: Any, settings: dict[str, Any], priors: Priors, aims: Targets) -> None:
    """Refuses now what would otherwise stop the fit after its first runs."""
    for quantile in (1, 0):
        birth = {law.key: law.text_at(quantile) for law in priors.laws}
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", RuntimeWarning)  # The members will give them.
                columns = Simulation(scenario, settings | birth).diagnostics
        except InputError as error:
            raise InputError(str(error).replace("--set: ", "at an end of the priors, ")) from error
    if unknown := [name for name in aims if name not in (*columns, *ON_THE_SKY)]:
        raise InputError(
            f"{unknown[0]} cannot be a target; they are {', '.join([*ON_THE_SKY, *columns])}"
        )


def seconds_of(limit: Any) -> float:
    from astropy import units as u

    try:
        return np.inf if limit is None else float(u.Quantity(limit, "s").value)
    except (TypeError, ValueError) as error:
        raise InputError(f"wall_limit is {limit!r}, but must be a time such as 23h") from error


def next_round(priors: Priors, found: Posterior | None, done: int, count: int, seed: int) -> Floats:
    """The first covers the priors. Three more close in on the posterior."""
    if found is None:
        size = min(max(3 * count // 8, 2 * len(priors) + 4), count - done)
        return priors.spread(done + size, seed)[done:]
    size = min(-(-5 * count // 24), count - done)
    return found.draw(size, seed + done, to_run=True)


def posterior_of(
    priors: Priors, births: Floats, endings: Floats, aims: Targets
) -> Posterior | None:
    """None while too few members have ended with a cluster."""
    if np.isfinite(endings).all(axis=1).sum() < len(priors) + 3:
        return None
    return Posterior(priors, Emulator(priors.places(births), endings, aims))


def fit(
    scenario: PathLike | Mapping[str, Any],
    output: PathLike,
    *,
    priors: Mapping[str, str] | None = None,
    targets: Mapping[str, Any] | None = None,
    members: int | None = None,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    quiet: bool = False,
    **options: Any,
) -> Fit:
    """Find the values of the keys in `priors` with which the scenario ends at the `targets`.

    `priors` is as in `survey`, and `targets` has a value, or a value and its error, for columns of
    the diagnostics. `cluster.like` gives defaults for both. The `members` run as a survey in the
    folder `output`, and the same call goes on with it. The rest is as in `survey`.

    Targets that no birth in the priors reaches give a RuntimeWarning.
    """
    deadline = time.monotonic() + seconds_of(options.pop("wall_limit", None))
    folder, settings = path_of(output), dict(settings or {})
    facts = _compiled.module().describe_scenario(*_compiled.scenario_arguments(scenario, settings))
    aims = chosen_targets(facts, targets or {})
    texts = prior_texts(priors or usual_priors(facts, aims))
    laws = Priors(texts)
    count = MEMBERS_FOR_EACH_PRIOR * len(laws) if members is None else members
    count = _compiled.whole_number("members", count, 4 * len(laws) + 4, MOST_MEMBERS)
    check_at_ends(scenario, settings, laws, aims)
    optional("sklearn", "fit")
    drawn = Members(laws)
    if not overwrite:
        drawn.read(folder)
    if not quiet:
        wanted = [f"{name} = {value:.4g} +- {error:.2g}" for name, (value, error) in aims.items()]
        print(f"Fitting {' and '.join(texts)}", file=sys.stderr)
        print(f"to {' and '.join(wanted)}, with {max(count, len(drawn))} members", file=sys.stderr)

    options |= {"settings": settings, "quiet": quiet, "together": True}

    def run_members(replaces: bool) -> Survey:
        vary = drawn.lists
        if not {"cluster.path", "cluster.stars"} & set(facts["keys"]):
            vary["cluster.seed"] = [facts["seed"] + k for k in range(len(drawn))]
        if np.isfinite(deadline):
            options["wall_limit"] = f"{max(deadline - time.monotonic(), 1e-3):.3f} s"
        try:
            return survey(scenario, folder, vary=vary, overwrite=replaces, **options)
        except AccuracyError:  # The survey has warned of each. One bad seed must not end the fit.
            return open_survey(folder)

    if len(drawn) == 0:
        drawn.add(next_round(laws, None, 0, count, facts["seed"]))
    while True:
        runs = run_members(overwrite)
        overwrite = False
        endings, has_ended = endings_of(runs, list(aims)), runs.status != "failed"
        if has_ended.sum() < len(runs) / 2:
            raise AccuracyError(f"most members have failed; {folder / 'survey.csv'} says why")
        found = posterior_of(laws, drawn.births[has_ended], endings[has_ended], aims)
        if len(drawn) >= count:
            break
        if time.monotonic() > deadline:
            raise StoppedEarly("stopped by the wall-clock limit; the same command goes on")
        drawn.add(next_round(laws, found, len(drawn), count, facts["seed"]))

    samples, scatter, best = np.empty((0, len(laws))), np.full(len(aims), np.nan), None
    if found is not None:
        scatter = found.emulator.scatter
        best = int(np.flatnonzero(has_ended)[found.emulator.misses.argmin()])
        if found.is_reached:
            samples = np.random.default_rng(0).permutation(laws.at(found.draw(SAMPLES, seed=0)))
    result = Fit(
        runs=runs,
        priors=dict(zip(laws.keys, laws.laws, strict=True)),
        targets=aims,
        births=dict(zip(laws.keys, drawn.births.T, strict=True)),
        endings=dict(zip(aims, endings.T, strict=True)),
        scatter=dict(zip(aims, scatter.tolist(), strict=True)),
        is_reached=len(samples) > 0,
        samples=dict(zip(laws.keys, samples.T, strict=True)),
        best_member=best,
    )
    write_results(result)
    if not result.is_reached:
        warnings.warn(str(result), RuntimeWarning, stacklevel=2)
    return result
