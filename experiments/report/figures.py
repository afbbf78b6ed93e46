"""The figures that show single points of a study: curves, the trade-off and the network."""

from collections.abc import Iterator, Mapping
from typing import Any

from matplotlib.axes import Axes

from .. import plots
from ..plots.selection import rows_at
from ..plots.style import MARKS, inches, literal
from ..results import OK
from ..wording import count, place_name
from .outline import MOST_PANELS, Outline, spread
from .sheets import Drawing, Paper, file_name

MOST_CURVES = 100


def curve_figures(outline: Outline, paper: Paper) -> Iterator[Drawing]:
    """One figure with a row for each measure, or else a figure for each."""
    fit_all = len(outline.finished_points) <= MOST_PANELS and len(outline.finished) <= MOST_CURVES
    most = MOST_PANELS if fit_all else MOST_PANELS // 2
    sampled = spread(outline.finished_points, most)
    points = [point["values"] for point in sampled]
    if not points:
        return
    measures = outline.measures
    fit_together = len(points) <= 3 or len(measures) == 1
    groups = [measures] if fit_together else [[measure] for measure in measures]
    for shown in groups + [[measure] for measure in outline.own_curves]:
        cells = [(measure, values) for measure in shown for values in points]
        is_table = len(shown) > 1 and len(points) > 1
        figure, axes = paper.panels(len(cells), len(points)) if is_table else paper.grid(len(cells))
        for ax, (measure, values) in zip(axes, cells, strict=True):
            plots.regret_curves(ax, outline.results, measure.name, values)
            if measure == shown[0] or not is_table or paper.most_columns == 1:
                _title(ax, outline, values)
        names = " and ".join([shown[0].label, *(measure.words for measure in shown[1:])])
        yield Drawing(
            figure,
            "curves" if shown is measures else file_name("curves", shown[0].name),
            f"{names}, {'summed up to' if shown[0] in measures else 'at'} each epoch."
            + intervals(outline, "Bands")
            + " Vertical lines and ticks along the top are events."
            * any(point["events"] for point in sampled)
            + _sampled(len(points), len(outline.finished_points)),
        )


def trade_off_figures(outline: Outline, paper: Paper) -> Iterator[Drawing]:
    # A policy's own parameter leaves the world as it is, so its values belong in one panel.
    along = next((key for key in outline.varied if key.startswith("policies.")), None)
    places = {
        tuple(pair for pair in point["values"].items() if pair[0] != along): None
        for point in outline.finished_points
        if 0 < point["influencers"] < point["users"]
    }
    if not places or (len(outline.policies) == 1 and not along):
        return
    shown = spread([dict(place) for place in places], MOST_PANELS // 2)
    figure, axes = paper.grid(len(shown))
    for ax, values in zip(axes, shown, strict=True):
        plots.trade_off(ax, outline.results, values, along)
        _title(ax, outline, values)
    yield Drawing(
        figure,
        "trade-off",
        "Follower regret is that of all users but the influencers. Lower left is better."
        + (f" Each path follows {along}, whose ends are marked." if along else "")
        + intervals(outline, "Bars")
        + _sampled(len(shown), len(places)),
    )


def depth_figures(outline: Outline, paper: Paper) -> Iterator[Drawing]:
    points = [point["values"] for point in outline.finished_points if point.get("hops", 1) != 1]
    if not points or outline.results.depths.empty:
        return
    shown = spread(points, MOST_PANELS // 2)
    figure, axes = paper.grid(len(shown))
    for ax, values in zip(axes, shown, strict=True):
        plots.cascade_depths(ax, outline.results, values)
        _title(ax, outline, values)
    caption = "Cascaded views in an episode, by their hops from the first click."
    yield Drawing(
        figure, "depths", caption + intervals(outline, "Bars") + _sampled(len(shown), len(points))
    )


def network_figures(outline: Outline, paper: Paper) -> Iterator[Drawing]:
    stored, point = outline.results.study["network"], outline.points[0]
    if stored["users"] == 1:
        return
    is_sample = len(stored["ids"]) < stored["users"]
    figure, axes = paper.panels(1 + is_sample, 1 + is_sample, 3.8)
    plots.network(axes[0], outline.results)
    caption = "A typical network" if point["graph_is_redrawn"] else "The network"
    caption += f" at {place_name(point['values'])}." if point["values"] else "."
    if is_sample:
        plots.follower_counts(axes[1], outline.results)
        caption += (
            f" The picture has {len(stored['ids'])} of its {count(stored['users'], 'user')}, taken "
            "from the influencers, their followers and the most followed."
            " The curve counts all users."
        )
    yield Drawing(figure, "network", caption)


def intervals(outline: Outline, marks: str) -> str:
    has_intervals = outline.finished["episodes"].max() > 1
    what = "intervals of the mean over episodes"
    if outline.is_uncertain:
        what = "ranges of one campaign, where rates come from a log"
    return f" {marks} are 95% {what}." if has_intervals else ""


def _sampled(shown: int, points: int) -> str:
    return f" These are {shown} of the {points:,} points, evenly spaced." if shown < points else ""


def _title(ax: Axes, outline: Outline, values: Mapping[str, Any]) -> None:
    """Name the point, and the policies that are missing from it."""
    width = int(14 * inches(ax)[0])
    lines = [place_name({key: values[key]}) for key in outline.varied if key in values]
    cells = rows_at(outline.results.summary, values)
    for status, absent in cells[cells["status"] != OK].groupby("status"):
        policies = list(absent["policy"].unique())
        named = f"({MARKS[str(status)]}: {', '.join(policies)})"
        counted = f"({MARKS[str(status)]}: {count(len(policies), 'policy', 'policies')})"
        lines.append(named if len(named) <= width else counted)
    ax.set_title("\n".join(literal(line, width) for line in lines))
