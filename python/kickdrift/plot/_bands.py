"""The members of a survey, as medians with bands."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._errors import InputError
from .._survey import Survey
from ._curves import finish_history
from ._style import PALETTE, given_or_current, label, literal

SUMMARY_COLUMNS = ("bound_half_mass_radius", "core_radius", "bound_mass", "binary_count")


def column_label(column: str, is_physical: bool) -> str:
    name = column.replace("_", " ")
    unit = "pc" if "radius" in column and "mean_mass" not in column else None
    unit = "Msun" if column.endswith("_mass") or column.startswith("mean_mass") else unit
    return label(name, unit if is_physical else "nbody") if unit else name


def groups_of(runs: Survey, by: str | Sequence[str] | None) -> dict[str, list[int]]:
    """The rows of the members that share their values of the keys, under a name for the legend."""
    parameters = runs.parameters
    if by is None:
        by = [key for key in parameters if not key.endswith(".seed")]
    keys = [by] if isinstance(by, str) else by
    if unknown := [key for key in keys if key not in parameters]:
        raise InputError(f"{unknown[0]} is not varied; the survey has {', '.join(parameters)}")
    groups: dict[str, list[int]] = {}
    for row in range(len(runs)):
        name = ", ".join(f"{key.partition('.')[2] or key} = {parameters[key][row]}" for key in keys)
        groups.setdefault(name, []).append(row)
    return groups


def survey(
    runs: Survey,
    column: str = "bound_half_mass_radius",
    ax: Axes | None = None,
    *,
    by: str | Sequence[str] | None = None,
    band: tuple[float, float] = (16, 84),
) -> Axes:
    """A column of the diagnostics against time: the median, and a band between two percentiles.

    There is a curve for each value of the keys `by`, which are by default all the varied ones but
    the seeds. At each time it is taken over the members that have a value there.

    Late times therefore favour the clusters that last.
    """
    columns, times = runs.diagnostics, runs.times
    if not columns:
        raise InputError(f"no member of {runs.path} has any diagnostics yet")
    if column not in columns:
        raise InputError(
            f"there is no column {column!r}; the diagnostics have {', '.join(columns)}"
        )
    if not 0 <= band[0] <= band[1] <= 100:
        raise InputError(f"band is {band}, but must be two ascending percentiles from 0 to 100")
    groups = groups_of(runs, by)
    ax = given_or_current(ax)
    for number, (name, rows) in enumerate(groups.items()):
        values = columns[column][rows]
        known = np.isfinite(values).any(axis=0)
        low, median, high = levels = np.full((3, len(times)), np.nan)
        if known.any():
            levels[:, known] = np.nanpercentile(values[:, known], [band[0], 50, band[1]], axis=0)
        colour = PALETTE[number % len(PALETTE)]
        dashes = ("-", "--", ":")[number // len(PALETTE) % 3]
        ax.fill_between(times, low, high, color=colour, alpha=0.22, linewidth=0)
        ax.plot(times, median, color=colour, linestyle=dashes, label=literal(name))
    if 1 < len(groups) <= 3 * len(PALETTE):
        ax.legend(frameon=False, fontsize="small")
    is_physical = "time_myr" in columns
    time_label = label("time", "Myr" if is_physical else "nbody")
    return finish_history(ax, times, time_label, column_label(column, is_physical))


def survey_page(runs: Survey) -> Figure:
    figure = Figure(figsize=(10, 7), layout="constrained")
    figure.suptitle(f"{literal(runs.path.name)}: medians of {len(runs)} members, with 68% bands")
    for number, column in enumerate(SUMMARY_COLUMNS):
        legend = survey(runs, column, figure.add_subplot(2, 2, number + 1)).get_legend()
        if number > 0 and legend is not None:
            legend.remove()
    return figure
