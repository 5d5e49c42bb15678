"""Graphs of a run's diagnostics, and of profiles."""

from typing import Any

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.axes import Axes

from .._folder import Run
from .._profiles import Profile
from .._types import Floats
from ._style import PALETTE, finish_graph, given_or_current, label, unit_label


def history(run: Run) -> tuple[dict[str, Floats], Floats, str]:
    """The diagnostics, with their times and the label for those."""
    columns = run.diagnostics
    if "time_myr" in columns:
        return columns, columns["time_myr"], label("time", "Myr")
    return columns, columns["time_nbody"], label("time", "nbody")


def finish_history(ax: Axes, time: Floats, time_label: str, y_label: str) -> Axes:
    if len(time) > 1:
        ax.update_datalim([(time[0], 1)], updatey=False)
    ax.margins(x=0)
    ax.xaxis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    return finish_graph(ax, time_label, y_label)


def label_ends(ax: Axes, labels: list[str]) -> None:
    """Names the newest lines, which rise in order, at their right ends and clear of each other."""
    least_gap = np.ptp(np.log(ax.get_ylim())) / 18
    height = -np.inf
    for line, text in zip(ax.lines[-len(labels) :], labels, strict=True):
        x, y = np.transpose(line.get_xydata())
        x, y = x[y > 0], y[y > 0]  # A cluster that has dissolved has no radii.
        if len(x) > 0:
            end = np.mean(y[-(len(y) // 20 + 1) :])
            height = max(np.log(end), height + least_gap)
            ax.annotate(
                text,
                (x[-1], np.exp(height)),
                (3, 0),
                textcoords="offset points",
                va="center",
                color=line.get_color(),
                size="small",
                annotation_clip=False,
            )


def unit_in(columns: dict[str, Floats], physical_unit: str) -> str:
    return physical_unit if "time_myr" in columns else "nbody"


def energy_error(run: Run, ax: Axes | None = None, **line: Any) -> Axes:
    """The size of the relative energy error against time. Other keywords go to `ax.plot`."""
    ax = given_or_current(ax)
    columns, time, time_label = history(run)
    error = np.abs(columns["energy_error"])
    if np.any(error > 0):
        ax.set_yscale("log")
        error[error == 0] = np.nan
    ax.plot(time, error, **line)
    return finish_history(ax, time, time_label, "relative energy error")


def bound_mass(run: Run, ax: Axes | None = None, **line: Any) -> Axes:
    """The mass of the members against time. Other keywords go to `ax.plot`."""
    ax = given_or_current(ax)
    columns, time, time_label = history(run)
    ax.plot(time, columns["bound_mass"], **line)
    ax.update_datalim([(time[0], 0)] if len(time) else [])
    return finish_history(ax, time, time_label, label("bound mass", unit_in(columns, "Msun")))


def binaries(run: Run, ax: Axes | None = None) -> Axes:
    """The number of binaries against time, and on a second axis the hardest one's energy."""
    ax = given_or_current(ax)
    columns, time, time_label = history(run)
    ax.plot(time, columns["binary_count"], color=PALETTE[0], drawstyle="steps-mid", linewidth=1.2)
    ax.update_datalim([(time[0], 0)] if len(time) else [])
    ax.yaxis.set_major_locator(ticker.MaxNLocator(5, integer=True))
    finish_history(ax, time, time_label, "binaries")
    hardness = columns["hardest_binary_kt"]
    if np.any(hardness > 0):
        right = ax.twinx()
        right.plot(
            time, np.where(hardness > 0, hardness, np.nan), ".", color=PALETTE[1], markersize=3
        )
        right.set(yscale="log", xmargin=0)
        right.set_ylabel(label("hardest binary", "kT"), color=PALETTE[1])
        right.spines["top"].set_visible(False)
        ax.yaxis.label.set_color(PALETTE[0])
    return ax


def lagrangian_radii(run: Run, ax: Axes | None = None, *, members: bool = True) -> Axes:
    """The radii that hold fixed shares of the mass, and the core radius, against time.

    They are those of the `members`, or else of all stars with their tails.
    """
    ax = given_or_current(ax)
    columns, time, time_label = history(run)
    # Runs of release 0.1.0 have no radii of the members.
    members = members and bool(np.any(columns.get("bound_lagrangian_radius_90", 0) > 0))
    prefix = "bound_lagrangian_radius_" if members else "lagrangian_radius_"
    names = [name for name in columns if name.startswith(prefix)]
    colours = colormaps["viridis"](np.linspace(0, 0.8, len(names)))
    for name, colour in zip(names, colours, strict=True):
        ax.plot(time, columns[name], color=colour, linewidth=1.3)
    if np.any(columns[names[-1]] > 0):
        ax.set_yscale("log")
        ax.yaxis.set_minor_formatter(ticker.NullFormatter())
        if np.ptp(np.log10(ax.get_ylim())) < 2:
            ax.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        label_ends(ax, [f"{name.removeprefix(prefix)}%" for name in names])
    core = np.where(np.isnan(columns[names[-1]]), np.nan, columns["core_radius"])
    ax.plot(time, core, color=PALETTE[1], linewidth=1, label="core radius")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, frameon=False)
    ax.yaxis.set_major_formatter(ticker.FormatStrFormatter("%g"))
    title = "radii of members" if members else "Lagrangian radii"
    return finish_history(ax, time, time_label, label(title, unit_in(columns, "pc")))


def profile(measured: Profile, ax: Axes | None = None, **line: Any) -> Axes:
    """Any profile, with its counting errors. Other keywords go to `ax.plot`."""
    ax = given_or_current(ax)
    units = measured.units
    sun = unit_label("Msun")
    name, unit = {
        "density": ("density", sun + " pc$^{-3}$"),
        "surface_density": ("surface density", sun + " pc$^{-2}$"),
        "dispersion": ("velocity dispersion", "km/s"),
        "projected_dispersion": ("line-of-sight dispersion", "km/s"),
        "anisotropy": (r"anisotropy $\beta$", ""),
        "rotation": ("rotation speed", "km/s"),
        "mass_function": ("dN/dm", sun + "$^{-1}$"),
    }[measured.quantity]
    is_kinematic = measured.quantity not in ("density", "surface_density", "mass_function")

    filled = measured.counts > 0
    x, y = measured.centres[filled], measured.values[filled]
    if measured.errors is None:
        factor = 1 + 1 / np.sqrt(measured.counts[filled])
        low, high = y / factor, y * factor
    else:
        low, high = y - measured.errors[filled], y + measured.errors[filled]
    (drawn,) = ax.plot(x, y, **line)
    ax.fill_between(x, low, high, color=drawn.get_color(), alpha=0.2, linewidth=0)
    ax.set(xscale="log", yscale="linear" if is_kinematic else "log")
    ax.xaxis.set_major_formatter(ticker.FormatStrFormatter("%g"))
    if measured.quantity == "mass_function":
        x_label = label("stellar mass", units.mass)
    else:
        projected = measured.quantity in ("surface_density", "projected_dispersion", "rotation")
        x_label = label("projected radius" if projected else "radius", units.length)
    y_label = label(name, unit if units.physical else "nbody") if unit else name
    return finish_graph(ax, x_label, y_label)
