"""Independent cascades against CyNetDiff (`pip install cynetdiff`), side by side on one core.

    python benchmarks/cascades.py --weighted congress.edgelist --shared Wiki-Vote.txt

A row "a b" of a weighted file means that a influences b, and of a shared one that a follows b.
All rates are 1, and adcascade's time includes its policy, `ucb-uw`, and its accounts. Building
the model counts for neither; valuing a world is timed apart.
"""

import argparse
import statistics
import time
from functools import partial
from pathlib import Path

import networkx as nx
from cynetdiff.utils import networkx_to_ic_model, set_activation_weighted_cascade

from adcascade.environments import Setting, Simulation
from adcascade.policies import UCBUserWise

ROUNDS, CASCADES, ADS = 5, 2_000_000, 20


def timed(function):
    started = time.process_time()
    return function(), time.process_time() - started


def theirs(path, chance):
    graph = nx.read_edgelist(path, create_using=nx.DiGraph)
    if chance == "weights":
        nx.set_edge_attributes(graph, nx.get_edge_attributes(graph, "weight"), "activation_prob")
    else:
        set_activation_weighted_cascade(graph := graph.reverse())
    model, _ = networkx_to_ic_model(graph, rng=1)
    repeats = CASCADES // len(graph)

    def play():
        reached = 0
        for user in range(len(graph)):
            model.set_seeds([user])
            for _ in range(repeats):
                model.reset_model()
                model.advance_until_completion()
                reached += model.get_num_activated_nodes()
        return reached, repeats * len(graph)

    return lambda number: timed(play)


def world(path, chance, **keys):
    network = {"path": path, "edges": "influences" if chance == "weights" else "follows"}
    return Setting.of(network=network, cascade={"hops": "all", "chance": chance}, **keys)


def ours(path, chance):
    epochs = CASCADES // world(path, chance).network.sample.users
    setting = world(path, chance, ads=ADS, epochs=epochs, clicks={"low": 1, "high": 1})

    def play(number):
        simulation = Simulation(setting.episode(number), UCBUserWise())
        seconds = timed(simulation.advance)[1]
        return simulation.ledger.totals[2:4], seconds

    return play


def race(path, chance):
    contenders = {"CyNetDiff": theirs(path, chance), "adcascade": ours(path, chance)}
    rounds = [[play(number) for play in contenders.values()] for number in range(1 + ROUNDS)]
    speeds = []
    for name, results in zip(contenders, zip(*rounds[1:], strict=True), strict=True):
        speeds.append(statistics.median(count / seconds for (_, count), seconds in results))
        spread = statistics.mean(reached / count for (reached, count), _ in results)
        print(f"{path.name}: {name:10} spread {spread:.4f}, {speeds[-1]:12,.0f} cascades a second")
    print(f"{path.name}: {speeds[1] / speeds[0]:.2f} times as fast")


def valuation(path, chance):
    setting, costs = world(path, chance, ads=ADS, epochs=1000), []
    for number in range(1 + ROUNDS):
        simulation, valuing = timed(partial(Simulation, setting.episode(number), UCBUserWise()))
        running = timed(simulation.advance)[1]
        costs.append((valuing, valuing / running * setting.epochs))
    seconds, epochs = map(statistics.median, zip(*costs[1:], strict=True))
    error = simulation.extra_measures()["value_error"]
    print(f"{path.name}: valued in {seconds:.2f} s, or {epochs:,.0f} epochs, to {error:.2%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weighted", type=Path, nargs="*", default=[])
    parser.add_argument("--shared", type=Path, nargs="*", default=[])
    files = parser.parse_args()
    for chance, paths in (("weights", files.weighted), ("shared", files.shared)):
        for path in paths:
            race(path, chance)
            valuation(path, chance)
