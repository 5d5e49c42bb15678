"""The members of a fit beside its targets, and its posterior."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from .._inference import Fit
from ._bands import column_label
from ._style import PALETTE, finish_graph, label, literal


def members_beside_target(ax: Axes, found: Fit, key: str, name: str) -> None:
    (value, error), x, y = found.targets[name], found.births[key], found.endings[name]
    ax.axhspan(value - error, value + error, color=PALETTE[1], alpha=0.2, linewidth=0)
    ax.axhline(value, color=PALETTE[1], label="target")
    ax.plot(x, y, "o", color=PALETTE[0], markersize=4, label="members")
    if (gone := np.isnan(y)).any():
        along_bottom = ax.get_xaxis_transform()
        ax.plot(
            x[gone],
            0.03 + 0 * x[gone],
            "x",
            color="grey",
            label="no cluster",
            transform=along_bottom,
        )
    if (best := found.best_member) is not None:
        ax.plot(x[best], y[best], "*", color=PALETTE[3], markersize=14, label="nearest")


def posterior(ax: Axes, found: Fit, key: str) -> None:
    prior = found.priors[key]
    spacing = np.geomspace if prior.is_logarithmic else np.linspace
    edges = spacing(prior.at(0), prior.at(1), 41)
    ax.hist(found.samples[key], edges.tolist(), color=PALETTE[0], alpha=0.6)
    for end, dashes in zip(found.interval(key), (":", "-", ":"), strict=True):
        ax.axvline(end, color="black", linestyle=dashes, linewidth=1)
    ax.set_yticks([])
    if prior.is_logarithmic:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter(LogFormatter(minor_thresholds=(1.5, 0.4)))


def fit(found: Fit) -> Figure:
    """A column for each key: where the members end, and below that the posterior with its 90%."""
    rows, columns = len(found.targets) + 1, len(found.priors)
    figure = Figure(figsize=(1.5 + 4 * columns, 0.6 + 2.4 * rows), layout="constrained")
    verdict = "" if found.is_reached else ": no birth in the priors reaches the targets"
    figure.suptitle(literal(found.path.name) + verdict)
    axes = figure.subplots(rows, columns, sharex="col", squeeze=False)
    is_physical = "time_myr" in found.runs.diagnostics
    for column, (key, prior) in zip(axes.T, found.priors.items(), strict=True):
        for ax, name in zip(column, found.targets, strict=False):
            members_beside_target(ax, found, key, name)
            finish_graph(ax, "", column_label(name, is_physical))
        posterior(column[-1], found, key)
        finish_graph(column[-1], label(key, prior.unit) if prior.unit else key, "posterior")
    axes[0, 0].legend(frameon=False, fontsize="small")
    return figure
