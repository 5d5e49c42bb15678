"""Calling the executable."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from . import _toml
from ._errors import EXIT_CODES, MachineError
from ._given import in_unit, path_of
from ._types import PathLike

ERROR_PREFIX = "kickdrift: error: "
WARNING_PREFIX = "kickdrift: warning: "
PATH_KEYS = ("path", "tracks", "catalogue", "trajectory")
ERRORS = {code: error for error, code in EXIT_CODES.items()}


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


def setting_text(value: Any) -> str:
    return "default" if value is None else _toml.value_text(value)


def assignments(settings: Mapping[str, Any] | None) -> list[str]:
    """As --set takes them."""
    absolute = with_absolute_paths(settings or {})
    return [f"{key}={setting_text(value)}" for key, value in absolute.items()]


def flags(settings: Mapping[str, Any] | None = None, **options: Any) -> list[str]:
    """An option that is None or False is left out. Quantities are times."""
    words = [f"--set={each}" for each in assignments(settings)]
    for name, value in options.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        if hasattr(value, "unit"):
            value = f"{in_unit(name, value, 's')} s"
        if value is not None and value is not False:
            words.append(flag if value is True else f"{flag}={value}")
    return words


@contextmanager
def scenario_file(scenario: PathLike | Mapping[str, Any]) -> Iterator[str]:
    if not isinstance(scenario, Mapping):
        yield os.path.expanduser(scenario)
        return
    with tempfile.TemporaryDirectory(prefix="kickdrift-") as scratch:
        path = Path(scratch, "scenario.toml")
        path.write_text(_toml.document(with_absolute_paths(scenario)), encoding="utf-8")
        yield str(path)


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


def execute(arguments: list[str], quiet: bool, results: IO[str] | None = None) -> None:
    """Passes the command's lines on through sys.stderr, which is what a notebook shows.

    Its standard output goes to `results` instead, if that is given.
    """
    error = last_line = ""

    def relay(process: "subprocess.Popen[str]") -> None:
        nonlocal error, last_line
        for line in process.stderr or process.stdout or ():
            last_line = line.strip()
            if line.startswith(ERROR_PREFIX):
                error = last_line.removeprefix(ERROR_PREFIX)
            elif not quiet or line.startswith(WARNING_PREFIX):
                print(line, end="", file=sys.stderr, flush=True)

    with subprocess.Popen(
        [executable(), *arguments],
        stdin=subprocess.DEVNULL,
        stdout=results or subprocess.PIPE,
        stderr=subprocess.PIPE if results else subprocess.STDOUT,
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


def output_of(arguments: list[str]) -> str:
    """Of a short command."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as results:
        execute(arguments, quiet=True, results=results)
        results.seek(0)
        return results.read()
