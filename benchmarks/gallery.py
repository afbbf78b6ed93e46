"""Draws the figures of docs/gallery.md and the README: all of them, or those that are named."""

import io
import sys
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from adcascade.experiments import Scenario, plots, run
from adcascade.experiments.definition.bundled import BUNDLED

IMAGES = Path(__file__).parents[1] / "docs/images"
EPISODES = 20
# A policy compiles again for budgets, delay and deep cascades, so those figures share a few.
FEW = ["shrinkage", "hierarchical-ts", "pooled-ts"]
# Each figure's plot, and its changes to the scenario. Any other has its regret curves.
FIGURES = {
    "ads-paper": (partial(plots.regret_against, key="network.followers"), {}),
    "graph-feedback-paper": (
        partial(plots.regret_curves, at={"feedback": "hidden, r = 0.25"}),
        {"policies": ["ids-n", "ts-n", "ucb-n"], "episodes": 200},
    ),
    "many-influencers": (plots.trade_off, {}),
    "ad-churn": (plots.regret_curves, {"policies": [*FEW[:2], "discounted-ts"]}),
    "linear-tastes": (
        plots.regret_curves,
        {"policies": ["shrinkage", "thompson", "linucb"], "clicks.clusters": 0},
    ),
    "few-impressions": (
        partial(plots.regret_against, key="schedule.budget"),
        {"policies": FEW, "episodes": 60},
    ),
    "late-feedback": (
        partial(plots.regret_against, key="schedule", measure="lift"),
        {"policies": [*FEW, "ab-test"]},
    ),
    "word-of-mouth": (plots.cascade_depths, {"policies": FEW, "cascade.hops": "all"}),
    "leaderboard": (
        partial(plots.heat_map, x="policy", y="case"),
        {"policies": FEW, "episodes": 5},
    ),
}
ADS_PAPER = Scenario.load("ads-paper").as_tables()["policies"]
HEADLINE = {"policies": ["shrinkage", *ADS_PAPER], "network.followers": 20, "episodes": 100}


def save_small(figure, name):
    """A palette makes the file much smaller."""
    figure.savefig(full := io.BytesIO(), format="png", dpi=150)
    image = Image.open(full).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
    image.save(IMAGES / f"{name}.png", optimize=True)


def draw(name):
    bundled = "ads-paper" if name == "regret" else name
    plot, changes = FIGURES.get(name, (plots.regret_curves, HEADLINE if name == "regret" else {}))
    changes = {"episodes": EPISODES, **changes}
    results = run(Scenario.load(bundled, **changes), workers=1)
    figure = Figure((6, 5.4 if name == "leaderboard" else 3.5), layout="constrained")
    plot(ax := figure.add_subplot(), results)
    ax.set_title(f"{changes['episodes']} episodes", loc="right", fontsize=8, color="grey")
    plots.legend(figure)
    save_small(figure, name)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["regret", *BUNDLED]:
        draw(name)
        print(f"Drew {name}.png")
