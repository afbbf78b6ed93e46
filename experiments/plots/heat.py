"""A measure's last value over two keys, either of which may be the policy."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import LogNorm, Normalize

from ...environments.engine.measures import LIFT
from ...environments.support.errors import InputError
from ..results import Results
from .selection import At, held, rows_at, values_of
from .style import INK, MARKS, inches, literal, name_along, short_number

MOST_TIMES_WORSE = 4


def heat_map(
    ax: Axes, results: Results, x: str, y: str, measure: str = "full_regret", at: At = None
) -> QuadMesh:
    """The mean `measure` over two keys. Lighter is always better.

    Where policies lie side by side, colour is how many times worse each is than the best at its
    point, unless values can be negative.

    Parameters
    ----------
    x, y : str
        Swept keys, or `"policy"`.
    at : dict, optional
        Values of the other keys. Unless `x` or `y` is `"policy"`, it may name one, and the default
        is the first. All policies then share a colour scale.
    ax, results, measure
        As for `regret_against`.

    Returns
    -------
    matplotlib.collections.QuadMesh
        The cells, for `figure.colorbar`.
    """
    if x == y:
        raise InputError(f'x and y are both {x}; make one another key, or "policy"')
    higher_is_better = bool(results.measure(measure).higher_is_better)
    columns, rows = in_order(results, x), in_order(results, y)
    values = held(results, at, x, y)
    if "policy" not in (x, y):
        values.setdefault("policy", values_of(results, "policy")[0])
    cells = rows_at(results.summary, values)
    means, statuses = (
        cells.pivot(index=y, columns=x, values=part).reindex(index=rows, columns=columns).to_numpy()
        for part in (measure, "status")
    )
    if "policy" in (x, y) and has_ratios(results, measure):
        shades = _times_worse(means, higher_is_better, axis=int(x == "policy"))
        scale, colours = _scale(shades), "viridis_r"
    else:
        values.pop("policy", None)
        shades, scale = means, _scale(rows_at(results.summary, values)[measure].to_numpy())
        colours = "viridis" if higher_is_better else "viridis_r"
    edges = (np.arange(len(names) + 1) - 0.5 for names in (columns, rows))
    mesh = ax.pcolormesh(*edges, shades, norm=scale, cmap=colours)
    inches_wide, inches_high = inches(ax)
    if inches_wide > 0.3 * len(columns) and inches_high > 0.13 * len(rows):
        _write_values(ax, mesh.to_rgba(shades), means, statuses)
    name_cells(ax, columns, rows)
    ax.set(xlabel=literal(x), ylabel=literal(y))
    ax.yaxis.set_inverted(isinstance(rows[0], str))
    return mesh


def name_cells(ax: Axes, columns: list, rows: list) -> None:
    """Label as many columns and rows as there is room for."""
    inches_wide, inches_high = inches(ax)
    name_along(ax.xaxis, columns, most=int(1 + 3 * inches_wide))
    name_along(ax.yaxis, rows, most=int(1 + 7 * inches_high))
    if sum(len(label.get_text()) + 2 for label in ax.get_xticklabels()) > 11 * inches_wide:
        for label in ax.get_xticklabels():
            label.set(rotation=40, horizontalalignment="right", rotation_mode="anchor")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def has_ratios(results: Results, measure: str) -> bool:
    """Whether one policy's value can be called so many times another's."""
    return measure != LIFT.name and not (results.summary[measure] < 0).any()


def in_order(results: Results, key: str) -> list:
    values = values_of(results, key)
    return values if isinstance(values[0], str) else sorted(values)


def _times_worse(means: np.ndarray, higher_is_better: bool, axis: int) -> np.ndarray:
    # The tiny term makes 0 against a best of 0 a tie.
    costs = 1 / (means + 1e-12) if higher_is_better else means + 1e-12
    return np.minimum(costs / np.fmin.reduce(costs, axis, keepdims=True), MOST_TIMES_WORSE)


def _scale(means: np.ndarray) -> Normalize:
    means = means[~np.isnan(means)]
    low, high = (means.min(), means.max()) if len(means) else (0, 1)
    return (
        LogNorm(low, high)
        if 0 < 20 * low < high
        else Normalize(low, max(high, low + 0.01 * abs(low)) or 1)
    )


def _write_values(ax: Axes, colours: np.ndarray, means: np.ndarray, statuses: np.ndarray) -> None:
    is_dark = colours[..., 1] < 0.6
    for (row, column), mean in np.ndenumerate(means):
        is_missing = np.isnan(mean)
        ax.text(
            column,
            row,
            MARKS.get(str(statuses[row, column]), "") if is_missing else short_number(mean),
            color="white" if is_dark[row, column] and not is_missing else INK,
            fontsize=7,
            horizontalalignment="center",
            verticalalignment="center",
            in_layout=False,
        )
