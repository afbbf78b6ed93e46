"""A measure's last value against one swept key."""

import numpy as np
from matplotlib.axes import Axes

from ...environments.engine.measures import LIFT
from ..results import Results
from .selection import At, held, rows_at, values_of
from .style import FAINT, count_along, frame, literal, looks, name_along, short_number


def regret_against(
    ax: Axes, results: Results, key: str, measure: str = "full_regret", at: At = None
) -> None:
    """Each policy's mean `measure` and 95% interval: lines over numbers, or rows for text.

    Parameters
    ----------
    key : str
        The swept key along the axis.
    measure : str
        Any in the summary, such as `"lift"`.
    ax, results, at
        As for `regret_curves`.
    """
    values = values_of(results, key)
    is_text = isinstance(values[0], str)
    chosen = results.measure(measure)
    name = literal(chosen.label)
    rows = rows_at(results.summary, held(results, at, key)).sort_values(key)
    look = looks(values_of(results, "policy"))
    for number, (policy, (colour, dashes, marker)) in enumerate(look.items()):
        own = rows_at(rows, {"policy": policy})
        if own[measure].isna().all():
            continue
        mean, width = own.reindex(columns=[measure, chosen.ci95]).to_numpy().T
        if is_text:
            y = own[key].map(values.index).to_numpy() + 0.8 * ((number + 0.5) / len(look) - 0.5)
            ax.hlines(y, mean - width, mean + width, color=colour, linewidth=1)
            x, y, dashes = mean, y, "none"
        else:
            x, y = own[key].to_numpy(), mean
            ax.vlines(x, mean - width, mean + width, color=colour, linewidth=1)
        ax.plot(
            x,
            y,
            color=colour,
            linestyle=dashes,
            linewidth=1.4,
            marker=marker,
            markersize=4.5,
            markevery=1 if is_text else 1 + len(own) // 25,
            label=literal(policy),
        )
    if is_text:
        frame(ax, name, literal(key))
        _rows_of_text(ax, values)
    else:
        frame(ax, literal(key), name)
        _scale_of_numbers(ax, sorted(values))
    count_along(axis := ax.xaxis if is_text else ax.yaxis)
    if chosen == LIFT:
        axis.set_major_formatter(lambda value, _: f"{100 * value:+zg}%")
    if not chosen.higher_is_better and not (rows[measure] < 0).any():
        (ax.set_xlim if is_text else ax.set_ylim)(0, None)


def _rows_of_text(ax: Axes, values: list[str]) -> None:
    name_along(ax.yaxis, values, most=40)
    ax.set_ylim(len(values) - 0.5, -0.5)
    ax.grid(False, axis="y")
    for row in range(1, len(values), 2):
        ax.axhspan(row - 0.5, row + 0.5, color=FAINT, alpha=0.5, linewidth=0, zorder=0)


def _scale_of_numbers(ax: Axes, values: list[float]) -> None:
    """Logarithmic where that spaces the values more evenly, as it does 1, 10, 100."""
    if values[0] > 0 and values[-1] >= 10 * values[0] and _gap(np.log(values)) < _gap(values):
        ax.set_xscale("log")
        ax.minorticks_off()
    if len(values) <= 8 and _gap(np.log(values) if ax.get_xscale() == "log" else values) < 8:
        ax.set_xticks(values)
    ax.xaxis.set_major_formatter(lambda value, _: short_number(value, 6))


def _gap(values: np.ndarray | list[float]) -> float:
    """The widest gap between neighbours, as a multiple of the narrowest."""
    gaps = np.diff(values)
    return gaps.max() / gaps.min() if len(gaps) else 1.0
