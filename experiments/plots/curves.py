"""Regret as it accumulates, with the theorems' bounds and the scenario's events."""

from collections.abc import Iterable

import pandas as pd
from matplotlib.axes import Axes

from ..results import Results
from .legends import REFERENCE
from .selection import At, held, measure_name, rows_at, values_of
from .style import GREY, count_along, frame, literal, looks

_BOUND_DASHES = {"Theorem 1": (1, 1.5), "Theorem 2": (5, 2), "Theorem 3": (6, 2, 1, 2)}


def regret_curves(ax: Axes, results: Results, measure: str = "full_regret", at: At = None) -> None:
    """Each policy's mean `measure` by epoch, in its 95% band."""
    frame(ax, "Epoch", measure_name(measure))
    values = held(results, at)
    point = next(p for p in results.study["points"] if p["values"].items() <= values.items())
    curves = rows_at(results.curves, values)
    look = looks(values_of(results, "policy"))
    for policy, curve in curves.groupby("policy", sort=False):
        epochs, mean, width = curve[["epoch", measure, f"{measure}_ci95"]].to_numpy().T
        colour, dashes, marker = look[str(policy)]
        ax.fill_between(epochs, mean - width, mean + width, color=colour, alpha=0.15, linewidth=0)
        ax.plot(
            epochs,
            mean,
            color=colour,
            linestyle=dashes,
            marker=marker,
            markevery=[-1],
            markersize=4,
            linewidth=1.4,
            label=literal(policy),
        )
    if measure == "full_regret" and "theorem" in results.summary:
        _draw_bounds(ax, rows_at(results.summary, values), curves)
    mark_events(ax, [(event["epoch"], event["kind"]) for event in point["events"]])
    ax.set(xlim=(0, 1.02 * point["epochs"]), ylim=(0, None))
    count_along(ax.xaxis, whole=True)
    count_along(ax.yaxis)


def mark_events(ax: Axes, events: Iterable[tuple[int, str]]) -> None:
    events = list(events)
    label = "Event: " + ", ".join(dict.fromkeys(kind for _, kind in events))
    for epoch in {epoch for epoch, _ in events}:
        ax.axvline(epoch, color=GREY, linewidth=0.8, zorder=1, label=label, gid=REFERENCE)


def _draw_bounds(ax: Axes, summary: pd.DataFrame, curves: pd.DataFrame) -> None:
    for (theorem, _), covered in summary.groupby(["theorem", "bound"]):
        curve = rows_at(curves, {"policy": covered["policy"].iloc[0]})
        ax.plot(
            curve["epoch"],
            curve["bound"],
            color=GREY,
            linewidth=1.1,
            dashes=_BOUND_DASHES[str(theorem)],
            label=literal(f"{theorem}'s bound for {', '.join(covered['policy'])}", 90),
            gid=REFERENCE,
        )
