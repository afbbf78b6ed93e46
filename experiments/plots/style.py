"""How policies, numbers and users' text look, in every figure."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from ..results import FAILED, NOT_APPLICABLE
from ..wording import as_text, one_line

MARKS = {FAILED: "failed", NOT_APPLICABLE: "n/a"}
INK, GREY, FAINT = "#1c2430", "#66707d", "#e4e7eb"
# Okabe and Ito's colour-blind-safe palette, with Tol's wine for the yellow that white paper hides.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#000000", "#882255")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^DvPX"


class Look(NamedTuple):
    color: str
    linestyle: str
    marker: str


def looks(policies: Iterable[str]) -> dict[str, Look]:
    """A look for each policy, by order of appearance. Past eight, dashes tell colours apart."""
    return {
        policy: Look(
            _COLOURS[number % len(_COLOURS)],
            _DASHES[number // len(_COLOURS) % len(_DASHES)],
            _MARKERS[number % len(_MARKERS)],
        )
        for number, policy in enumerate(dict.fromkeys(policies))
    }


def literal(value: Any, width: int = 40) -> str:
    """Text that Matplotlib shows as it is, losing its middle if it is longer than `width`.

    Matplotlib reads `$x$` as mathematics, and keeps a label that starts with `_` out of legends.
    """
    text = one_line(as_text(value))
    if len(text) > width:
        text = f"{text[: width // 2]}…{text[1 - width // 2 :]}"
    return re.sub("^_", " _", text).replace("$", r"\$")


def short_number(value: float, digits: int = 3) -> str:
    """As in 0.25, 950, 12.5k or 3M."""
    value = float(f"{value:.{digits}g}")
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"


def count_along(axis: Axis, whole: bool = False) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10], integer=whole))
    axis.set_major_formatter(lambda value, _: short_number(value, 6))


def count_by_ratios(axis: Axis) -> None:
    """Plain numbers on a logarithmic axis."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(lambda value, _: short_number(value, 6))


def name_along(axis: Axis, values: list[Any], most: int) -> None:
    """Label the positions 0, 1, ... with `values`, or with `most` of them."""
    step = -(-len(values) // most)
    axis.set_ticks(range(0, len(values), step), [literal(value, 28) for value in values[::step]])


def inches(ax: Axes) -> tuple[float, float]:
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi


def frame(ax: Axes, xlabel: str, ylabel: str) -> None:
    ax.set(xlabel=xlabel, ylabel=ylabel, axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color=FAINT, linewidth=0.6)
