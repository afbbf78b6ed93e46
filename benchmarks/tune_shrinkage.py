"""Chooses the constants of `shrinkage`, on a seed that no reported result uses.

usage: tune_shrinkage.py STEPS [DATA]

It starts from the constants in the source, and prints better ones. The aim is a weighted sum of
the logarithms of mean regret. Each episode is new, and runs twice, with all constants nudged at
random and then the opposite way; the difference estimates the slope.
"""

import dataclasses
import sys
from pathlib import Path

import numpy as np
from steady_regret import steady_regret
from worlds import TUNING_SEED, leaderboard, setting_of, trials

from adcascade.policies import Shrinkage

# By world: its episodes in a step, and the weights of full and of influencer regret.
USUAL = (3, 1, 0)
MIX = {
    "10 followers": (36, 5, 1),
    "the ads paper's star": (20, 5, 1),
    "40 followers": (10, 4, 1),
    "5 ads, 10 followers": (16, 1.5, 0),
    "three shifts": (8, 2.5, 0),
    "churn": (12, 4, 0),
    "100 epochs": (8, 1.5, 0),
    "rates of 0.2% to 3%": (6, 2.5, 0),
    "late, at 0.2% to 3%": (10, 2.5, 0),
    "independent rates": (6, 1, 0),
    "smooth rates": (8, 1, 0),
    "noise 0": (6, 1, 0),
    "likeness": (8, 1, 0),
    "a budget": (20, 1, 0),
    "all hops": (1.5, 1, 0),
    "1,000 ads": (1, 1, 0),
    "communities": (1, 0.7, 0),
    "100,000 epochs": (0.5, 0.3, 0),
    "Congress": (0.1, 0.3, 0),
    "FilmTrust, 100 epochs": (0.7, 1, 0),
    "FilmTrust, 1,000 epochs": (0.3, 0.7, 0),
    "friends": (4, 0.4, 0),
    "long tails": (1, 0.3, 0),
    "batches of 50": (1, 0.4, 0),
    "no horizon": (2, 0.4, 0),
    "shifts at low rates": (1, 0.3, 0),
    **dict.fromkeys(["pools alike", "contrarians", "keen and dull users", "segments"], (1, 0.2, 0)),
    # Rare disasters make these too noisy to tune on.
    **dict.fromkeys(["an unlike influencer", "an idle ad improves"], (0, 0, 0)),
    **dict.fromkeys(["a needle", "users change"], (0, 0, 0)),
}
NUDGE, STRIDE = 0.3, 0.18
# How far each is nudged, against the rest. Those at 0 are set by hand.
REACH = {
    **dict.fromkeys(["teaching", "refit_gap", "reviews"], 0),
    # These guard against the disasters.
    **dict.fromkeys(["outlier", "conviction", "stranger_chance", "first_change"], 0),
    **dict.fromkeys(["optimism", "rivalry_power", "headroom", "head_start"], 0.3),
    **dict.fromkeys(["extra_trust", "fall", "closeness"], 0.5),
    **dict.fromkeys(["caution", "untold", "lean_shape"], 1.8),
}


def with_constants(constants):
    policy = Shrinkage()
    policy.constants = constants
    return policy


def tune(steps, data=None):
    start = Shrinkage.constants
    worlds = leaderboard(data) | trials()
    settings = {label: setting_of(world, TUNING_SEED) for label, world in worlds.items()}
    names = [name for name in vars(start) if REACH.get(name, 1)]
    nudges = NUDGE * np.array([REACH.get(name, 1) for name in names])
    logs, path, means = np.log([getattr(start, name) for name in names]), [], {}
    rng = np.random.default_rng([steps, abs(hash(tuple(logs)))])

    def constants(logs):
        return dataclasses.replace(start, **dict(zip(names, np.exp(logs).tolist(), strict=True)))

    def slope(label):
        episodes, *weights = MIX.get(label, USUAL)
        total = 0
        for _ in range(int(episodes + rng.random())):
            signs, episode = rng.choice([-1, 1], len(logs)), int(rng.integers(10**9))
            nudged = (with_constants(constants(logs + way * nudges)) for way in (signs, -signs))
            up, down = (steady_regret(settings[label], episode, policy) + 1 for policy in nudged)
            mean, count = means.get(label, (0, 0))
            count = min(count + 1, 20 * max(episodes, 1))
            means[label] = mean + ((up + down) / 2 - mean) / count, count
            change = np.clip((up - down) / 2 / means[label][0], -5, 5)
            total += signs * (weights @ change) / episodes
        return total

    for _ in range(steps):
        logs = logs - STRIDE * nudges * np.clip(sum(map(slope, settings)), -3, 3)
        path.append(logs)
    return constants(np.mean(path[steps // 2 :], axis=0))


if __name__ == "__main__":
    tuned = tune(int(sys.argv[1]), *map(Path, sys.argv[2:]))
    for name, value in vars(tuned).items():
        print(f"{name} = {value:.2g}")
