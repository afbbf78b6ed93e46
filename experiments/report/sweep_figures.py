"""The figures that show a study across its sweep."""

from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from ...environments.engine.measures import LIFT, Measure
from .. import plots
from ..plots.heat import MOST_TIMES_WORSE, has_ratios
from ..plots.selection import values_of
from ..plots.style import count_along, count_by_ratios, literal
from ..wording import place_name
from .figures import intervals
from .outline import MOST_PANELS, Outline
from .sheets import Drawing, Paper, file_name

MOST_DOTS = 60


def sweep_figures(outline: Outline, paper: Paper) -> Iterator[Drawing]:
    if not outline.finished_points:
        return
    if len(outline.varied) > 1:
        x, y = outline.varied[:2]
        for measure in [outline.ranked_by, *outline.own_curves]:
            yield _heat_maps(outline, paper, x, y, measure)
    added = [*[LIFT] * bool(outline.baselines), *outline.own_curves]
    for key in outline.varied:
        values = values_of(outline.results, key)
        dots = len(values) * len(outline.policies) if isinstance(values[0], str) else 0
        if dots > MOST_DOTS:
            for measure in [*outline.measures, *added]:
                yield _policies_by(outline, paper, key, measure)
        else:
            for measures in [outline.measures, *([measure] for measure in added)]:
                yield _against(
                    outline, paper, key, measures, inches_high=max(3.0, 0.8 + 0.1 * dots)
                )


def _against(
    outline: Outline, paper: Paper, key: str, measures: list[Measure], inches_high: float
) -> Drawing:
    at, held = _holding(outline, key)
    figure, axes = paper.panels(len(measures), len(measures), inches_high)
    for ax, measure in zip(axes, measures, strict=True):
        plots.regret_against(ax, outline.results, key, measure.name, at)
        if _has_left_neighbour(ax) and ax.yaxis_inverted():
            ax.set(ylabel="", yticks=[])
    own = [] if measures is outline.measures else [measures[0].name]
    what = measures[0].label if own else "Totals"
    caption = f"{what} at the last epoch, against {key}{held}.{intervals(outline, 'Bars')}"
    return Drawing(figure, file_name("sweep", key, *own), caption)


def _policies_by(outline: Outline, paper: Paper, key: str, measure: Measure) -> Drawing:
    """Too many policies and named cases for a dot each."""
    at, held = _holding(outline, key)
    figure, [ax] = paper.panels(1, 1, min(9.0, 1.8 + 0.22 * len(outline.policies)))
    figure.set_figwidth(paper.inches_wide)
    mesh = plots.heat_map(ax, outline.results, key, "policy", measure.name, at)
    ax.set_title(literal(measure.label))
    ratio = f"Times worse than the column's best (up to {MOST_TIMES_WORSE})"
    _colour_bar(figure, paper, mesh, ratio if has_ratios(outline.results, measure.name) else "")
    caption = f"{measure.label} by policy and {key}{held}. Lighter is better."
    return Drawing(figure, file_name("sweep", key, measure.name), caption)


def _heat_maps(outline: Outline, paper: Paper, x: str, y: str, measure: Measure) -> Drawing:
    at, held = _holding(outline, x, y)
    policies = outline.policies
    caption = f"{measure.label} over {x} and {y}{held}. Lighter is better."
    if len(policies) > MOST_PANELS:
        means = outline.finished.groupby("policy")[measure.name].mean()
        ranked = means.sort_values(ascending=not measure.higher_is_better)
        policies = list(ranked.index[:MOST_PANELS])
        caption += f" These are the {len(policies)} policies that are best on average."
    figure, axes = paper.grid(len(policies))
    for ax, policy in zip(axes, policies, strict=True):
        mesh = plots.heat_map(ax, outline.results, x, y, measure.name, {**at, "policy": policy})
        ax.set_title(literal(policy, 28))
        if _has_left_neighbour(ax):
            ax.set(ylabel="", yticks=[])
    _colour_bar(figure, paper, mesh, literal(measure.label))
    own = [] if measure == outline.ranked_by else [measure.name]
    return Drawing(figure, file_name("heat-map", *own), caption)


def _has_left_neighbour(ax: Axes) -> bool:
    place = ax.get_subplotspec()
    return bool(place and not place.is_first_col())


def _holding(outline: Outline, *free: str) -> tuple[dict[str, Any], str]:
    """The values at which the other keys are held, and a clause that says so."""
    first = outline.finished_points[0]["values"]
    at = {key: first[key] for key in outline.varied if key not in free}
    return at, f", at {place_name(at)}" if at else ""


def _colour_bar(figure: Figure, paper: Paper, mesh: ScalarMappable, label: str) -> None:
    is_narrow = paper.most_columns == 1
    side = "top" if is_narrow else "right"
    bar = figure.colorbar(mesh, ax=figure.axes, location=side, label=label, aspect=30, pad=0.02)
    axis = bar.ax.xaxis if is_narrow else bar.ax.yaxis
    (count_by_ratios if isinstance(mesh.norm, LogNorm) else count_along)(axis)
