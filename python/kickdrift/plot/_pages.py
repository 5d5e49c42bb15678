"""Whole figures: a run on one page, and as a movie."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from matplotlib import animation
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from .._errors import InputError, MachineError
from .._folder import Run
from .._given import path_of
from .._profiles import Profile, density_profile, mass_function
from .._snapshot import Snapshot
from .._types import Floats, PathLike
from . import _curves, _lives, _orbits, _stars, _tails
from ._style import PALETTE, StyleName, literal, style_named

FEW_BODIES = 32
MOST_FRAMES = 600
MOST_CHANCE_PAIRS = 10
HARDEST_CHANCE_PAIR = 10  # In kT.


def ends_of(run: Run) -> tuple[Snapshot, Snapshot]:
    if len(run) == 0:
        raise InputError(f"{run.path} has no snapshot yet")
    return run[0], run[-1]


def on_orbit(stars: Snapshot) -> bool:
    return bool(stars.origin.any())


def members_of(stars: Snapshot) -> Snapshot:
    return stars if stars.bound is None else stars[stars.bound]


def compare_members(
    measure: Callable[[Snapshot, int], Profile], first: Snapshot, last: Snapshot, ax: Axes
) -> None:
    for stars, colour, name in ((first, "0.55", "start"), (last, PALETTE[0], "latest")):
        members = members_of(stars)
        if np.count_nonzero(members.mass * members.radius) > 1:
            bins = int(np.clip(np.sqrt(len(members)), 2, 16))
            _curves.profile(measure(members, bins), ax, color=colour, label=name)
            ax.legend(frameon=False, title="members")


def title_of(run: Run, last: Snapshot) -> str:
    count = "1 star" if len(last) == 1 else f"{len(last):,} stars"
    members = len(members_of(last))
    return f"{literal(run.path.resolve().name)}: {count}" + f", {members:,} bound" * (
        members < len(last)
    )


def page_of(
    run: Run, last: Snapshot, size: tuple[float, float], style: StyleName
) -> tuple[Figure, Figure | SubFigure]:
    """A figure, and the part of `size` that is free. Stars that shine get a row below it."""
    if last.temperature is None:
        figure = Figure(figsize=size, layout="constrained")
        return figure, figure
    row_height = 3.8
    figure = Figure(figsize=(size[0], size[1] + row_height), layout="constrained")
    page, row = figure.subfigures(2, squeeze=False, height_ratios=(size[1], row_height)).flat
    left, right = row.subplots(1, 2)
    _lives.hr_diagram(last, left, style=style)
    if np.any(run.mergers["time_myr"] <= last.time):
        _lives.mergers(run, right)
    else:
        compare_members(mass_function, run[0], last, right)
    return figure, page


def have_binaries_mattered(columns: Mapping[str, Floats]) -> bool:
    """Every cluster has a few soft pairs that come and go."""
    many = np.any(columns["binary_count"] > MOST_CHANCE_PAIRS)
    return bool(many or np.any(columns["hardest_binary_kt"] > HARDEST_CHANCE_PAIR))


def summary(run: Run, *, style: StyleName = "dark") -> Figure:
    """The newest snapshot and the history of the members on one page. Save it with `savefig`."""
    first, last = ends_of(run)
    if len(first) < FEW_BODIES:
        figure = Figure(figsize=(11, 5.2), layout="constrained")
        left, right = figure.subplots(1, 2)
        _orbits.orbits(run, left, style=style)
        _curves.energy_error(run, right, color=PALETTE[0])
    else:
        columns = run.diagnostics
        has_binaries = have_binaries_mattered(columns)
        size = (11.5, 8.8) if on_orbit(last) else (14, 7.6) if has_binaries else (13, 6.4)
        figure, page = page_of(run, last, size, style)
        if on_orbit(last):
            above, below = page.subfigures(2, squeeze=False, height_ratios=(1.8, 1)).flat
            panels = above.subplot_mosaic("AC")
            panels |= below.subplot_mosaic("BEFD" if has_binaries else "BED")
            _tails.tails(last, panels["C"], run=run, style=style)
        else:
            picture, graphs = page.subfigures(1, 2, squeeze=False).flat
            panels = picture.subplot_mosaic("A")
            panels |= graphs.subplot_mosaic("BC;DE;FF" if has_binaries else "BC;DE")
            compare_members(density_profile, first, last, panels["C"])
        _stars.cluster(last, panels["A"], style=style, run=run)
        _curves.lagrangian_radii(run, panels["B"])
        _curves.energy_error(run, panels["D"], color=PALETTE[0])
        _curves.bound_mass(run, panels["E"], color=PALETTE[0])
        if has_binaries:
            _curves.binaries(run, panels["F"])
    figure.suptitle(title_of(run, last), fontsize="x-large")
    return figure


def movie(run: Run, path: PathLike, *, fps: int = 15, style: StyleName = "dark") -> None:
    """Animate up to 600 evenly spaced snapshots, as a .gif, or with FFmpeg as an .mp4."""
    writers = {".gif": "pillow", ".mp4": "ffmpeg"}
    writer = writers.get(Path(path).suffix.lower())
    if writer is None:
        raise InputError(f"{os.fspath(path)} must end in .gif or .mp4")
    if not animation.writers.is_available(writer):
        raise MachineError("an .mp4 needs ffmpeg; install it, or ask for a .gif")
    first, last = ends_of(run)
    half_width = max(
        _stars.fitting_half_width(stars, _stars.jacobi_radius(run, stars))
        for stars in (first, last)
    )

    margin = 1 if style_named(style).has_scales else 0  # In inches, for the scale of density.
    width = (12 if on_orbit(last) else 6.4) + margin
    figure = Figure(figsize=(width, 6))
    panels = figure.subplots(1, 2 if on_orbit(last) else 1, squeeze=False)[0]
    # A fixed layout, or the panels would jump as their labels change.
    right = 0.97 if on_orbit(last) else 0.97 - margin / width
    figure.subplots_adjust(0.13 / len(panels), 0.09, right, 0.98, wspace=0.2 + 0.2 * margin)
    plane = _tails.widest_plane(last.position)
    film = animation.writers[writer](fps=fps)
    with film.saving(figure, os.fspath(path_of(path)), dpi=100):
        for index in np.linspace(0, len(run) - 1, min(len(run), MOST_FRAMES)).round():
            stars = run[int(index)]
            for ax in panels:
                ax.clear()
            _stars.cluster(stars, panels[0], half_width=half_width, style=style, run=run)
            if on_orbit(last):
                _tails.tails(stars, panels[1], plane=plane, run=run, style=style)
            film.grab_frame()
