"""The command `kickdrift plot`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from .._errors import InputError
from .._folder import DIAGNOSTICS_NAME, open_run
from .._observe import observe
from .._program import carry_out, new_parser
from .._read import load
from .._survey import TABLE_NAME, open_survey
from ._bands import survey_page
from ._benchmark import benchmark
from ._gaia import gaia
from ._pages import movie, summary
from ._stars import cluster
from ._style import STYLES, StyleName

PICTURE_SUFFIXES = (".png", ".pdf", ".svg", ".jpg")


def parser() -> argparse.ArgumentParser:
    result = new_parser(
        "plot", "Draw a run on one page or as a movie, a survey, one snapshot, or a benchmark."
    )
    result.add_argument(
        "source",
        type=Path,
        help="a run's or a survey's folder, a snapshot, or a .json from `bench --json`",
    )
    result.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help="a .png, .pdf, .svg or .jpg, or for a movie a .gif or .mp4 "
        "(default: summary.png or movie.gif in the folder, or a .png beside the file)",
    )
    result.add_argument(
        "--movie", dest="animated", action="store_true", help="animate the run's snapshots"
    )
    result.add_argument(
        "--gaia",
        dest="catalogue",
        nargs="?",
        const="",
        metavar="CATALOGUE",
        help="draw a snapshot, or a run's last, as Gaia sees it, over the stars of this file",
    )
    result.add_argument(
        "--style", choices=STYLES, default="dark", help="light is for print, and has scales"
    )
    return result


def figure_of(source: Path, style: StyleName) -> Figure:
    if (source / TABLE_NAME).is_file():
        return survey_page(open_survey(source))
    if source.is_dir():
        return summary(open_run(source), style=style)
    if source.suffix.lower() == ".json":
        figure = Figure(figsize=(8.5, 4.8), layout="constrained")
        benchmark(source, figure.subplots())
    else:
        figure = Figure(figsize=(7.6 if style == "light" else 6.8, 6.4), layout="constrained")
        is_of_run = (
            source.name.startswith("snapshot_") and source.with_name(DIAGNOSTICS_NAME).exists()
        )
        run = open_run(source.parent) if is_of_run else None
        cluster(load(source), figure.subplots(), style=style, run=run)
    return figure


def as_gaia_sees(source: Path, catalogue: str) -> Figure:
    snapshots = open_run(source) if source.is_dir() else [load(source)]
    if not snapshots:
        raise InputError(f"{source} has no snapshot yet")
    return gaia(observe(snapshots[-1], survey="gaia"), catalogue or None)


def draw(
    source: Path, output: Path | None, animated: bool, style: StyleName, catalogue: str | None
) -> Path:
    if not source.exists():
        raise InputError(f"{source} does not exist")
    if output is not None and not output.parent.is_dir():
        raise InputError(f"{output} cannot be written: there is no folder {output.parent}")
    if animated and catalogue is not None:
        raise InputError("--gaia draws one picture, and cannot go with --movie")
    if animated:
        output = output or source / "movie.gif"
        movie(open_run(source), output, style=style)
        return output
    name = "summary.png" if catalogue is None else "gaia.png"
    output = output or (source / name if source.is_dir() else source.with_suffix(".png"))
    if output.suffix.lower() not in PICTURE_SUFFIXES:
        raise InputError(f"{output} must end in one of {', '.join(PICTURE_SUFFIXES)}")
    figure = figure_of(source, style) if catalogue is None else as_gaia_sees(source, catalogue)
    figure.savefig(output, dpi=150)
    return output


def main(arguments: Sequence[str] | None = None) -> int:
    return carry_out(parser(), arguments, lambda **options: print(draw(**options)))
