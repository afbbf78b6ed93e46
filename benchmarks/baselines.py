"""adcascade against the alternatives, on the ads paper's star with 40 followers, on one core.

Contenders take turns for several rounds, and each figure is the median of its rounds. Setting up
an episode counts for adcascade; compiling counts for nobody.
"""

import math
import statistics
import time

import numpy as np
from alternatives import batched_numpy, idiomatic_mesa, plain_numba

from adcascade.agents import AdNetworkModel
from adcascade.environments import Setting, Simulation
from adcascade.policies import DIRECT, POLICIES, Policy

ROUNDS = 5
STAR = Setting.of(epochs=10_000, ads=100, network={"followers": 40})


class PlainUCB(Policy):
    """UCB-UW as the Mesa alternative computes it, and not compiled."""

    def start(self, world, rng):
        self.count, self.average = np.zeros((2, world.users, world.ads))

    def begin_epoch(self, epoch):
        self.log_epoch = math.log(epoch) or 1e-12

    def choose(self, user, epoch):
        radius = np.sqrt(self.log_epoch / np.maximum(self.count[user], 1e-300))
        return (self.average[user] + radius).argmax()

    def observe(self, user, ad, clicked, how, reward):
        if how == DIRECT or user:
            self.count[user, ad] += 1
            self.average[user, ad] += (reward - self.average[user, ad]) / self.count[user, ad]


def alternative(function, episodes, epochs=STAR.epochs):
    rates = np.array([STAR.episode(number).rates for number in range(episodes)], np.float32)
    values = rates.astype(float)
    values[:, 0] *= 1 + values[:, 1:].sum(axis=1)
    gaps = values.max(axis=2, keepdims=True) - values

    def play():
        shows = function(rates, epochs, np.random.default_rng(0))
        return shows.sum(dtype=float), (shows * gaps).sum() / episodes

    return play


def engine(name, episodes=50):
    def play():
        totals = np.zeros(6)
        for number in range(episodes):
            simulation = Simulation(STAR.episode(number), POLICIES[name]())
            simulation.advance()
            totals += simulation.ledger.totals
        return totals[3], totals[0] / episodes

    return play


def model(epochs, **options):
    def play():
        stepped = AdNetworkModel(followers=40, ads=100, epochs=epochs, rng=1, **options)
        stepped.run_model()
        return stepped.impressions, stepped.full_regret

    return play


def main():
    others = ["ucb-cent-greedy-inf", "ucb-cent-ucb-inf", "epsilon-greedy-lp", "shrinkage"]
    contenders = {
        "plain Numba": alternative(plain_numba, 50),
        "batched NumPy": alternative(batched_numpy, 50),
        "idiomatic Mesa": alternative(idiomatic_mesa, 1, 2000),
        **{name: engine(name) for name in ["ucb-uw", *others]},
        "model, stock agents": model(10_000),
        "model, plain Python policy": model(2000, policy=PlainUCB),
    }
    costs = {name: [] for name in contenders}
    regrets = {}
    for _ in range(1 + ROUNDS):
        for name, play in contenders.items():
            started = time.process_time()
            impressions, regrets[name] = play()
            costs[name].append((time.process_time() - started) / impressions * 1e9)
    cost = {name: statistics.median(rounds[1:]) for name, rounds in costs.items()}
    print(f"{'':28}{'ns/impression':>14}{'x Numba':>9}{'x NumPy':>9}{'x Mesa':>9}{'regret':>9}")
    for name, ns in cost.items():
        ratios = "".join(f"{cost[rival] / ns:9.2f}" for rival in list(cost)[:3])
        print(f"{name:28}{ns:14,.1f}{ratios}{regrets[name]:9,.0f}")


if __name__ == "__main__":
    main()
