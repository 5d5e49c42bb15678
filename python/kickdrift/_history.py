"""What the log of events says of one star, and of all the mergers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = dict[str, NDArray[Any]]

MERGING_KINDS = ("collision", "common_envelope", "disruption", "gw_merger")


def rows_of(log: Table, rows: NDArray[Any]) -> Table:
    return {name: column[rows] for name, column in log.items()}


def in_order(log: Table) -> Table:
    """By when the events happened, which a log of release 0.2.0 has only in `encounter_time`."""
    log = dict(log)
    for unit in ("nbody", "myr"):
        if (true := log.get(f"encounter_time_{unit}")) is not None:
            log[f"time_{unit}"] = np.where(np.isnan(true), log[f"time_{unit}"], true)
    logged = log.get("logged_time_nbody", log["time_nbody"])
    logged = logged[np.isfinite(logged)]
    sign = -1 if len(logged) > 0 and logged[-1] < logged[0] else 1
    return rows_of(log, np.argsort(sign * log["time_nbody"], kind="stable"))


def has_merged(log: Table) -> NDArray[np.bool_]:
    if "other_mass_after" not in log:
        return np.zeros(len(log["id"]), dtype=bool)
    return np.asarray(np.isin(log["kind"], MERGING_KINDS) & np.isnan(log["other_mass_after"]))


def of_star(log: Table, star_id: int) -> Table:
    log = in_order(rows_of(log, log["kind"] != "steering"))
    first, other, third = log["id"], log["other_id"], log["third_id"]
    mergers = np.flatnonzero(has_merged(log))
    family = [star_id]
    for row in mergers:
        if other[row] == family[-1]:
            family.append(first[row])
    for row in mergers[::-1]:
        if first[row] in family and other[row] not in family:
            family.append(other[row])

    # Each star that leaves has a row of its own.
    is_shared = ~np.isin(log["kind"], ("removal", "ejection"))
    whose, is_told = np.zeros_like(first), np.zeros(len(first), dtype=bool)
    for star in reversed(family):
        is_named = np.ma.filled(other == star, False) | np.ma.filled(third == star, False)
        rows = (first == star) | (is_shared & is_named)
        whose[rows], is_told[rows] = star, True
    log["star_id"], log["partner_id"] = whose, other.copy()
    log["partner_id"][whose != first] = first[whose != first]
    return rows_of(log, is_told)


def mergers(log: Table) -> Table:
    log = in_order(log)
    unknown = np.full(len(log["id"]), np.nan)
    later = log.get("merger_time_myr", unknown)
    will_merge = np.isfinite(later) & np.ma.filled(log["id"] < log["other_id"], False)
    kept = ["id", "other_id", "mass", "other_mass", "stellar_type", "other_stellar_type"]
    table = {
        "time_myr": np.where(will_merge, later, log["time_myr"]),
        "kind": np.where(will_merge, "gw_merger", log["kind"]),
        "ejected": log.get("bound", unknown) == 0,
    } | {name: log[name] for name in kept}
    table = rows_of(table, has_merged(log) | will_merge)
    return rows_of(table, np.argsort(table["time_myr"], kind="stable"))
