"""A mock Gaia catalogue, laid over observed stars. Each of the two is a table or a file."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._errors import InputError
from .._import._observed import observed
from .._types import Floats
from ._sky import dot, dot_area, thinned
from ._style import STYLES, finish_graph, given_or_current

OBSERVED_COLOUR = "#555555"

Layer = tuple[str, str, list[Floats]]


def layers(mock: Any, catalogue: Any, *columns: str) -> list[Layer]:
    """The name, the colour and the columns of what is drawn, from the bottom up."""
    found = []
    if catalogue is not None:
        found.append(("observed", OBSERVED_COLOUR, observed(catalogue, *columns)))
    style = STYLES["light"]
    if "bound" in getattr(mock, "colnames", ()):
        is_member = np.asarray(mock["bound"]).astype(str) == "True"
        found.append(("model: tails", style.escapers, observed(mock[~is_member], *columns)))
        found.append(("model: members", style.members, observed(mock[is_member], *columns)))
    else:
        found.append(("model", style.members, observed(mock, *columns)))
    if not any(len(values[0]) for _, _, values in found):
        raise InputError("there are no stars to draw")
    return [layer for layer in found if len(layer[2][0])]


def scatter_layers(ax: Axes, drawn: list[Layer], x_label: str, y_label: str) -> Axes:
    area = dot_area(sum(len(values[0]) for _, _, values in drawn))
    for name, colour, (x, y) in drawn:
        size, alpha = (4 * area, 0.3) if name == "observed" else (1.3 * area, 0.9)
        some = thinned(len(x))
        ax.scatter(x[some], y[some], size, colour, alpha=alpha, linewidths=0, rasterized=True)
    ax.legend(
        [dot(20, colour) for _, colour, _ in drawn],
        [name for name, _, _ in drawn],
        fontsize="small",
        loc="upper right",
    )
    return finish_graph(ax, x_label, y_label)


def frame_bulk(ax: Axes, drawn: list[Layer], share: float) -> None:
    """A square round the model's members that holds this share of every layer, but few runaways."""
    middle = np.median(drawn[-1][2], axis=1)
    reach = [np.abs(np.transpose(values) - middle).max(axis=1) for _, _, values in drawn]
    half_width = 1.2 * max(np.quantile(each, share) for each in reach) or 1
    ax.set_xlim(middle[0] - half_width, middle[0] + half_width)
    ax.set_ylim(middle[1] - half_width, middle[1] + half_width)


def sky(mock: Any, catalogue: Any = None, ax: Axes | None = None) -> Axes:
    """Right ascension and declination, with the tails, and with east to the left."""
    ax, drawn = given_or_current(ax), layers(mock, catalogue, "ra", "dec")
    middle = np.degrees(np.angle(np.exp(1j * np.radians(drawn[-1][2][0])).sum())) % 360
    for _, _, values in drawn:
        values[0] = middle + (values[0] - middle + 180) % 360 - 180
    scatter_layers(ax, drawn, "right ascension [deg]", "declination [deg]")
    frame_bulk(ax, drawn, 0.9)
    ax.set_xlim(*np.clip(ax.get_xlim(), middle - 180, middle + 180)[::-1])
    ax.set_ylim(*np.clip(ax.get_ylim(), -90, 90))
    ax.xaxis.set_major_formatter(lambda ra, _: f"{ra % 360:g}")
    return ax


def proper_motions(mock: Any, catalogue: Any = None, ax: Axes | None = None) -> Axes:
    """The proper motions of the members and of the nearby parts of the tails."""
    ax, drawn = given_or_current(ax), layers(mock, catalogue, "pm_ra_cosdec", "pm_dec")
    unit = "[mas yr$^{-1}$]"
    scatter_layers(ax, drawn, rf"$\mu_\alpha \cos\delta$ {unit}", rf"$\mu_\delta$ {unit}")
    frame_bulk(ax, [layer for layer in drawn if "tails" not in layer[0]] or drawn, 0.98)
    return ax


def colour_magnitude(
    mock: Any, catalogue: Any = None, ax: Axes | None = None, *, absolute: bool = True
) -> Axes:
    """G against BP - RP. An `absolute` one is from the parallax, and is not freed of extinction."""
    ax = given_or_current(ax)
    drawn = layers(mock, catalogue, "bp_rp", "g", *["parallax"] * absolute)
    for _, _, values in drawn if absolute else ():
        parallax = values.pop()
        values[1] = values[1] + 5 * np.log10(np.where(parallax > 0, parallax, np.nan) / 100)
    scatter_layers(
        ax, drawn, "BP \N{MINUS SIGN} RP [mag]", "$M_G$ [mag]" if absolute else "G [mag]"
    )
    ax.yaxis.set_inverted(True)
    return ax


def gaia(mock: Any, catalogue: Any = None) -> Figure:
    """The sky, proper motions and colours on one page. Within 1 kpc, magnitudes are absolute."""
    figure = Figure(figsize=(14, 4.8), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    sky(mock, catalogue, left)
    proper_motions(mock, catalogue, middle)
    (parallax,) = observed(mock, "parallax")
    colour_magnitude(mock, catalogue, right, absolute=bool(np.median(parallax) > 1))
    return figure
