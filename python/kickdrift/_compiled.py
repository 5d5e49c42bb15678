"""The compiled module, which is loaded only when it is first needed."""

import functools
import importlib.util
import os
import threading
from collections.abc import Mapping
from importlib.machinery import PathFinder
from numbers import Integral
from pathlib import Path
from typing import Any

from . import _toml
from ._errors import InputError, MachineError
from ._executable import assignments, executable, with_absolute_paths
from ._version import __version__

NAME = "kickdrift._kickdrift"
ADVICE = "install the whole of kickdrift with pip, or run scripts/demo in a clone"
LOADING = threading.Lock()  # A second load, by another thread, would give a module with no types.


def module() -> Any:
    with LOADING:
        return loaded()


@functools.cache
def loaded() -> Any:
    """A wheel has it in the package. In a clone it is built beside the executable."""
    spec = importlib.util.find_spec(NAME)
    if spec is None:
        try:
            spec = PathFinder.find_spec(NAME, [str(Path(executable()).resolve().parent)])
        except MachineError:
            spec = None
    if spec is None or spec.loader is None:
        raise MachineError(f"kickdrift's compiled module for this Python was not found; {ADVICE}")
    try:
        found = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(found)
    except ImportError as error:
        raise MachineError(f"{spec.origin} cannot be loaded: {error}; {ADVICE}") from error
    if found.version != __version__:
        raise MachineError(f"{spec.origin} is of version {found.version}, not {__version__}")
    return found


def scenario_arguments(
    scenario: Any, settings: Mapping[str, Any] | None
) -> tuple[bytes, str | None, list[str]]:
    """A scenario as the module takes it: its name, its text if it is a dict, and its settings."""
    if isinstance(scenario, Mapping):
        name, text = "the scenario", _toml.document(with_absolute_paths(scenario))
    elif isinstance(scenario, str | os.PathLike):
        name, text = os.path.expanduser(scenario), None
    else:
        raise InputError("scenario must be a file, a name, a dict or a Snapshot")
    return os.fsencode(name), text, assignments(settings)


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(f"{name} is {value!r}, but must be a whole number from {least} to {most}")
    return int(value)
