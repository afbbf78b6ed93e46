"""Draws the dashboard's panels. Their margins are fixed, since laying them out would cost more."""

import io
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...environments import Network, Setting
from ...environments.engine.measures import FULL_REGRET, INFLUENCER_REGRET
from ..excerpt import edges_among, excerpt
from ..plots.events import mark_events
from ..plots.networks import Picture
from ..plots.style import GREY, Look, count_along, frame, literal
from .watch import Frame

MOST_USERS_DRAWN = 2500
MOST_EVENTS_NAMED = 12
DIRECT, CASCADE, SERVED, IDLE = "#0072b2", "#d55e00", "#9aa3b0", "#c9ced6"
HOPS = (CASCADE, "#882255", "#009e73")
SHARE_COLOURS = "viridis"


class Map:
    """The network or, where it is too large to draw, an excerpt of it.

    Users keep their places when they follow others.
    """

    def __init__(self, network: Network) -> None:
        shown, edges = excerpt(network, MOST_USERS_DRAWN)
        self.shown, self.first_digest = shown, network.digest
        self.places = np.full(network.users, -1)
        self.places[shown] = np.arange(len(shown))
        ids = [network.ids[user] for user in shown]
        self.picture = Picture(ids, network.is_influencer[shown], edges)

    def last_epoch(self, now: Frame) -> bytes:
        figure, ax = _canvas()
        self.picture.draw_edges(ax, edges_among(now.network, self.shown), IDLE)
        fired, depths = self.places[now.cascades[:, :2]], now.cascades[:, 2].clip(max=len(HOPS))
        for depth, colour in enumerate(HOPS, 1):
            self.picture.draw_edges(ax, fired[(fired >= 0).all(axis=1) & (depths == depth)], colour)
        stars, away = self.picture.is_influencer, ~now.active[self.shown]
        colours = self.colours(now)
        outlines = np.where(colours == "none", SERVED, colours)
        rest = ~stars & ~away
        self.picture.draw_users(
            ax, rest, facecolors=colours[rest], edgecolors=outlines[rest], linewidths=0.8
        )
        self.picture.draw_influencers(ax, stars, facecolors=colours[stars])
        self.picture.draw_users(ax, away, color=GREY, marker="x", linewidths=1.2, zorder=4)
        self.picture.finish(ax)
        return _png(figure)

    def colours(self, now: Frame) -> np.ndarray:
        """An influencer's direct click starts a cascade, so there it is the one that matters."""
        direct, cascaded = now.clicked_direct[self.shown], now.clicked_cascade[self.shown]
        cases = [self.picture.is_influencer & direct, cascaded, direct, now.served[self.shown]]
        return np.select(cases, [DIRECT, CASCADE, DIRECT, SERVED], "none")

    def best_ads(self, now: Frame) -> bytes:
        figure, ax = _canvas()
        share, stars = now.best_share[self.shown], self.picture.is_influencer
        scale = {"cmap": colormaps[SHARE_COLOURS].with_extremes(bad=IDLE), "vmin": 0, "vmax": 1}
        self.picture.draw_users(ax, ~stars, c=share[~stars], plotnonfinite=True, **scale)
        self.picture.draw_influencers(ax, stars, c=share[stars], plotnonfinite=True, **scale)
        self.picture.finish(ax)
        return _png(figure)


def regret_curves(
    runs: Mapping[str, list[tuple[float, float]]], looks: Mapping[str, Look], setting: Setting
) -> bytes:
    """Full and influencer regret, with a line for each policy that has run in this world."""
    figure = Figure((11, 2.3))
    margins = {"left": 0.06, "right": 0.985, "bottom": 0.2, "top": 0.96, "wspace": 0.17}
    axes = figure.subplots(1, 2, gridspec_kw=margins)
    curves = {policy: np.array(regrets) for policy, regrets in runs.items()}
    events = setting.describe_events()
    last = max(10, *(len(curve) - 1 for curve in curves.values()))
    for column, (ax, measure) in enumerate(
        zip(axes, (FULL_REGRET, INFLUENCER_REGRET), strict=True)
    ):
        for policy, curve in curves.items():
            ax.plot(curve[:, column], markevery=[-1], markersize=5, **looks[policy]._asdict())
        mark_events(ax, events)
        _name_events(ax, events, last)
        frame(ax, "Epoch", measure.label)
        ax.set(xlim=(0, 1.02 * last), ylim=(0, max(1, ax.get_ylim()[1])))
        count_along(ax.xaxis, whole=True)
        count_along(ax.yaxis)
    return _png(figure)


def _name_events(ax: Axes, events: list[dict[str, Any]], last: int) -> None:
    """Each is named where it first happens."""
    names = defaultdict(list)
    for event in events:
        every = f" every {event['every']:,}" if "every" in event else ""
        names[event["epoch"]].append(event["kind"] + every)
    for epoch in sorted(names)[:MOST_EVENTS_NAMED]:
        if epoch <= last:
            text = literal(", ".join(dict.fromkeys(names[epoch])), 28)
            style: dict[str, Any] = {"rotation": 90, "ha": "right", "va": "top", "fontsize": 8}
            place = ax.get_xaxis_transform()
            ax.annotate(text, (epoch, 1), (-2, -6), place, "offset points", color=GREY, **style)


def _canvas() -> tuple[Figure, Axes]:
    figure = Figure((5.5, 3.8))
    return figure, figure.add_axes((0, 0, 1, 1))


def _png(figure: Figure) -> bytes:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=120, transparent=True, pil_kwargs={"compress_level": 1})
    return png.getvalue()
