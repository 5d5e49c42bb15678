"""How snapshots, runs and surveys show themselves in a notebook."""

from __future__ import annotations

import base64
import io
from collections.abc import Mapping
from html import escape
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from ._folder import Run
    from ._snapshot import Snapshot
    from ._survey import Survey

MOST_VALUES = 6


def card(title: str, rows: Mapping[str, str], picture: str = "") -> str:
    left = 'style="text-align:left"'
    cells = "".join(
        f"<tr><th {left}>{escape(name)}</th><td {left}>{escape(value)}</td></tr>"
        for name, value in rows.items()
    )
    return (
        '<div style="display:flex;flex-wrap:wrap;gap:1.5em;align-items:flex-start">'
        f"<div><strong>{escape(title)}</strong><table>{cells}</table></div>{picture}</div>"
    )


def picture_of(stars: Snapshot) -> str:
    from matplotlib.figure import Figure

    from .plot import cluster

    if not stars.mass.any():
        return ""
    figure = Figure(figsize=(3.9, 3.7), layout="constrained")
    cluster(stars, figure.subplots())
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=120)
    data = base64.b64encode(image.getvalue()).decode()
    return f'<img width="310" alt="The stars" src="data:image/png;base64,{data}">'


def amount(value: float, unit: str) -> str:
    return f"{value:,.5g}" + ("" if unit == "nbody" else f" {unit}")


def facts_of(stars: Snapshot) -> dict[str, str]:
    from ._profiles import lagrangian_radii

    units = stars.units

    def tally(some: Snapshot) -> str:
        return f"{len(some):,}, of mass {amount(some.mass.sum(), units.mass)}"

    rows = {"Time": amount(stars.time, units.time), "Stars": tally(stars)}
    names = stars.component if stars.stellar_type is None else stars.stellar_type_name
    kinds, counts = np.unique(np.asarray(names), return_counts=True)
    if len(kinds) > 1:
        for row in np.argsort(-counts, kind="stable")[:MOST_VALUES]:
            rows[str(kinds[row])] = f"{counts[row]:,}"
    members = stars if stars.bound is None else stars[stars.bound]
    if stars.bound is not None:
        rows["Members"] = tally(members)
    if members.mass.any():
        radius = amount(lagrangian_radii(members, [0.5])[0], units.length)
        rows["Half-mass radius"] = radius + " (members)" * (len(members) < len(stars))
    rows["Units"] = "Msun, pc, km/s and Myr" if units.physical else "N-body, with G = 1"
    return rows


def of_stars(stars: Snapshot, title: str, more: Mapping[str, str] | None = None) -> str:
    return card(title, facts_of(stars) | dict(more or {}), picture_of(stars))


def of_run(run: Run) -> str:
    if len(run) == 0:
        return card(f"Run {run.path}", {"Snapshots": "none yet"})
    first, last = run[0], run[-1]
    span = f"{first.time:,.5g} to {amount(last.time, last.units.time)}"
    rows = {"Snapshots": f"{len(run):,}, from {span}"}
    if len(errors := run.diagnostics.get("energy_error", ())) > 0:
        rows["Energy error"] = f"{np.abs(errors).max():.1e} at most"
    rows["Events"] = f"{len(run.events['kind']):,}"
    return card(f"Run {run.path}", rows | facts_of(last), picture_of(last))


def of_survey(survey: Survey) -> str:
    rows = {"Runs": f"{len(survey):,}"}
    for name, count in zip(*np.unique(survey.status, return_counts=True), strict=True):
        rows[str(name)] = f"{count:,}"
    for key, column in survey.parameters.items():
        values = [str(value) for value in dict.fromkeys(column.tolist())]
        if len(values) > MOST_VALUES:
            values = [*values[:2], "…", f"{values[-1]} ({len(values):,} values)"]
        rows[key] = ", ".join(values)
    return card(f"Survey {survey.path}", rows)
