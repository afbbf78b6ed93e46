"""What many tests need: a quick way to run an episode, and policies to watch it with."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pandas as pd

from adcascade.environments import Setting, Simulation
from adcascade.environments.engine.measures import MEASURES
from adcascade.experiments import Scenario, run
from adcascade.experiments.results import TABLES
from adcascade.policies import Policy

ROOT = Path(__file__).parents[1]
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)
# A shell starts background jobs, and so perhaps these tests, with SIGINT ignored.
_MAIN = """import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
from adcascade.experiments.cli import main
main()"""
COMMAND = [sys.executable, "-c", _MAIN]


def simulate(policy, episode=0, **tables):
    simulation = Simulation(Setting.of(**tables).episode(episode), policy)
    simulation.advance()
    return simulation


def totals(simulation):
    return dict(zip(MEASURES, simulation.ledger.totals.tolist(), strict=True))


def in_python(policy_class):
    """A subclass without the `compiled` mark, whose methods Python runs."""
    return type(policy_class.__name__, (policy_class,), {})


def copy_of(thing):
    return pickle.loads(pickle.dumps(thing))


def graph_of(edges, influencers, users=()):
    """The `[network]` table in which `(a, b)` or `(a, b, weight)` means that b follows a."""
    graph = nx.DiGraph()
    graph.add_nodes_from(users)
    for first, second, *weight in edges:
        graph.add_edge(first, second, **dict(zip(["weight"], weight, strict=False)))
    return {"graph": graph, "edges": "influences", "influencers": influencers}


def study(out=None, folder=".", **tables):
    small = {"epochs": 20, "ads": 3, "episodes": 4, "policies": ["random"]}
    return run(Scenario(folder, **small | tables), out, workers=1)


def cli(*arguments, cwd):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)


def assert_same(results, other):
    for table in TABLES:
        pd.testing.assert_frame_equal(
            getattr(results, table), getattr(other, table), check_exact=True
        )


def first_ad(user, epoch):
    return 0


class Spy(Policy):
    """Shows `pick(user, epoch)`, and keeps all that it is asked and told."""

    def __init__(self, pick=first_ad):
        self.pick = pick
        self.turns = []
        self.seen = []
        self.known = []

    def choose(self, user, epoch):
        self.turns.append((epoch, user))
        self.known.append(len(self.seen))
        return self.pick(user, epoch)

    def observe(self, user, ad, clicked, how, reward):
        self.seen.append((user, ad, clicked, how, reward))


class Bidder(Spy):
    def __init__(self, pick=first_ad, bid=lambda user, epoch: user):
        super().__init__(pick)
        self.priority = bid


# Five users with cycles and two ads, whose values are known exactly.
WEB_EDGES = [("a", "b", 0.9), ("a", "c", 0.6), ("b", "c", 0.5), ("b", "d", 0.8), ("c", "d", 0.7)]
WEB_EDGES += [("c", "a", 0.4), ("d", "e", 1.0), ("d", "b", 0.3)]
WEB = {
    "network": graph_of(WEB_EDGES, ["a"], "abcde"),
    "clicks": [[0.5, 0.6], [0.8, 0.4], [0.6, 0.5], [0.9, 0.2], [0.7, 0.1]],
}
