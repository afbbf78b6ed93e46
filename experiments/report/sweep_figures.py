"""The figures that show a study across its sweep."""

import re
from collections.abc import Iterator
from typing import Any

from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from .. import plots
from ..plots.heat import MOST_TIMES_WORSE
from ..plots.selection import place_name, values_of
from ..plots.style import count_along, count_by_ratios, literal
from ..wording import MEASURE_NAMES
from .figures import intervals
from .outline import MOST_PANELS, Outline
from .sheets import INCHES_WIDE, Sheet, finish, grid, panels

MOST_DOTS = 60


def sweep_sheets(outline: Outline) -> Iterator[Sheet]:
    if not outline.finished_points:
        return
    if len(outline.varied) > 1:
        yield _heat_maps(outline, *outline.varied[:2])
    for key in outline.varied:
        values = values_of(outline.results, key)
        dots = len(values) * len(outline.policies) if isinstance(values[0], str) else 0
        if dots > MOST_DOTS:
            yield from (_policies_by(outline, key, measure) for measure in outline.measures)
        else:
            yield _against(outline, key, inches_high=max(3.0, 0.8 + 0.1 * dots))


def _against(outline: Outline, key: str, inches_high: float) -> Sheet:
    at, held = _holding(outline, key)
    figure, axes = panels(len(outline.measures), len(outline.measures), inches_high)
    for ax, measure in zip(axes, outline.measures, strict=True):
        plots.regret_against(ax, outline.results, key, measure, at)
        if ax is not axes[0] and ax.yaxis_inverted():
            ax.set(ylabel="", yticks=[])
    caption = f"Totals at the last epoch, against {key}{held}.{intervals(outline, 'Bars')}"
    return finish(figure, _file_name("sweep", key), caption)


def _policies_by(outline: Outline, key: str, measure: str) -> Sheet:
    """Too many policies and named cases for a dot each."""
    at, held = _holding(outline, key)
    figure, [ax] = panels(1, 1, min(9.0, 1.8 + 0.22 * len(outline.policies)))
    figure.set_figwidth(INCHES_WIDE)
    mesh = plots.heat_map(ax, outline.results, key, "policy", measure, at)
    ax.set_title(MEASURE_NAMES[measure])
    _colour_bar(figure, mesh, f"Times worse than the column's best (up to {MOST_TIMES_WORSE})")
    caption = f"{MEASURE_NAMES[measure]} by policy and {key}{held}. Lighter is better."
    return finish(figure, _file_name("sweep", key, measure), caption)


def _heat_maps(outline: Outline, x: str, y: str) -> Sheet:
    at, held = _holding(outline, x, y)
    measure, policies = outline.ranked_by, outline.policies
    caption = f"{MEASURE_NAMES[measure]} over {x} and {y}{held}. Lighter is better."
    if len(policies) > MOST_PANELS:
        means = outline.finished.groupby("policy")[measure].mean()
        policies = list(means.sort_values(ascending=measure != "clicks").index[:MOST_PANELS])
        caption += f" These are the {len(policies)} policies that are best on average."
    figure, axes = grid(len(policies))
    for ax, policy in zip(axes, policies, strict=True):
        mesh = plots.heat_map(ax, outline.results, x, y, measure, {**at, "policy": policy})
        ax.set_title(literal(policy, 28))
        place = ax.get_subplotspec()
        if place and not place.is_first_col():
            ax.set(ylabel="", yticks=[])
    _colour_bar(figure, mesh, MEASURE_NAMES[measure])
    return finish(figure, "heat-map", caption)


def _holding(outline: Outline, *free: str) -> tuple[dict[str, Any], str]:
    """The values at which the other keys are held, and a clause that says so."""
    first = outline.finished_points[0]["values"]
    at = {key: first[key] for key in outline.varied if key not in free}
    return at, f", at {place_name(at)}" if at else ""


def _colour_bar(figure: Figure, mesh: ScalarMappable, label: str) -> None:
    bar = figure.colorbar(mesh, ax=figure.axes, label=label, aspect=30, pad=0.02)
    (count_by_ratios if isinstance(mesh.norm, LogNorm) else count_along)(bar.ax.yaxis)


def _file_name(*parts: str) -> str:
    return "-".join(re.sub(r"[\W_]+", "-", part).lower()[-60:] for part in parts)
