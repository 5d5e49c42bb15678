"""Which column holds which quantity."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._errors import InputError
from ._names import CARTESIAN, ORIGIN, REMAINDERS, SKY, SPHERICAL, Name, understand


@dataclass(frozen=True)
class Column:
    name: str
    """Empty in an array that has no names."""
    values: Any
    unit: Any = None
    """Text or an astropy unit, if the source gives one."""

    @property
    def is_vector(self) -> bool:
        return bool(np.shape(self.values)[1:] == (3,))


def column_of(name: str, data: Any) -> Column:
    unit = getattr(data, "unit", None)
    mask = getattr(data, "mask", False)
    values = np.ma.array(np.asarray(data), mask=False if callable(mask) else mask)
    return Column(str(name), values, None if unit is None or unit == "" else unit)


Columns = dict[str, Column]
Stated = str | Sequence[str] | Mapping[str, str] | None


def meanings(given: list[Column], stated: Stated) -> list[Name | None]:
    if isinstance(stated, str):
        words = re.split(
            r"\s*,\s*" if "," in stated or stated.count("=") == 1 else r"\s+", stated.strip()
        )
        if "=" not in stated:
            return meanings(given, words)
        return by_name(given, [(word.partition("=")[0], word.partition("=")[2]) for word in words])
    if isinstance(stated, Mapping):
        return by_name(given, list(stated.items()))
    if stated is None:
        return by_name(given, [])
    if len(stated) > len(given):
        raise InputError(f"{len(stated)} columns are stated, but it has {len(given)}")
    names = [understand(word, each.is_vector) for word, each in zip(stated, given, strict=False)]
    return names + [None] * (len(given) - len(names))


def by_name(given: list[Column], stated: list[tuple[str, str]]) -> list[Name | None]:
    """What the columns' own names mean, but for those of the (quantity, name) in `stated`."""
    chosen: dict[int, Name | None] = {}
    names = [column.name for column in given]
    for word, name in stated:
        if name not in names:
            raise InputError(f"it has no column {name!r}; its columns are {listed(given)}")
        k = names.index(name)
        chosen[k] = meant = understand(word, given[k].is_vector)
        if meant is None and word != "_":
            raise InputError(f"{word!r} is not a quantity that the column {name!r} can hold")
    taken = {name.quantity for name in chosen.values() if name}
    if taken & {"distance", "parallax"}:
        taken |= {"distance", "parallax"}
    own_names = [understand(column.name, column.is_vector) for column in given]
    own_names = [name and name._replace(unit=None) for name in own_names]
    return [
        chosen.get(k, None if name and name.quantity in taken else name)
        for k, name in enumerate(own_names)
    ]


def listed(given: list[Column]) -> str:
    names = [column.name for column in given]
    return ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")


def candidates(given: list[Column], stated: Stated) -> dict[str, list[Column]]:
    """For each quantity, the columns with the strongest claim to it."""
    claims: dict[str, dict[int, list[Column]]] = {}
    for k, (column, name) in enumerate(zip(given, meanings(given, stated), strict=True)):
        if np.shape(column.values)[1:] == (1,):
            column = replace(column, values=column.values[:, 0])
        if name is None or np.ndim(column.values) != 1 + column.is_vector:
            continue
        # One that the user states with the name comes first, and one in the column's name last.
        own = understand(column.name, column.is_vector)
        unit = name.unit or (own and own.unit if column.unit is None else column.unit)
        column = replace(column, name=column.name or f"column {k + 1}", unit=unit)
        parts = {name.quantity: column}
        if column.is_vector:
            axes = CARTESIAN[:3] if name.quantity == "position" else CARTESIAN[3:]
            parts = {a: replace(column, values=column.values[:, n]) for n, a in enumerate(axes)}
        for quantity, part in parts.items():
            claims.setdefault(quantity, {}).setdefault(name.rank, []).append(part)
    return {quantity: by_strength[min(by_strength)] for quantity, by_strength in claims.items()}


def needed(found: dict[str, list[Column]]) -> list[str]:
    """The sky comes first, because x, y and z beside it do not say where their zero is."""
    if found.keys() >= {"ra", "dec"} or (found.keys() & {"ra", "dec"} and "x" not in found):
        has_distance = "distance" in found and (
            "parallax" not in found or found["distance"][0].unit is not None
        )
        return ["mass", *SKY, "distance" if has_distance else "parallax"]
    if found.keys() >= set(SPHERICAL) and not found.keys() >= set(CARTESIAN):
        return ["mass", *SPHERICAL]
    return ["mass", *CARTESIAN, *(name for name in REMAINDERS + ORIGIN if name in found)]


def holds_stars(given: list[Column]) -> bool:
    found = candidates(given, None)
    return found.keys() >= set(needed(found))


def identify(given: list[Column], stated: Stated) -> Columns:
    if stated is None and not any(column.name for column in given):
        if len(given) != 7:
            raise InputError(
                f"its {len(given)} columns have no names; state them in order with --columns, as "
                "in id,m,x,y,z,vx,vy,vz"
            )
        stated = ["mass", *CARTESIAN]
    found = candidates(given, stated)
    wanted = needed(found)
    if missing := [quantity for quantity in wanted if quantity not in found]:
        has_both = "ra" in wanted and found.keys() >= {"mass", "ra", *CARTESIAN}
        raise InputError(
            f"no column for {', '.join(missing)} among {listed(given)}; name one with --columns, "
            f"as in {missing[0]}=NAME"
            + (
                f", or take x, y and z as they are with --columns _={found['ra'][0].name}"
                if has_both
                else ""
            )
        )
    wanted += sorted(found.keys() & {"id", "component", "stellar_type", "time"})
    for quantity in wanted:
        first, *others = found[quantity]
        if others:
            raise InputError(
                f"both {first.name} and {others[0].name} could be the {quantity}; choose with "
                f"--columns {quantity}={first.name}"
            )
        if len(first.values) != (count := len(found["mass"][0].values)):
            raise InputError(f"{first.name} has {len(first.values)} rows, but the mass has {count}")
    if count == 0:
        raise InputError("it holds no stars")
    return {quantity: found[quantity][0] for quantity in wanted}
