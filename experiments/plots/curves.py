"""A measure over time, with the theorems' bounds and the scenario's events."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ...environments.support.errors import InputError
from ..results import Results
from .events import mark_events, number_events
from .legends import REFERENCE
from .selection import At, held, rows_at, values_of
from .style import GREY, count_along, count_by_ratios, frame, literal, looks

_BOUND_DASHES = {"Theorem 1": (1, 1.5), "Theorem 2": (5, 2), "Theorem 3": (6, 2, 1, 2)}


def regret_curves(ax: Axes, results: Results, measure: str = "full_regret", at: At = None) -> None:
    """Each policy's mean `measure` by epoch, in its 95% band, with the events marked.

    Where a theorem bounds the regret, the bound is drawn too, and the scale is logarithmic.

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        Where to draw.
    results : Results
        The study.
    measure : str
        `"full_regret"`, `"influencer_regret"`, `"clicks"` or one of your own.
    at : dict, optional
        Values of swept keys. A key that it leaves out takes its first value.
    """
    if not results.measure(measure).has_curve:
        raise InputError(f"{measure} is not followed over time; plot it with regret_against")
    frame(ax, "Epoch", literal(results.measure(measure).label))
    values = held(results, at)
    point = next(p for p in results.study["points"] if p["values"].items() <= values.items())
    curves = rows_at(results.curves, values)
    look = looks(values_of(results, "policy"))
    opacity = min(0.15, 0.7 / len(look))
    for policy, curve in curves.groupby("policy", sort=False):
        epochs, mean, width = curve[["epoch", measure, f"{measure}_ci95"]].to_numpy().T
        if np.isnan(mean).all():
            continue
        own = look[str(policy)]
        ax.fill_between(epochs, mean - width, mean + width, color=own.color, alpha=opacity, lw=0)
        # Markers take turns along the lines, so that a policy shows even where another covers it.
        step = max(1, len(epochs) // (2 if len(look) > 4 else 3))
        first = (1 + list(look).index(str(policy))) * (step - 1) // len(look)
        style = {"markevery": (first, step), "markersize": 4, "linewidth": 1.4, **own._asdict()}
        ax.plot(epochs, mean, label=literal(policy), **style)
    mark_events(ax, point["events"])
    ax.set_xlim(0, 1.02 * point["epochs"])
    number_events(ax, point["events"])
    count_along(ax.xaxis, whole=True)
    summary = rows_at(results.summary, values)
    has_bounds = measure == "full_regret" and curves["bound"].notna().any()
    if has_bounds:
        _draw_bounds(ax, summary, curves)
    if has_bounds and (lowest := summary[measure].min()) > 0:
        # Bounds lie so far above the policies that a linear scale would press those together.
        ax.set(yscale="log", ylim=(lowest / 3, 1.3 * summary[[measure, "bound"]].max(axis=None)))
        ax.set_ylabel(f"{ax.get_ylabel()} (log scale)")
        count_by_ratios(ax.yaxis)
    else:
        if not (curves[measure] < 0).any():
            ax.set_ylim(0, None)
        count_along(ax.yaxis)


def _draw_bounds(ax: Axes, summary: pd.DataFrame, curves: pd.DataFrame) -> None:
    for (theorem, _), covered in summary.groupby(["theorem", "bound"]):
        curve = rows_at(curves, {"policy": covered["policy"].iloc[0]})
        policies = ", ".join(covered["policy"])
        ax.plot(
            curve["epoch"],
            curve["bound"],
            color=GREY,
            linewidth=1.1,
            dashes=_BOUND_DASHES[str(theorem)],
            label=textwrap.fill(literal(f"{theorem}'s bound for {policies}", 90), 48),
            gid=REFERENCE,
        )
