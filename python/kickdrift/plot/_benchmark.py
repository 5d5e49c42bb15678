"""The speeds that `kickdrift bench --json` measured."""

import json
import os
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from .._errors import InputError
from .._types import PathLike
from ._style import PALETTE, finish_graph, given_or_current, literal

PRECISION_COLOURS = dict(zip(("double", "mixed", "single"), PALETTE, strict=False))
MARKERS = {"leapfrog": "o", "nested": "D", "baseline": "x"}

# For each precision and method, and in it each N: the median, least and greatest rate.
Curves = dict[tuple[str, str], dict[int, list[float]]]


def read_report(path: PathLike) -> tuple[str, Curves]:
    curves: Curves = defaultdict(dict)
    try:
        report = json.loads(Path(path).read_bytes())
        for row in report["rows"]:
            curve = curves[row["precision"], "baseline" if row["baseline"] else row["integrator"]]
            rates = [float(row["interactions_per_second"][key]) for key in ("median", "min", "max")]
            # Of several launch shapes, the fastest stands.
            curve[int(row["n"])] = max(rates, curve.get(row["n"], rates))
        threads = f", threads: {report['threads']}" if report["backend"] == "cpu" else ""
        return f"{report['hardware']}{threads}", curves
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{os.fspath(path)} is not what `kickdrift bench --json` prints"
        ) from error


def benchmark(path: PathLike, ax: Axes | None = None) -> Axes:
    """Interactions a second against N, with the range of the repeats."""
    ax = given_or_current(ax)
    hardware, curves = read_report(path)
    for (precision, method), curve in curves.items():
        sizes = sorted(curve)
        median, least, greatest = np.array([curve[n] for n in sizes]).T
        (line,) = ax.plot(
            sizes,
            median,
            color=PRECISION_COLOURS.get(precision),
            marker=MARKERS.get(method, "s"),
            linestyle={"baseline": ":", "nested": "--"}.get(method, "-"),
            label=literal(f"{method}, {precision}"),
        )
        ax.fill_between(sizes, least, greatest, color=line.get_color(), alpha=0.15, linewidth=0)
    ax.set_xscale("log", base=2)
    ax.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    ax.set_ylim(bottom=0)
    ax.yaxis.set_major_formatter(ticker.EngFormatter())
    ax.set_title(literal(hardware))
    ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return finish_graph(ax, "number of stars", "interactions per second")
