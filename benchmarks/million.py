"""A million users with ten follows each and 20 ads, against plain Numba, on one core.

usage: million.py [POLICY,POLICY] [USERS]

The contenders take turns at each epoch. The start is a contender's tables and its first epoch, and
for adcascade the values that regret needs. The other figure is the median of the later epochs.
"""

import itertools
import statistics
import sys
import time

import numpy as np
from alternatives import UNTRIED, epoch_on_graph

from adcascade.environments import Setting, Simulation
from adcascade.policies import POLICIES

EPOCHS = 10


def alternative(episode):
    world, rates, rng = episode.world, episode.rates.astype(np.float32), np.random.default_rng(0)
    turns = tuple(np.flatnonzero(world.is_influencer == role).astype(np.uint32) for role in (0, 1))
    tables = tuple(np.full(rates.shape, start, np.float32) for start in (0, 0, UNTRIED, 0, 0))
    for epoch in itertools.count(1):
        seen = epoch_on_graph(rates, tables, world.offsets, world.followers, turns, epoch, rng)
        yield time.process_time(), seen


def engine(episode, name):
    simulation, before = Simulation(episode, POLICIES[name]()), 0
    while True:
        simulation.advance(1)
        ended, ledger = time.process_time(), simulation.ledger
        observations = ledger.impressions.sum() + ledger.views.sum()
        yield ended, observations - before
        before = observations


def contenders(users, policies):
    """Each runs an epoch at a time, and gives when it ended and how much was observed."""
    network = {"kind": "scale-free", "users": users, "follows": 10, "influencers": 10}
    episode = Setting.of(network=network, ads=20).episode()
    return {"plain Numba": alternative(episode)} | {p: engine(episode, p) for p in policies}


def main(policies="ucb-uw", users="1000000"):
    for compiling in contenders(min(int(users), 50_000), policies.split(",")).values():
        next(compiling)
    running = contenders(int(users), policies.split(","))
    epochs = {name: [] for name in running}
    for _ in range(EPOCHS):
        for name, contender in running.items():
            started = time.process_time()
            ended, observations = next(contender)
            epochs[name].append((ended - started, observations))
    cost = {
        name: statistics.median(s / n * 1e9 for s, n in own[1:]) for name, own in epochs.items()
    }
    print(f"{'':22}{'start, s':>9}{'ns/observation':>16}{'x Numba':>9}")
    for name, ns in cost.items():
        print(f"{name:22}{epochs[name][0][0]:9.1f}{ns:16.1f}{cost['plain Numba'] / ns:9.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
