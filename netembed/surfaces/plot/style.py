"""The look that the plots share. Matplotlib's global settings are left alone."""

from typing import Any

from matplotlib.axes import Axes


def prepare(
    ax: Axes | None, xlabel: str, ylabel: str, size: tuple[float, float] = (6, 3.6)
) -> Axes:
    """The given axes, or those of a new figure, with their labels."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(figsize=size, layout="constrained")[1]
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def literal(value: Any) -> str:
    """A user's text, which Matplotlib would otherwise read as a formula between dollar signs."""
    return str(value).replace("$", r"\$")


def legend(ax: Axes, *entries: Any, **options: Any) -> None:
    ax.legend(*entries, frameon=False, fontsize="small", **options)
