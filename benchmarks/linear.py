"""The speed of the linear policies, side by side on one core.

`linucb` races a plain Numba LinUCB in the same scheduler, with the same choices. The plain one
keeps each user's inverse by Sherman and Morrison's formula, and works out each ad's quadratic form
at each choice: ad by ad as it is usually written, or with the ads innermost, which vectorises.
Times include `start`.
"""

import math
import statistics
import time

import numpy as np

from adcascade.environments import Setting, Simulation
from adcascade.environments.native import kernel
from adcascade.policies import POLICIES, LinUCB, Policy, best_ad, compiled

ROUNDS = 5
NETWORKS = {
    "star": {"followers": 199},
    "communities": {"kind": "communities", "influencers": 5, "followers": 195},
    "scale-free": {"kind": "scale-free", "users": 200, "follows": 3, "influencers": 5},
}


@kernel(fastmath=True, forceinline=False)
def ad_by_ad(z, inverse, taste, exploration, means, scores):
    for ad in range(len(z)):
        mean = form = 0.0
        for i in range(len(taste)):
            mean += z[ad, i] * taste[i]
            inner = 0.0
            for j in range(len(taste)):
                inner += inverse[i, j] * z[ad, j]
            form += z[ad, i] * inner
        means[ad], scores[ad] = mean, mean + exploration * math.sqrt(form)


@kernel(fastmath=True, forceinline=False)
def ads_innermost(columns, inverse, taste, exploration, means, scores):
    means.fill(0.0)
    scores.fill(0.0)
    for i in range(len(taste)):
        for ad in range(len(scores)):
            means[ad] += taste[i] * columns[i, ad]
        for j in range(i + 1):
            entry = inverse[i, j] * (1 + (i != j))
            for ad in range(len(scores)):
                scores[ad] += entry * columns[i, ad] * columns[j, ad]
    for ad in range(len(scores)):
        scores[ad] = means[ad] + exploration * math.sqrt(scores[ad])


@kernel(fastmath=True, forceinline=False)
def sherman_morrison(inverse, taste, z, clicked, product):
    form, error = 1.0, 1.0 * clicked
    for i in range(len(z)):
        total = 0.0
        for j in range(len(z)):
            total += inverse[i, j] * z[j]
        product[i] = total
        form += z[i] * total
        error -= z[i] * taste[i]
    for i in range(len(z)):
        gain = product[i] / form
        taste[i] += gain * error
        for j in range(len(z)):
            inverse[i, j] -= gain * product[j]


@compiled
class Plain(Policy):
    def __init__(self, vectorised):
        self.vectorised, self.exploration = vectorised, LinUCB().exploration

    def start(self, world, rng):
        self.rng, self.z = rng, np.column_stack([np.ones(world.ads), world.ad_features])
        self.columns, size = self.z.T.copy(), self.z.shape[1]
        self.inverses = np.tile(np.eye(size) / LinUCB().ridge, (world.users, 1, 1))
        self.tastes, self.product = np.zeros((world.users, size)), np.zeros(size)
        self.means, self.scores = np.zeros((2, world.ads))

    def choose(self, user, epoch):
        inverse, taste = self.inverses[user], self.tastes[user]
        if self.vectorised:
            ads_innermost(self.columns, inverse, taste, self.exploration, self.means, self.scores)
        else:
            ad_by_ad(self.z, inverse, taste, self.exploration, self.means, self.scores)
        return best_ad(self.scores, self.rng)

    def observe(self, user, ad, clicked, how, reward):
        sherman_morrison(self.inverses[user], self.tastes[user], self.z[ad], clicked, self.product)


def race(title, setting, contenders, rounds=ROUNDS):
    """Each contender's time, as a multiple of the first one's."""

    def play(make, episode):
        started = time.process_time()
        simulation = Simulation(episode, make())
        simulation.advance()
        return time.process_time() - started, simulation.ledger.totals[0]

    for make in contenders.values():  # This compiles them.
        play(make, Setting.of(epochs=1, clicks="linear").episode())
    runs = [[play(make, setting.episode(n)) for make in contenders.values()] for n in range(rounds)]
    medians = [list(map(statistics.median, zip(*own))) for own in zip(*runs)]  # noqa: B905
    print(title)
    for name, (seconds, regret) in zip(contenders, medians, strict=True):
        print(f"  {name:22}{seconds:8.3f} s {seconds / medians[0][0]:8.1f}x  regret {regret:,.0f}")


if __name__ == "__main__":
    plain = {"plain, ad by ad": lambda: Plain(False), "plain, ads innermost": lambda: Plain(True)}
    # Without cascades no score is weighed by followers, which the plain one does not do.
    wide = Setting.of(
        ads=100,
        epochs=10_000,
        network={"followers": 20},
        clicks={"kind": "linear", "dimensions": 10},
        cascade={"chance": 0},
    )
    race("100 ads, 10 dimensions, 21 users, 10,000 epochs", wide, {"linucb": LinUCB} | plain)
    policies = {name: POLICIES[name] for name in ("ucb-uw", "linucb", "lin-ts", "club", "gob-lin")}
    for name, network in NETWORKS.items():
        setting = Setting.of(ads=100, epochs=1000, network=network, clicks="linear")
        rounds = 1 if name == "scale-free" else ROUNDS
        race(f"{name}: 100 ads, 5 dimensions, 200 users, 1,000 epochs", setting, policies, rounds)
