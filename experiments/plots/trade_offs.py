"""What a policy costs the influencers, against what it costs everyone else."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..results import Results
from ..statistics import mean_and_ci95
from .selection import At, held, rows_at, values_of
from .style import count_along, frame, literal, looks


def trade_off(ax: Axes, results: Results, at: At = None, along: str | None = None) -> None:
    """Each policy's mean follower and influencer regret, with 95% intervals.

    Parameters
    ----------
    along : str, optional
        A swept key, over whose values each policy then traces a path.
    ax, results, at
        As for `regret_curves`.
    """
    steps = values_of(results, along or "policy")
    look = looks(values_of(results, "policy"))
    values = held(results, at, along)
    episodes = rows_at(results.episodes, values)
    widenings = {
        point["values"].get(along): point.get("widening", 1.0)
        for point in results.study["points"]
        if all(values.get(key, value) == value for key, value in point["values"].items())
    }
    for policy, own in episodes.groupby("policy", sort=False):
        groups = dict(list(own.groupby(along or "policy", sort=not isinstance(steps[0], str))))
        estimates = [
            _estimate(rows, widenings[step if along in results.swept else None])
            for step, rows in groups.items()
        ]
        (x, y), (dx, dy) = np.array(estimates).transpose(1, 2, 0)
        colour, dashes, marker = look[str(policy)]
        ax.hlines(y, x - dx, x + dx, color=colour, linewidth=1)
        ax.vlines(x, y - dy, y + dy, color=colour, linewidth=1)
        ax.plot(
            x,
            y,
            color=colour,
            linestyle=dashes if along else "none",
            linewidth=1,
            marker=marker,
            markeredgecolor="white",
            markeredgewidth=0.5,
            markersize=7,
            clip_on=False,
            label=literal(policy),
        )
        for end in (0, -1) if np.ptp(x) or np.ptp(y) else ():
            step = literal(list(groups)[end], 20)
            ax.annotate(step, (x[end], y[end]), (5, 5), textcoords="offset points", color=colour)
    frame(ax, "Follower regret", "Influencer regret")
    ax.update_datalim([(0, 0)])
    ax.margins(0.08)
    ax.set(xlim=(0, None), ylim=(0, None))
    count_along(ax.xaxis)
    count_along(ax.yaxis)


def _estimate(episodes: pd.DataFrame, widening: float) -> tuple[np.ndarray, np.ndarray]:
    full, influencers = episodes[["full_regret", "influencer_regret"]].to_numpy().T
    return mean_and_ci95(np.column_stack([full - influencers, influencers]), widening)
