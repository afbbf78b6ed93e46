"""Final regret over two keys, either of which may be the policy."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import LogNorm, Normalize

from ..results import FAILED, NOT_APPLICABLE, Results
from .selection import At, held, measure_name, rows_at, values_of
from .style import INK, literal, name_along, short_number

_MARKS = {FAILED: "failed", NOT_APPLICABLE: "n/a"}


def heat_map(
    ax: Axes, results: Results, x: str, y: str, measure: str = "full_regret", at: At = None
) -> QuadMesh:
    """The mean `measure` over `x` and `y`. Returns the cells, for `figure.colorbar`.

    Unless `x` or `y` is `"policy"`, `at` may name one, and the default is the first. All policies
    share a colour scale, on which lighter is better.
    """
    measure_name(measure)
    columns, rows = _in_order(results, x), _in_order(results, y)
    values = held(results, {"policy": values_of(results, "policy")[0], **(at or {})}, x, y)
    cells = rows_at(results.summary, values)
    means, statuses = (
        cells.pivot(index=y, columns=x, values=name).reindex(index=rows, columns=columns).to_numpy()
        for name in (measure, "status")
    )
    values.pop("policy", None)
    mesh = ax.pcolormesh(
        np.arange(len(columns) + 1) - 0.5,
        np.arange(len(rows) + 1) - 0.5,
        means.astype(float),
        norm=_scale(rows_at(results.summary, values)[measure].dropna().to_numpy()),
        cmap="viridis" if measure == "clicks" else "viridis_r",
    )
    inches_wide, inches_high = ax.get_position().size * ax.figure.bbox.size / ax.figure.dpi
    if inches_wide > 0.33 * len(columns) and inches_high > 0.13 * len(rows):
        _write_values(ax, mesh, means, statuses)
    name_along(ax.xaxis, columns, most=int(1 + 3 * inches_wide))
    name_along(ax.yaxis, rows, most=int(1 + 7 * inches_high))
    if sum(len(label.get_text()) + 2 for label in ax.get_xticklabels()) > 11 * inches_wide:
        for label in ax.get_xticklabels():
            label.set(rotation=40, horizontalalignment="right", rotation_mode="anchor")
    ax.set(xlabel=literal(x), ylabel=literal(y))
    ax.yaxis.set_inverted(isinstance(rows[0], str))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return mesh


def _in_order(results: Results, key: str) -> list:
    values = values_of(results, key)
    return values if isinstance(values[0], str) else sorted(values)


def _scale(means: np.ndarray) -> Normalize:
    low, high = (means.min(), means.max()) if len(means) else (0, 1)
    return LogNorm(low, high) if 0 < 20 * low < high else Normalize(low, max(high, low + 1e-9))


def _write_values(ax: Axes, mesh: QuadMesh, means: np.ndarray, statuses: np.ndarray) -> None:
    is_dark = mesh.to_rgba(np.ma.masked_invalid(means))[..., 1] < 0.6
    for (row, column), mean in np.ndenumerate(means):
        is_missing = np.isnan(mean)
        ax.text(
            column,
            row,
            _MARKS.get(statuses[row, column], "") if is_missing else short_number(mean),
            color="white" if is_dark[row, column] and not is_missing else INK,
            fontsize=7,
            horizontalalignment="center",
            verticalalignment="center",
            in_layout=False,
        )
