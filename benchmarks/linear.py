"""The speed of the linear policies, side by side on one core.

`linucb` races a plain Numba LinUCB in a bare loop, with no scheduler or bounds checks. That keeps
each user's inverse by Sherman and Morrison's formula, and works out each ad's quadratic form at
each choice: ad by ad as it is usually written, or with the ads innermost, which vectorises.
Times include setting up the policy.
"""

import functools
import math
import time

import numba
import numpy as np

from adcascade.environments import Setting, Simulation
from adcascade.policies import POLICIES, LinUCB

ROUNDS = 5
NETWORKS = {
    "star": {"followers": 199},
    "communities": {"kind": "communities", "influencers": 5, "followers": 195},
    "scale-free": {"kind": "scale-free", "users": 200, "follows": 3, "influencers": 5},
}


@numba.njit(fastmath=True, error_model="numpy")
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


@numba.njit(fastmath=True, error_model="numpy")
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


@numba.njit(fastmath=True, error_model="numpy")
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


@numba.njit(error_model="numpy")
def plain_loop(score, laid_out, z, inverses, rates, epochs, exploration, rng):
    users, ads = rates.shape
    tastes, product = np.zeros((users, z.shape[1])), np.zeros(z.shape[1])
    means, scores, earned = np.zeros(ads), np.zeros(ads), 0.0
    for _ in range(epochs):
        for user in range(users):
            score(laid_out, inverses[user], tastes[user], exploration, means, scores)
            ad = scores.argmax()
            earned += rates[user, ad]
            clicked = rng.random() < rates[user, ad]
            sherman_morrison(inverses[user], tastes[user], z[ad], clicked, product)
    return earned


def plain(score, episode):
    world, rates, defaults = episode.world, episode.rates, LinUCB()
    z = np.column_stack([np.ones(world.ads), world.ad_features])
    inverses = np.tile(np.eye(z.shape[1]) / defaults.ridge, (world.users, 1, 1))
    laid_out, rng = z if score is ad_by_ad else z.T.copy(), np.random.default_rng(1)
    exploration = defaults.usual["exploration"][0]
    earned = plain_loop(score, laid_out, z, inverses, rates, world.epochs, exploration, rng)
    return world.epochs * rates.max(axis=1).sum() - earned


def ours(name, episode):
    simulation = Simulation(episode, POLICIES[name]())
    simulation.advance()
    return simulation.ledger.totals[0]


def race(title, setting, contenders, rounds=ROUNDS):
    """Each contender's time, as a multiple of the first one's."""

    def play(run, episode):
        started = time.process_time()
        regret = run(episode)
        return time.process_time() - started, regret

    for run in contenders.values():  # This compiles them.
        play(run, Setting.of(epochs=1, clicks="linear").episode())
    runs = [[play(run, setting.episode(n)) for run in contenders.values()] for n in range(rounds)]
    medians = np.median(runs, axis=0)
    print(title)
    for name, (seconds, regret) in zip(contenders, medians, strict=True):
        print(f"  {name:22}{seconds:8.3f} s {seconds / medians[0][0]:8.1f}x  regret {regret:,.0f}")


if __name__ == "__main__":
    names = ("ucb-uw", "linucb", "lin-ts", "club", "gob-lin")
    policies = {name: functools.partial(ours, name) for name in names}
    rivals = {
        f"plain, {s.__name__}": functools.partial(plain, s) for s in (ad_by_ad, ads_innermost)
    }
    # Without cascades no score is weighed by followers, which the plain one does not do.
    wide = Setting.of(
        ads=100,
        epochs=10_000,
        network={"followers": 20},
        clicks={"kind": "linear", "dimensions": 10},
        cascade={"chance": 0},
    )
    race(
        "100 ads, 10 dimensions, 21 users, 10,000 epochs",
        wide,
        {"linucb": policies["linucb"]} | rivals,
    )
    for name, network in NETWORKS.items():
        setting = Setting.of(ads=100, epochs=1000, network=network, clicks="linear")
        rounds = 1 if name == "scale-free" else 3
        race(f"{name}: 100 ads, 5 dimensions, 200 users, 1,000 epochs", setting, policies, rounds)
