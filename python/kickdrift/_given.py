"""Values as users pass them: paths with ~, quantities, masked arrays."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ._errors import InputError
from ._types import Floats, PathLike


def path_of(path: PathLike) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:  # It begins with a ~ that is nobody's home.
        return Path(path)


def refuse_masked(name: str, value: Any) -> None:
    """NumPy would quietly give the values that lie under a mask."""
    parts = value if isinstance(value, list | tuple) else [value]
    for part in parts:
        mask = getattr(part, "mask", None)
        if mask is not None and not callable(mask) and np.any(mask):
            raise InputError(f"{name} has masked values; fill them, or leave those stars out")


def quantity_of(name: str, text: str) -> Any:
    from astropy import units as u

    try:
        quantity = u.Quantity(text)
    except (TypeError, ValueError) as error:
        raise InputError(f'{name} is {text!r}, but must be a number, or as in "2 kpc"') from error
    return float(quantity) if quantity.unit == u.one else quantity


def unit_system(units: Any, known: Iterable[str]) -> str:
    """The one of `known` that is meant, whatever the case and the spaces."""
    by_letters = {name.lower(): name for name in known}
    if (found := by_letters.get(str(units).replace(" ", "").lower())) is None:
        names = " or ".join(f'"{name}"' for name in by_letters.values())
        raise InputError(f"units is {units!r}, but must be {names}")
    return found


def in_unit(name: str, value: Any, unit: str) -> Any:
    """Converts an astropy quantity or column, or each in a list. A bare number is so already.

    Text such as "2 kpc" is read as a quantity.
    """
    if isinstance(value, str):
        value = quantity_of(name, value)
    if isinstance(value, list | tuple):
        if all(isinstance(each, int | float) for each in value):
            return value
        return [in_unit(name, each, unit) for each in value]
    if getattr(value, "unit", None) is None:
        return value
    try:
        return getattr(value, "quantity", value).to_value("" if unit == "nbody" else unit)
    except ValueError as error:
        wanted = "bare" if unit in ("", "nbody") else unit
        raise InputError(f"{name} is in {value.unit}, which is not {wanted}") from error


def finite_array(name: str, value: Any, unit: str, shape: tuple[int, ...] | None) -> Floats:
    """In `unit`, as `in_unit` has it. Without a `shape`, any will do."""
    refuse_masked(name, value)
    value = in_unit(name, value, unit)
    try:
        if np.iscomplexobj(value):
            raise TypeError("it is complex")
        array = np.asarray(value, dtype=np.float64)
    except (OverflowError, TypeError, ValueError) as error:
        raise InputError(f"{name} is not an array of real numbers: {error}") from error
    if shape is not None and array.shape != shape:
        raise InputError(f"{name} has the shape {array.shape}, not {shape}")
    if not np.isfinite(array).all():
        row = f"[{np.argwhere(~np.isfinite(array))[0, 0]}]" if array.ndim else ""
        raise InputError(f"{name}{row} is not finite")
    return array
