"""Running the executable."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from . import _toml
from ._errors import AccuracyError, InputError, MachineError, StoppedEarly
from ._folder import Run, open_run
from ._given import in_unit, path_of
from ._survey import Survey, open_survey
from ._types import PathLike

ERROR_PREFIX = "kickdrift: error: "
WARNING_PREFIX = "kickdrift: warning: "
PATH_KEYS = ("path", "tracks", "catalogue", "trajectory")
ERRORS = {2: InputError, 3: AccuracyError, 75: StoppedEarly}


def run(
    scenario: PathLike | Mapping[str, Any],
    output: PathLike,
    *,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    quiet: bool = False,
    **options: str | int | None,
) -> Run:
    """Evolve a scenario into the folder `output`, and return the opened run.

    `scenario` is a TOML file, the name of a built-in one, or a dict with the file's structure.
    `settings` changes keys, as in {"cluster.n": 500}. `options` are the command's other flags:
    backend, device, threads, wall_limit and checkpoint_every.

    An interrupt makes the run write a checkpoint before KeyboardInterrupt is raised.
    """
    launch("run", scenario, output, flags(settings, options), overwrite, quiet)
    return open_run(output)


def survey(
    scenario: PathLike | Mapping[str, Any],
    output: PathLike,
    *,
    vary: Mapping[str, Iterable[Any]] | None = None,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    quiet: bool = False,
    **options: Any,
) -> Survey:
    """Evolve a grid of scenarios into the folder `output`, or go on with it, and return it opened.

    `vary` has the values of each key, as in {"cluster.seed": range(100)}. The rest is as in `run`.
    `options` may also have jobs, together=True, and draws with priors, as in
    priors={"cluster.n": "loguniform(500, 5000)"}.
    """
    lists = [f"--vary={key}={list_text(key, values)}" for key, values in (vary or {}).items()]
    lists += [f"--prior={text}" for text in prior_texts(options.pop("priors", None) or {})]
    lists += ["--together"] if options.pop("together", False) else []
    launch("survey", scenario, output, [*lists, *flags(settings, options)], overwrite, quiet)
    return open_survey(output)


def prior_texts(priors: Any) -> list[str]:
    if not isinstance(priors, Mapping):
        raise InputError('priors must be a dict, such as {"cluster.n": "loguniform(500, 5000)"}')
    return [f"{key}={law}" for key, law in priors.items()]


def list_text(key: str, values: Any) -> str:
    if isinstance(values, range) and values.step == 1:
        return f"{values.start}..{values.stop - 1}"
    if isinstance(values, str | Mapping) or not np.iterable(values):
        raise InputError(f"vary has {values!r} for {key}, but needs a list of values")
    return ",".join("default" if each is None else _toml.value_text(each) for each in values)


def launch(
    command: str,
    scenario: PathLike | Mapping[str, Any],
    output: PathLike,
    arguments: list[str],
    overwrite: bool,
    quiet: bool,
) -> None:
    arguments = [command, f"--output={os.path.expanduser(output)}", *arguments]
    if overwrite:
        arguments.append("--overwrite")
    with tempfile.TemporaryDirectory(prefix="kickdrift-") as scratch:
        if isinstance(scenario, Mapping):
            text = _toml.document(with_absolute_paths(scenario))
            scenario = Path(scratch, "scenario.toml")
            scenario.write_text(text, encoding="utf-8")
        execute([*arguments, "--", os.path.expanduser(scenario)], quiet)


def resume(
    folder: PathLike,
    *,
    settings: Mapping[str, Any] | None = None,
    quiet: bool = False,
    **options: PathLike | int | None,
) -> Run:
    """Continue a run from its checkpoint. `settings={"run.end": ...}` extends a finished one.

    With `from_`, a snapshot's number or file, and `output`, a new folder, it branches instead: the
    run is left as it is, any setting may change, and the branch is returned. With `output` alone,
    `folder` is itself the snapshot.
    """
    start, output = options.pop("from_", options.pop("from", None)), options.pop("output", None)
    arguments = flags(settings, options)
    if start is None and output is not None and path_of(folder).is_file():
        arguments += [f"--output={path_of(str(output))}", "--", str(path_of(folder))]
        execute(["resume", *arguments], quiet)
        return open_run(str(output))
    if (start is None) != (output is None):
        raise InputError("a branch needs both from_, its snapshot, and output, its folder")
    result = folder
    if start is not None:
        if isinstance(start, Integral) and int(start) < 0:
            start = from_the_end(folder, int(start))
        result = os.path.expanduser(str(output))
        arguments += [f"--from={os.path.expanduser(str(start))}", f"--output={result}"]
    execute(["resume", *arguments, "--", os.path.expanduser(folder)], quiet)
    return open_run(result)


def from_the_end(folder: PathLike, index: int) -> int:
    names = path_of(folder).glob("snapshot_[0-9]*.hdf5")
    numbers = sorted(int(name.stem.removeprefix("snapshot_")) for name in names)
    if len(numbers) < -index:
        raise InputError(f"there is no snapshot {index}: {folder} has {len(numbers)}")
    return numbers[index]


def with_absolute_paths(value: Any, key: str = "") -> Any:
    """A file is looked for beside its scenario; for a dict, that means the working folder."""
    if isinstance(value, Mapping):
        return {name: with_absolute_paths(each, str(name)) for name, each in value.items()}
    if isinstance(value, list | tuple) and value and isinstance(value[0], Mapping):
        return [with_absolute_paths(each) for each in value]
    is_path = isinstance(value, str | os.PathLike) and not isinstance(value, _toml.Verbatim)
    if is_path and key.rpartition(".")[2].lower() in PATH_KEYS:
        return value if value == "default" else path_of(value).absolute()
    return value


def flags(settings: Mapping[str, Any] | None, options: Mapping[str, Any]) -> list[str]:
    options = {
        name: f"{in_unit(name, value, 's')} s" if hasattr(value, "unit") else value
        for name, value in options.items()
    }
    given = {name.replace("_", "-"): value for name, value in options.items() if value is not None}
    return [f"--{name}={value}" for name, value in given.items()] + [
        f"--set={key}={_toml.value_text(value)}"
        for key, value in with_absolute_paths(settings or {}).items()
    ]


def executable() -> str:
    """The one that was installed with this package comes first, even if it is not on PATH."""
    name = os.environ.get("KICKDRIFT_EXECUTABLE") or "kickdrift"
    found = shutil.which(name, path=sysconfig.get_path("scripts")) or shutil.which(name)
    if found is None:
        raise MachineError(
            f"the executable {name} was not found; install the whole of kickdrift, or set "
            "KICKDRIFT_EXECUTABLE to its path"
        )
    return found


def execute(arguments: list[str], quiet: bool) -> None:
    """Passes the command's lines on through sys.stderr, which is what a notebook shows."""
    error = last_line = ""

    def relay(process: "subprocess.Popen[str]") -> None:
        nonlocal error, last_line
        for line in process.stdout or ():
            last_line = line.strip()
            if line.startswith(ERROR_PREFIX):
                error = last_line.removeprefix(ERROR_PREFIX)
            elif not quiet or line.startswith(WARNING_PREFIX):
                print(line, end="", file=sys.stderr, flush=True)

    with subprocess.Popen(
        [executable(), *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            relay(process)
        except BaseException:
            process.send_signal(signal.SIGINT)
            relay(process)
            process.wait()
            raise
    if process.returncode < 0:
        raise MachineError(f"kickdrift was ended by {signal.Signals(-process.returncode).name}")
    if process.returncode > 0:
        raise ERRORS.get(process.returncode, MachineError)(error or last_line)
