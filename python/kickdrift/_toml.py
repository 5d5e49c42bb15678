"""Python values as TOML, which the standard library does not write, and numbers out of it."""

import json
import os
from collections.abc import Mapping
from typing import Any

import tomli

from ._errors import InputError


class Verbatim(str):
    """A value as it was typed after --set."""


def value_text(value: Any) -> str:
    """On one line. An astropy quantity becomes a string with its unit, such as "2.0 pc"."""
    if isinstance(value, Verbatim):
        return value
    if hasattr(value, "to_value"):
        if value.ndim > 0:
            return value_text(list(value))
        unit = str(value.unit).replace(" ", "").replace("solMass", "Msun")
        unit = unit.replace("jupiterMass", "Mjup").replace("earthMass", "Mearth")
        return value_text(f"{float(value.value)!r} {unit}" if unit else float(value.value))
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(assignments(value)) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(value_text, value)) + "]"
    raise InputError(f"a scenario cannot hold {value!r}, which is a {type(value).__name__}")


def assignments(table: Mapping[str, Any]) -> list[str]:
    """Keys whose value is None are left to their defaults."""
    items = ((key, value) for key, value in table.items() if value is not None)
    return [f"{value_text(str(key))} = {value_text(value)}" for key, value in items]


def document(table: Mapping[str, Any]) -> str:
    return "".join(f"{line}\n" for line in assignments(table))


def stored_number(scenario: str, table: str, key: str, default: float) -> float:
    """From a scenario as a run stores it. The number may be in quotes. Of several clusters it is
    the first's."""
    found = tomli.loads(scenario).get(table, {})
    return float((found[0] if isinstance(found, list) else found).get(key, default))
