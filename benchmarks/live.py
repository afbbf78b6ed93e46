"""A live decision with its outcome, against MABWiser's `predict` and `partial_fit`.

Needs `pip install mabwiser`. Contenders take turns, and each figure is the median of its rounds.
MABWiser has no users, so it gets one bandit for everyone, which is its least work.
"""

import statistics
import time

import networkx as nx
import numpy as np
from mabwiser.mab import MAB, LearningPolicy

from adcascade.policies import LivePolicy

USERS, ROUNDS, RATE = 1000, 5, 0.05
RIVALS = {
    "pooled-ts": LearningPolicy.ThompsonSampling(),
    "thompson": LearningPolicy.ThompsonSampling(),
    "shrinkage": LearningPolicy.ThompsonSampling(),
    "ucb-uw": LearningPolicy.UCB1(),
    "epsilon-greedy-lp": LearningPolicy.EpsilonGreedy(),
}


def ours(live, visits):
    for user, clicked in visits:
        live.observe(user, live.choose(user), clicked)


def theirs(bandit, visits):
    for _, clicked in visits:
        bandit.partial_fit([bandit.predict()], [int(clicked)])


def microseconds(serve, learner, count, rng):
    users = [str(user) for user in rng.integers(USERS, size=count)]
    visits = list(zip(users, (rng.random(count) < RATE).tolist(), strict=True))
    started = time.process_time()
    serve(learner, visits)
    return (time.process_time() - started) / count * 1e6


if __name__ == "__main__":
    graph, rng = nx.barabasi_albert_graph(USERS, 3, seed=1), np.random.default_rng(1)
    print("| policy | ads | adcascade, µs | MABWiser, µs | ratio |\n|---|--:|--:|--:|--:|")
    for count in (2, 10, 100):
        ads = [f"ad {number}" for number in range(count)]
        for policy, rival in RIVALS.items():
            live, bandit = LivePolicy(policy, graph=graph, ads=ads, rng=1), MAB(ads, rival, seed=1)
            bandit.fit(ads, [0] * count)
            rounds = [
                (microseconds(ours, live, 20_000, rng), microseconds(theirs, bandit, 200, rng))
                for _ in range(ROUNDS)
            ]
            own, other = map(statistics.median, zip(*rounds, strict=True))
            print(f"| `{policy}` | {count} | {own:.2f} | {other:,.0f} | {other / own:.0f}x |")
