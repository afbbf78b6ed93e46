"""How far cascades travel."""

from matplotlib.axes import Axes

from ...environments.engine.ledger import DEEPEST
from ..results import Results
from .selection import At, held, rows_at, values_of
from .style import count_along, count_by_ratios, frame, literal, looks


def cascade_depths(ax: Axes, results: Results, at: At = None) -> None:
    """Each policy's mean cascaded views in an episode, by their distance from the first click."""
    depths, look = rows_at(results.depths, held(results, at)), looks(values_of(results, "policy"))
    for policy, own in depths.groupby("policy", sort=False):
        depth, views, width = own[["depth", "views", "views_ci95"]].to_numpy().T
        style = look[str(policy)]
        ax.vlines(depth, views - width, views + width, color=style.color, linewidth=1)
        ax.plot(depth, views, markersize=4, linewidth=1.4, label=literal(policy), **style._asdict())
    last = f" ({DEEPEST} includes all beyond)" if depths["depth"].max() == DEEPEST else ""
    frame(ax, f"Hops from the first click{last}", "Views (log scale)")
    if len(depths):
        ax.set(yscale="log", ylim=(depths["views"].min() / 2, depths["views"].max() * 2))
        ax.set_xlim(0.5, max(2, depths["depth"].max()) + 0.5)
        count_by_ratios(ax.yaxis)
    count_along(ax.xaxis, whole=True)
