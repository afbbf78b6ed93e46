"""The follower network: a picture of it, and how its followers are spread."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from ..results import Results
from .layout import positions
from .style import GREY, INK, frame, literal, short_number

MOST_NAMED = 12
MOST_EDGES_DRAWN = 4000


def network(ax: Axes, results: Results) -> None:
    """The first point's network or, past 400 users, a sample around its influencers and hubs."""
    stored = results.study["network"]
    picture = Picture(stored["ids"], stored["is_influencer"], stored["edges"])
    picture.draw_edges(ax)
    picture.draw_users(ax, ~picture.is_influencer, color="#8b98a8", label="User")
    picture.draw_influencers(ax, picture.is_influencer, color="white", label="Influencer")
    picture.finish(ax)


def follower_counts(ax: Axes, results: Results) -> None:
    """How many users have at least so many followers, in the whole of the first point's network."""
    followers, users = np.array(results.study["network"]["users_by_follower_count"]).T
    at_least = users[::-1].cumsum()[::-1]
    ax.plot(followers, at_least, ".-", color=INK, linewidth=1, drawstyle="steps-pre")
    ax.set_xscale("symlog", linthresh=1, linscale=0.5)
    ax.set(yscale="log", xlim=(-0.2, 1.5 * followers[-1] + 1), ylim=(0.7, 1.5 * at_least[0]))
    ax.minorticks_off()
    frame(ax, "Followers", "Users with at least that many")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(lambda value, _: short_number(value))


class Picture:
    """Users laid out once, to be drawn in any colours. Each `which` is a mask."""

    def __init__(self, ids: list[str], is_influencer: Any, edges: Any) -> None:
        self.ids = ids
        self.is_influencer = np.array(is_influencer, bool)
        self.edges = np.array(edges, int).reshape(-1, 2)
        self.places = positions(len(ids), self.edges)
        self.area = float(np.clip(9000 / len(ids), 7, 70))

    def draw_edges(self, ax: Axes, edges: np.ndarray | None = None, colour: str = GREY) -> None:
        edges = self.edges if edges is None else edges
        edges = edges[:: 1 + len(edges) // MOST_EDGES_DRAWN]
        # One path draws many times faster than a line for each edge.
        moves = np.tile([Path.MOVETO, Path.LINETO], len(edges))
        path = Path(self.places[edges].reshape(-1, 2), moves)
        alpha = float(np.clip(9 / (1 + len(edges)) ** 0.5, 0.15, 0.6))
        ax.add_artist(PathPatch(path, fill=False, color=colour, linewidth=0.6, alpha=alpha))

    def draw_users(self, ax: Axes, which: np.ndarray, **style: Any) -> PathCollection:
        style = {"s": self.area, "linewidths": 0, "zorder": 2, **style}
        if not which.any():
            style.pop("label", None)
        return ax.scatter(self.places[which, 0], self.places[which, 1], **style)

    def draw_influencers(self, ax: Axes, which: np.ndarray, **style: Any) -> PathCollection:
        area = 260 if self.is_influencer.sum() <= MOST_NAMED else 110
        return self.draw_users(
            ax, which, s=area, marker="*", edgecolors=INK, linewidths=1, zorder=3, **style
        )

    def finish(self, ax: Axes) -> None:
        """Name the first few influencers, and frame the picture."""
        named: list[np.ndarray] = []
        box = {"boxstyle": "round,pad=0.15", "color": "white", "alpha": 0.85}
        for user in np.flatnonzero(self.is_influencer)[:MOST_NAMED]:
            place, name = self.places[user], literal(self.ids[user], 20)
            room = (0.06 + 0.04 * len(name), 0.1)
            if not any((abs(place - other) < room).all() for other in named):
                named.append(place)
                ax.annotate(name, place, (8, 6), textcoords="offset points", fontsize=8, bbox=box)
        ax.set(xlim=(-1.1, 1.1), ylim=(-1.08, 1.08), aspect="equal")
        ax.set_axis_off()
