"""A picture of the cluster."""

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from .._folder import Run
from .._given import in_unit
from .._profiles import Plane, axes_of
from .._snapshot import Snapshot
from .._stellar_types import StellarType
from .._types import Floats
from ._colours import true_colours
from ._curves import history
from ._sky import (
    Entries,
    dot,
    dot_area,
    frame_sky,
    legend_on_sky,
    require_stars,
    stamp_time,
    thinned,
)
from ._style import Style, StyleName, given_or_current, label, literal, style_named, unit_label

FEWEST_FOR_DENSITY = 100
CELLS = 256
DARK_KINDS = ("black holes", "neutron stars")
MASS_NORM = LogNorm(0.25, 16)


def jacobi_radius(run: Run | None, stars: Snapshot) -> float:
    """From the row of diagnostics that is nearest in time, or 0 if there is none."""
    if run is None:
        return 0
    columns, times, _ = history(run)
    if len(times) == 0:
        return 0
    return float(np.nan_to_num(columns["jacobi_radius"][np.abs(times - stars.time).argmin()]))


def fitting_half_width(stars: Snapshot, tidal_radius: float = 0) -> float:
    """Shows most members, whatever has escaped, and the Jacobi circle unless it dwarfs them."""
    members = 0 if stars.bound is None else np.count_nonzero(stars.bound)
    if tidal_radius > 0 and members <= 10:
        return 1.5 * tidal_radius
    radius = stars.radius[stars.bound] if members > 10 else stars.radius
    half_width = 1.25 * float(np.quantile(radius, 0.9)) or 1.0
    return max(half_width, 1.1 * tidal_radius) if tidal_radius < 3 * half_width else half_width


def blurred(points: Floats, weights: Floats | None, half_width: float) -> tuple[Floats, int]:
    """The weight per area, blurred until single stars merge, and the number of stars in view."""
    span = (-half_width, half_width)
    cells = np.histogram2d(points[:, 1], points[:, 0], CELLS, (span, span), weights=weights)[0]
    count = max(int(np.count_nonzero(np.abs(points).max(axis=1) <= half_width)), 1)
    width = CELLS * np.clip(0.45 / count ** (1 / 3), 0.005, 0.09)
    return gaussian_filter(cells, width, mode="constant") * (CELLS / (2 * half_width)) ** 2, count


def draw_density(
    ax: Axes, style: Style, stars: Snapshot, points: Floats, half_width: float
) -> None:
    is_measured = style.has_scales and stars.mass.any()
    density, count = blurred(points, stars.mass if is_measured else None, half_width)
    if not density.any():
        return
    image = ax.imshow(
        np.maximum(density, 1e-4 * density.max()) if is_measured else np.sqrt(density),
        style.density,
        origin="lower",
        extent=(-half_width, half_width, -half_width, half_width),
        interpolation="bilinear",
    )
    if not is_measured:
        # The glow of few stars is dim, so that they stand out from it.
        image.set_clim(vmax=np.sqrt(density.max()) / np.clip(np.log10(count) / 4, 0.5, 1))
        return
    image.set_norm(LogNorm(density.max() / 300, density.max()))
    unit = unit_label("Msun") + " pc$^{-2}$" if stars.units.physical else "nbody"
    bar = ax.inset_axes((1.02, 0, 0.03, 1))
    ax.figure.colorbar(image, bar, label=label("surface density", unit), format="%g")


def draw_ordinary(
    ax: Axes, style: Style, stars: Snapshot, points: Floats, rows: NDArray[np.bool_]
) -> Entries:
    typical = np.median(stars.mass[stars.mass > 0]) if stars.mass.any() else 1
    chosen = np.flatnonzero(rows)[thinned(len(stars))]
    mass = stars.mass[chosen]
    shade = 1 if np.ptp(mass) > 0 else 2

    def look(masses: Floats) -> tuple[Floats, Floats]:
        weight = np.clip(masses / typical, 0.1, 100)
        return dot_area(len(stars)) * weight**0.7, style.mass(MASS_NORM(shade * weight))

    order = np.argsort(mass)
    area, colour = look(mass[order])
    alpha = 0.9 if len(stars) < 20_000 else 0.5
    x, y = points[chosen[order]].T
    ax.scatter(x, y, s=area, c=colour, alpha=alpha, linewidths=0, rasterized=True)
    if not style.has_scales or not mass.any():
        return []
    shown = round_masses(mass[mass > 0].min(), mass.max())
    unit = " " + unit_label("Msun") if stars.units.physical else ""
    return [
        (dot(size, each), f"{value:.3g}{unit}")
        for value, size, each in zip(shown, *look(shown), strict=True)
    ]


