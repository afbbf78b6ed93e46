"""Agents with behaviour against hand-written Mesa with the same behaviour, on one core.

The world is the ads paper's star with 40 followers and 100 ads, under UCB-UW. Contenders take turns
for several rounds, and each figure is the median of its rounds. Building a model and collecting its
data count; compiling does not. The hand-written models measure no regret, which favours them.
"""

import gc
import re
import runpy
import statistics
import time
from pathlib import Path

import mesa
import networkx as nx
import numpy as np
from alternatives import RecoveringViewer, TiredViewer, idiomatic_mesa
from mesa.discrete_space import FixedAgent, Network

from adcascade.agents import AdNetworkModel, compiled
from adcascade.environments import Setting

ROOT = Path(__file__).parents[1]
ROUNDS, EPOCHS = 5, 2000
STAR = Setting.of(epochs=EPOCHS, ads=100, network={"followers": 40})
CROWD = 100_000


def from_the_manual(file, name):
    manual, members = (ROOT / "docs/mesa.md").read_text("utf-8"), {"__name__": "manual"}
    exec(re.search(f"# {file}\n(.*?)```", manual, re.DOTALL)[1], members)
    return members[name]


Tired = from_the_manual("tired.py", "Tired")
Recovering = runpy.run_path(str(ROOT / "examples/fatigue.py"))["Tired"]


class TiredAdByAd(Tired):
    def click_rate(self, ad):
        return self.rates[ad] * self.interest[ad]


def by_hand(kind):
    rates = STAR.episode().rates[None]
    return lambda: idiomatic_mesa(rates, EPOCHS, np.random.default_rng(0), kind).sum()


def ours(user_class, is_compiled, share_of_epochs=1, run=AdNetworkModel.run_model):
    kind = type(user_class.__name__, (user_class,), {})
    kind = compiled(kind) if is_compiled else kind

    def play():
        model = AdNetworkModel(40, 100, int(EPOCHS * share_of_epochs), rng=1, user_class=kind)
        run(model)
        return model.impressions

    return play


def step_by_step(model):
    while model.running:
        model.step()


def medians(contenders, rounds):
    """The seconds for each unit of what the contenders return."""
    costs = {name: [] for name in contenders}
    for _ in range(1 + rounds):
        for name, play in contenders.items():
            gc.collect()
            started = time.process_time()
            units = play()
            costs[name].append((time.process_time() - started) / units)
    return {name: statistics.median(found[1:]) for name, found in costs.items()}


def running():
    print(f"{'':48}{'ns/impression':>14}{'x Mesa':>9}")
    for title, viewer, user_class, more in (
        ("the fatigue example", RecoveringViewer, Recovering, {}),
        ("the manual's Tired", TiredViewer, Tired, {"click_rate": TiredAdByAd}),
    ):
        contenders = {"by hand": by_hand(viewer)}
        contenders |= {"compiled": ours(user_class, True), "plain": ours(user_class, False)}
        contenders["compiled, step by step"] = ours(user_class, True, run=step_by_step)
        for hook, kind in more.items():
            contenders[f"compiled, by {hook}"] = ours(kind, True)
            contenders[f"plain, by {hook}"] = ours(kind, False, 0.025)
        cost = medians(contenders, ROUNDS)
        for name, seconds in cost.items():
            print(f"{f'{title}, {name}':48}{seconds * 1e9:14,.0f}{cost['by hand'] / seconds:9.2f}")


class Placed(FixedAgent):
    def __init__(self, model, cell, rates):
        super().__init__(model)
        self.cell, self.rates = cell, rates


def building():
    """Each starts from the same networkx graph, and gives each user rates for 20 ads."""
    graph = nx.barabasi_albert_graph(CROWD, 3, seed=1)

    def plain_mesa():
        model = mesa.Model(rng=1)
        model.grid = Network(graph, random=model.random, layout=None)
        for cell, rates in zip(model.grid, model.rng.random((CROWD, 20)), strict=True):
            Placed(model, cell, rates)
        return 1

    def model():
        return AdNetworkModel(graph=graph, ads=20, rng=1)

    contenders = {
        "plain Mesa": plain_mesa,
        "AdNetworkModel": lambda: model() and 1,
        "AdNetworkModel and its grid": lambda: model().grid and 1,
        "AdNetworkModel, its grid and the grid's graph": lambda: model().grid.G and 1,
    }
    cost = medians(contenders, 2)
    print(f"\n{f'building {CROWD:,} users':48}{'seconds':>14}{'x Mesa':>9}")
    for name, seconds in cost.items():
        print(f"{name:48}{seconds:14.2f}{cost['plain Mesa'] / seconds:9.2f}")


if __name__ == "__main__":
    running()
    building()
