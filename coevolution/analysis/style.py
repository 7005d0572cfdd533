"""The look that all figures share. It changes none of Matplotlib's global settings."""

from collections.abc import Sequence, Sized
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

#: Okabe and Ito's colours, which stay distinct for colour-blind readers. A game's sides take them in order.
COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MUTED, FAINT = "#6b7280", "#e5e7eb"
#: Narrow enough that its text can be read when it is scaled to a phone.
WIDTH = 5.4
#: For a cloud of points behind a line.
DOTS: dict[str, Any] = {"s": 7, "alpha": 0.35, "linewidths": 0, "rasterized": True}


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def literal(text: str) -> str:
    """A user's text, safe from being read as mathematics."""
    return text.replace("$", r"\$")


def dot(values: Sized) -> str:
    """A marker for a line, which would be invisible without one if it has a single point."""
    return "o" if len(values) == 1 else ""


def panels(
    count: int, xlabel: str, ylabel: str, *, height: float, shared: bool = True
) -> tuple[Figure, Sequence[Axes]]:
    """A figure with `count` axes, one above another, that by default share their x axis."""
    figure = Figure((WIDTH, height), layout="constrained")
    column = [_styled(axes) for axes in figure.subplots(count, sharex=shared, squeeze=False).flat]
    for axes in column:
        axes.set_ylabel(literal(ylabel))
    column[-1].set_xlabel(literal(xlabel))
    return figure, column


def side_by_side(
    titles: Sequence[str], xlabel: str, ylabel: str, *, height: float = 3.5
) -> tuple[Figure, Sequence[Axes]]:
    """A figure with axes for each title, in a row."""
    figure = Figure((WIDTH, height), layout="constrained")
    row = [_styled(axes) for axes in figure.subplots(1, len(titles), squeeze=False).flat]
    for axes, title in zip(row, titles, strict=True):
        axes.set_title(literal(title), fontsize=10)
    row[0].set_ylabel(literal(ylabel))
    figure.supxlabel(literal(xlabel), fontsize=10)
    return figure, row


def chart(xlabel: str, ylabel: str, *, height: float = 3.5) -> tuple[Figure, Axes]:
    figure, (axes,) = panels(1, xlabel, ylabel, height=height)
    return figure, axes


def _styled(axes: Axes) -> Axes:
    axes.set_prop_cycle(color=COLOURS)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(MUTED)
    axes.tick_params(color=MUTED, labelsize=9)
    axes.grid(color=FAINT, linewidth=0.6)
    axes.set_axisbelow(True)
    return axes


def whole_numbers(axes: Axes, which: str = "x") -> None:
    """Tick the axes named only at whole numbers, as generations and turns are."""
    for name in which:
        locator = MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        getattr(axes, f"{name}axis").set_major_locator(locator)


def colour_bar(image: ScalarMappable, beside: Sequence[Axes], label: str, ticks: str, **placing: Any) -> None:
    """The key to an image's colours. `ticks` formats a value `x`."""
    for axes in beside:
        axes.grid(False)
    numbers = StrMethodFormatter(ticks)
    bar = beside[0].figure.colorbar(image, ax=beside, label=literal(label), format=numbers, **placing)
    bar.minorticks_off()
    bar.ax.tick_params(color=MUTED, labelsize=9)
    bar.outline.set_visible(False)


def percentages(axes: Axes, *, whole_range: bool = True) -> None:
    """Make the y axis run from 0% to 100%, or only as high as what is drawn."""
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylim((-0.02, 1.02) if whole_range else (0, 1.05 * axes.get_ylim()[1]))


def legend(figure: Figure, columns: int = 3) -> None:
    """One entry for each label in the figure, above the axes, where it hides no data."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    figure.legend(
        list(entries.values()),
        [literal(label) for label in entries],
        loc="outside upper center",
        ncols=columns,
        frameon=False,
        fontsize=9,
        columnspacing=1.2,
        handlelength=1.6,
    )