def draw_light(
    ax: Axes, style: Style, points: Floats, luminosity: Floats, temperature: Floats
) -> Entries:
    """Stars in their true colours, which are larger the brighter they are."""

    def area_of(light: Floats) -> Floats:
        return np.minimum(dot_area(len(points)) * 2 * np.maximum(light, 1e-3) ** 0.25, 120)

    shown = np.flatnonzero(luminosity > 0)[thinned(len(points))]
    shown = shown[np.argsort(luminosity[shown])]
    x, y = points[shown].T
    area, colour = area_of(luminosity[shown]), true_colours(temperature[shown])
    ax.scatter(x, y, s=area, c=colour, edgecolors=style.outline, linewidths=0.2, rasterized=True)
    if not style.has_scales:
        return []
    steps = np.array([1e-2, 1, 1e2, 1e4])
    return [
        (dot(size, style.faint), f"{value:g} {unit_label('Lsun')}")
        for value, size in zip(steps, area_of(steps), strict=True)
    ]


def kinds_of(stars: Snapshot) -> NDArray[np.str_]:
    """The stars' components, of which neutron stars and black holes are two more."""
    if stars.stellar_type is None or stars.temperature is None:
        return stars.component
    is_dark = [stars.stellar_type == StellarType.BLACK_HOLE]
    is_dark.append(stars.stellar_type == StellarType.NEUTRON_STAR)
    return np.select(is_dark, DARK_KINDS, stars.component)


def round_masses(low: float, high: float) -> Floats:
    """Up to four within the range, or else its ends."""
    ticks = np.asarray(ticker.LogLocator(subs=(1, 3), numticks=100).tick_values(low, high))
    ticks = ticks[(low <= ticks) & (ticks <= high)]
    return ticks[:: -(-len(ticks) // 4)] if len(ticks) > 1 else np.unique([low, high])


def cluster(
    stars: Snapshot,
    ax: Axes | None = None,
    *,
    plane: Plane = "xy",
    half_width: float | None = None,
    style: StyleName = "dark",
    run: Run | None = None,
) -> Axes:
    """The stars about their centre. Massive ones are larger and bluer; components are rings.

    Stars that have temperatures are in their true colours, and larger the brighter they are.

    The "light" style is for print, and has a legend of masses and a scale of surface density. With
    `run`, the Jacobi radius is drawn too.

    Neutron stars and black holes are rings too. Above 100,000 stars an even sample is drawn.
    """
    require_stars(stars)
    ax, colours = given_or_current(ax), style_named(style)
    tidal_radius = jacobi_radius(run, stars)
    half_width = in_unit("half_width", half_width, stars.units.length) or fitting_half_width(
        stars, tidal_radius
    )
    points = (stars.position - stars.centre)[:, axes_of(plane)]
    if len(stars) >= FEWEST_FOR_DENSITY:
        draw_density(ax, colours, stars, points, half_width)

    kinds = kinds_of(stars)
    names, counts = np.unique(kinds, return_counts=True)
    # By name where possible, so that a kind keeps its look when the others have escaped.
    ordinary = "stars" if "stars" in names else names[counts.argmax()]
    if stars.luminosity is None or stars.temperature is None:
        entries = draw_ordinary(ax, colours, stars, points, kinds == ordinary)
    else:
        is_dark = np.isin(kinds, DARK_KINDS)
        light = np.where(is_dark, 0, stars.luminosity)
        entries = draw_light(ax, colours, points, light, stars.temperature)
        ordinary = "" if ordinary in DARK_KINDS else ordinary
    for k, name in enumerate(names[names != ordinary]):
        x, y = points[kinds == name].T
        edge = colours.palette[k % len(colours.palette)]
        rings = ax.scatter(x, y, s=min(4 * dot_area(len(x)), 24), c=colours.ground, edgecolors=edge)
        if np.any(np.maximum(np.abs(x), np.abs(y)) < half_width):
            entries.append((rings, literal(name)))
    if 0 < tidal_radius < np.sqrt(2) * half_width:
        circle = Circle((0, 0), tidal_radius, fill=False, color=colours.faint, linestyle="--")
        ax.add_patch(circle)
        entries.append((Line2D([], [], color=colours.faint, linestyle="--"), "Jacobi radius"))
    legend_on_sky(ax, colours, entries, "lower right")
    stamp_time(ax, colours, stars)
    return frame_sky(ax, colours, plane, stars.units.length, np.zeros(2), half_width)
