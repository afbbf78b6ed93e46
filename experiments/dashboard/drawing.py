"""Draws the dashboard's panels. Their margins are fixed, since laying them out would cost more."""

import io
from collections.abc import Mapping

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...environments import Network, Setting
from ...environments.engine.measures import FULL_REGRET, INFLUENCER_REGRET
from ..excerpt import excerpt
from ..plots.events import mark_events
from ..plots.networks import Picture
from ..plots.style import Look, count_along, frame
from .watch import Frame

MOST_USERS_DRAWN = 2500
DIRECT, CASCADE, IDLE = "#0072b2", "#d55e00", "#c9ced6"
SHARE_COLOURS = "viridis"


class Map:
    """The network or, where it is too large to draw, an excerpt of it."""

    def __init__(self, network: Network) -> None:
        shown, edges = excerpt(network, MOST_USERS_DRAWN)
        self.shown = shown
        self.places = np.full(network.users, -1)
        self.places[shown] = np.arange(len(shown))
        ids = [network.ids[user] for user in shown]
        self.picture = Picture(ids, network.is_influencer[shown], edges)

    def last_epoch(self, now: Frame) -> bytes:
        figure, ax = _canvas()
        fired = self.places[now.cascades]
        self.picture.draw_edges(ax, colour=IDLE)
        self.picture.draw_edges(ax, fired[(fired >= 0).all(axis=1)], CASCADE)
        direct, cascaded = now.clicked_direct[self.shown], now.clicked_cascade[self.shown]
        stars = self.picture.is_influencer
        # An influencer's direct click starts a cascade, so there it is the one that matters.
        cascaded = cascaded & ~(stars & direct)
        groups = {IDLE: ~(direct | cascaded), DIRECT: direct & ~cascaded, CASCADE: cascaded}
        for colour, which in groups.items():
            self.picture.draw_users(ax, which & ~stars, color=colour)
            self.picture.draw_influencers(ax, which & stars, color=colour)
        self.picture.finish(ax)
        return _png(figure)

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
    last = max(10, *(len(curve) - 1 for curve in curves.values()))
    for column, (ax, measure) in enumerate(
        zip(axes, (FULL_REGRET, INFLUENCER_REGRET), strict=True)
    ):
        for policy, curve in curves.items():
            ax.plot(curve[:, column], markevery=[-1], markersize=5, **looks[policy]._asdict())
        mark_events(ax, setting.describe_events())
        frame(ax, "Epoch", measure.label)
        ax.set(xlim=(0, 1.02 * last), ylim=(0, max(1, ax.get_ylim()[1])))
        count_along(ax.xaxis, whole=True)
        count_along(ax.yaxis)
    return _png(figure)


def _canvas() -> tuple[Figure, Axes]:
    figure = Figure((5.5, 3.8))
    return figure, figure.add_axes((0, 0, 1, 1))


def _png(figure: Figure) -> bytes:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=120, pil_kwargs={"compress_level": 1})
    return png.getvalue()
