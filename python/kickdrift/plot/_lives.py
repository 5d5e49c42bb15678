"""Pictures of stars that evolve and merge."""

import itertools

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from .._errors import InputError
from .._folder import Run
from .._history import has_merged, rows_of
from .._snapshot import Snapshot
from .._stellar_types import StellarType
from ._colours import true_colours
from ._curves import finish_history, unit_in
from ._curves import history as curves_of
from ._sky import dot_area, stamp_time, thinned
from ._style import PALETTE, StyleName, given_or_current, label, style_named

MERGERS = {
    "collision": ("stars collide", "o"),
    "common_envelope": ("in a common envelope", "s"),
    "disruption": ("a star is disrupted", "^"),
    "gw_merger": ("by gravitational waves", "*"),
}


def hr_diagram(stars: Snapshot, ax: Axes | None = None, *, style: StyleName = "dark") -> Axes:
    """Luminosity against temperature, in true colours, without neutron stars and black holes."""
    if stars.stellar_type is None or stars.luminosity is None or stars.temperature is None:
        raise InputError("these stars have no luminosities: the run needs [stellar_evolution]")
    ax, colours = given_or_current(ax), style_named(style)
    shines = (stars.stellar_type < StellarType.NEUTRON_STAR) & (stars.luminosity > 0)
    rows = np.flatnonzero(shines)[thinned(len(stars))]
    ax.set(xscale="log", yscale="log", facecolor=colours.ground)
    ax.scatter(
        stars.temperature[rows],
        stars.luminosity[rows],
        s=3 * dot_area(len(rows)),
        c=true_colours(stars.temperature[rows]),
        edgecolors=colours.outline,
        linewidths=0.3,
        rasterized=True,
    )
    hottest = stars.temperature[rows].max(initial=10_000)
    ax.set_xlim(1.5 * hottest, stars.temperature[rows].min(initial=3000) / 1.2)
    ax.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.xaxis.set_minor_formatter(ticker.NullFormatter())
    ax.set(xlabel=label("temperature", "K"), ylabel=label("luminosity", "Lsun"))
    stamp_time(ax, colours, stars)
    return ax


def mergers(run: Run, ax: Axes | None = None) -> Axes:
    """When each pair merged, and its mass. Lines join a merger to the next of the same star."""
    log = run.mergers
    ax = given_or_current(ax)
    _, times, time_label = curves_of(run)
    log = rows_of(log, log["time_myr"] <= np.nanmax([*times, *run.events["time_myr"], -np.inf]))
    time, mass = log["time_myr"], log["mass"] + log["other_mass"]

    latest: dict[int, int] = {}
    for row, pair in enumerate(zip(log["id"], log["other_id"], strict=True)):
        for earlier in [latest[star] for star in pair if star in latest]:
            ax.plot(time[[earlier, row]], mass[[earlier, row]], color="0.6", linewidth=0.8)
        latest[pair[0]] = row
    for colour, (kind, (name, marker)) in zip(PALETTE, MERGERS.items(), strict=False):
        if (chosen := log["kind"] == kind).any():
            size = 11 if marker == "*" else 5
            ax.plot(time[chosen], mass[chosen], marker, color=colour, markersize=size, label=name)
    if (outside := log["ejected"]).any():
        rings = ax.plot(time[outside], mass[outside], "o", label="outside the cluster")[0]
        rings.set(markersize=14, markerfacecolor="none", markeredgecolor="0.6")
    if len(time) > 0:
        ax.set_yscale("log")
        ax.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        ax.yaxis.set_major_formatter("{x:g}")
        ax.yaxis.set_minor_formatter(ticker.NullFormatter())
        ax.set_ylim(mass.min() / 2, mass.max() * 2)
        ax.legend(fontsize="small")
    else:
        ax.text(0.5, 0.5, "no mergers", ha="center", transform=ax.transAxes)
    if len(times) > 1:
        ax.set_xlim(times[0], times[-1])
    return finish_history(ax, times, time_label, label("merging mass", "Msun"))


def history(run: Run, star_id: int, ax: Axes | None = None) -> Axes:
    """The masses of a star and of those that it merges with, and each event with its partner."""
    log = run.history(star_id)
    ax = given_or_current(ax)
    columns, times, time_label = curves_of(run)
    time = log["time_myr" if "time_myr" in columns else "time_nbody"]
    family = list(dict.fromkeys([star_id, *log["star_id"], *log["partner_id"][has_merged(log)]]))
    points: dict[int, list[tuple[float, float]]] = {star: [] for star in family}
    for stars in run:
        theirs = stars[np.isin(stars.ids, family)]
        for star, mass in zip(theirs.ids, theirs.mass, strict=True):
            points[star].append((stars.time, mass))
    for row, kind in enumerate(log["kind"]):
        for role in ("", "other_", "third_"):
            star = log[f"{role}id"][row]
            if star is np.ma.masked or star not in points or kind == "ejection":
                continue
            after = log.get(f"{role}mass_after", np.full(len(time), np.nan))[row]
            masses = (log[f"{role}mass"][row], after)
            points[star] += [(time[row], mass) for mass in masses if np.isfinite(mass)]

    lines = {}
    for star, colour in zip(family, itertools.cycle(PALETTE)):
        lines[star] = np.reshape(sorted(points[star], key=lambda point: point[0]), (-1, 2)).T
        ax.plot(*lines[star], color=colour, label=f"star {star}")
    for row, (star, partner) in enumerate(zip(log["star_id"], log["partner_id"], strict=True)):
        place = time[row], np.interp(time[row], *lines[star])
        text = log["kind"][row].replace("_", " ") + (
            "" if partner is np.ma.masked else f", {partner}"
        )
        ax.plot(*place, "o", color="0.6", markersize=4)
        is_above = row % 2 == 0
        ax.annotate(
            text,
            place,
            (0, 6 if is_above else -6),
            textcoords="offset points",
            rotation=90,
            fontsize="x-small",
            ha="center",
            va="bottom" if is_above else "top",
        )
    ax.margins(y=0.4)
    ax.legend(fontsize="small")
    return finish_history(ax, times, time_label, label("mass", unit_in(columns, "Msun")))
