"""The commands, as functions."""

import json
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ._errors import InputError
from ._executable import execute, flags, output_of, scenario_file, setting_text
from ._folder import Run, open_run
from ._given import path_of
from ._read import load
from ._snapshot import Snapshot
from ._survey import Survey, open_survey
from ._types import PathLike

Backend = Literal["auto", "cuda", "cpu"]


def run(
    scenario: PathLike | Mapping[str, Any],
    output: PathLike | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    quiet: bool = False,
    backend: Backend | None = None,
    device: int | None = None,
    threads: int | None = None,
    wall_limit: str | None = None,
    checkpoint_every: str | None = None,
    independent: bool = False,
) -> Run:
    """Evolve a scenario into the folder `output`, and return the opened run.

    `scenario` is a TOML file, the name of a built-in one, or a dict with the file's structure. A
    dict's values may be NumPy arrays, paths and astropy quantities, and its paths are relative to
    the working folder. `output` is runs/NAME by default, and a dict needs one.

    `settings` changes keys, as in `{"cluster.n": 500}`, and `None` restores a default. The other
    arguments are the flags of `kickdrift run`, as in `wall_limit="23h"`.

    Progress is printed as plain lines, which a notebook shows as they come. An interrupt makes the
    run write a checkpoint before `KeyboardInterrupt` is raised.
    """
    folder = folder_for(scenario, output, "")
    given = flags(settings, output=folder, overwrite=bool(overwrite), independent=independent)
    given += flags(backend=backend, device=device, threads=threads)
    given += flags(wall_limit=wall_limit, checkpoint_every=checkpoint_every)
    with scenario_file(scenario) as file:
        execute(["run", *given, "--", file], quiet)
    return open_run(folder)


def survey(
    scenario: PathLike | Mapping[str, Any],
    output: PathLike | None = None,
    *,
    vary: Mapping[str, Iterable[Any]] | None = None,
    together: bool = False,
    priors: Mapping[str, str] | None = None,
    draws: int | None = None,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    quiet: bool = False,
    jobs: int | None = None,
    backend: Backend | None = None,
    device: int | None = None,
    threads: int | None = None,
    wall_limit: str | None = None,
    checkpoint_every: str | None = None,
    independent: bool = False,
) -> Survey:
    """Evolve a grid of scenarios into the folder `output`, or go on with it, and return it opened.

    `vary` has the values of each key, as in `{"cluster.seed": range(100)}`. The grid has every
    combination, or with `together` the first value of each key, then the second, and so on.
    `draws` runs are drawn from `priors`, as in `{"cluster.n": "loguniform(500, 5000)"}`. `jobs`
    runs go at once. `output` is runs/NAME-survey by default, and the rest is as in `run`.
    """
    folder = folder_for(scenario, output, "-survey")
    given = [f"--vary={key}={list_text(key, values)}" for key, values in (vary or {}).items()]
    given += [f"--prior={text}" for text in prior_texts(priors or {})]
    given += flags(together=bool(together), draws=draws, jobs=jobs)
    given += flags(settings, output=folder, overwrite=bool(overwrite), independent=independent)
    given += flags(backend=backend, device=device, threads=threads)
    given += flags(wall_limit=wall_limit, checkpoint_every=checkpoint_every)
    with scenario_file(scenario) as file:
        execute(["survey", *given, "--", file], quiet)
    return open_survey(folder)


def resume(
    folder: PathLike,
    *,
    settings: Mapping[str, Any] | None = None,
    from_: int | PathLike | None = None,
    output: PathLike | None = None,
    quiet: bool = False,
    backend: Backend | None = None,
    device: int | None = None,
    threads: int | None = None,
    wall_limit: str | None = None,
    checkpoint_every: str | None = None,
    independent: bool = False,
) -> Run:
    """Continue a run from its checkpoint. `settings={"run.end": ...}` extends a finished one.

    With `output`, a new folder, it branches instead: the run is left as it is, any setting may
    change, and the branch is returned. It starts at `from_`, which is a snapshot's file or its
    number, counted from the end if negative, or at `folder` if that is itself a snapshot. The rest
    is as in `run`.
    """
    source = path_of(folder)
    if (from_ is None) != (output is None) and not (from_ is None and source.is_file()):
        raise InputError("a branch needs both from_, its snapshot, and output, its folder")
    start: Any = from_
    if isinstance(start, Integral) and int(start) < 0:
        start = from_the_end(source, int(start))
    branch = None if output is None else path_of(output)
    given = flags(settings, output=branch, from_=None if start is None else path_of(str(start)))
    given += flags(backend=backend, device=device, threads=threads, independent=independent)
    given += flags(wall_limit=wall_limit, checkpoint_every=checkpoint_every)
    execute(["resume", *given, "--", str(source)], quiet)
    return open_run(branch or source)


def init(
    scenario: PathLike | Mapping[str, Any], settings: Mapping[str, Any] | None = None
) -> Snapshot:
    """The stars that a scenario starts with. The arguments are as in `run`; it needs no end."""
    with tempfile.TemporaryDirectory(prefix="kickdrift-") as scratch:
        path = Path(scratch, "stars.hdf5")
        with scenario_file(scenario) as file:
            execute(["init", *flags(settings, output=path), "--", file], quiet=True)
        return replace(load(path), folder=None)


def info(path: PathLike, *, units: str | None = None, columns: str | None = None) -> dict[str, Any]:
    """What `kickdrift info --json` measures in a star file, or in a run's newest snapshot."""
    given = flags(json=True, units=units, columns=columns)
    return dict(json.loads(output_of(["info", *given, "--", str(path_of(path))])))


def scenarios() -> dict[str, str]:
    """The names of the built-in scenarios, each with a line that says what it is."""
    return dict(line.split(maxsplit=1) for line in output_of(["scenarios"]).splitlines())


def folder_for(
    scenario: PathLike | Mapping[str, Any], output: PathLike | None, ending: str
) -> Path:
    if output == "":
        raise InputError("output is empty, but must name a folder")
    if output is not None:
        return path_of(output)
    if isinstance(scenario, Mapping):
        raise InputError("a scenario that is a dict has no name, so it needs output, its folder")
    return Path("runs", Path(scenario).stem + ending)


def prior_texts(priors: Any) -> list[str]:
    if not isinstance(priors, Mapping):
        raise InputError('priors must be a dict, such as {"cluster.n": "loguniform(500, 5000)"}')
    return [f"{key}={law}" for key, law in priors.items()]


def list_text(key: str, values: Any) -> str:
    if isinstance(values, range) and values.step == 1:
        return f"{values.start}..{values.stop - 1}"
    if isinstance(values, str | Mapping) or not np.iterable(values):
        raise InputError(f"vary has {values!r} for {key}, but needs a list of values")
    return ",".join(map(setting_text, values))


def from_the_end(folder: PathLike, index: int) -> int:
    names = path_of(folder).glob("snapshot_[0-9]*.hdf5")
    numbers = sorted(int(name.stem.removeprefix("snapshot_")) for name in names)
    if len(numbers) < -index:
        raise InputError(f"there is no snapshot {index}: {folder} has {len(numbers)}")
    return numbers[index]
