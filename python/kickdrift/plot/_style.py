"""What the pictures share. Matplotlib's global settings are left to the user."""

from matplotlib.axes import Axes

NIGHT = "#070b18"
STARLIGHT = "#fff1dc"
PALETTE = ("#2f6fb7", "#e0762e", "#3a9d6e", "#c2415d", "#8461b5", "#8c6d4f")
BRIGHT_PALETTE = ("#5ce1e6", "#ff7eb6", "#ffd166", "#9cf27a", "#b9a3ff", "#ff9566")

UNIT_LABELS = {"Msun": r"M$_\odot$", "km/s": "km s$^{-1}$", "nbody": "N-body units"}


def given_or_current(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    import matplotlib.pyplot  # Only here, because importing it picks a window system.

    return matplotlib.pyplot.gca()


def unit_label(unit: str) -> str:
    return UNIT_LABELS.get(unit, unit)


def label(name: str, unit: str) -> str:
    return f"{name} [{unit_label(unit)}]"


def literal(text: str) -> str:
    """A user's text, which Matplotlib must not take for a formula."""
    return text.replace("$", r"\$")


def finish_graph(ax: Axes, x_label: str, y_label: str) -> Axes:
    ax.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    ax.grid(alpha=0.25, linewidth=0.6)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
