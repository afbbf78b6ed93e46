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
from worlds import TUNING_SEED, finished, leaderboard, setting_of, trials

from adcascade.policies import Shrinkage

# By world: its episodes in a step, and the weights of full and of influencer regret.
USUAL = (1, 0.4, 0)
MIX = {
    "10 followers": (40, 4, 1),
    "the paper's star": (26, 4, 1),
    "40 followers": (14, 4, 1),
    "5 ads, 10 followers": (20, 1.5, 0),
    "an unlike influencer": (6, 0.1, 0),
    "three shifts": (5, 2.5, 0),
    "churn": (5, 2, 0),
    "shifts at low rates": (2, 0.7, 0),
    "batches of 50": (2, 0.7, 0),
    "100 epochs": (6, 0.5, 0),
    "rates of 0.2% to 3%": (2, 0.7, 0),
    "a budget": (2, 0.5, 0),
    "features": (2, 0.5, 0),
    "5 ads": (0, 0, 0),
    "1,000 ads": (0.3, 0.3, 0),
    "100,000 epochs": (0.3, 0.3, 0),
    "communities": (0.3, 0.4, 0),
    "users change": (0.5, 0.1, 0),
    "an idle ad improves": (2, 0.1, 0),
    "no horizon": (3, 0.5, 0),
    "Congress": (0.1, 0.2, 0),
    "FilmTrust, 100 epochs": (0.3, 0.4, 0),
    "FilmTrust, 1,000 epochs": (0.15, 0.3, 0),
}
NUDGE, STRIDE = 0.2, 0.15
# How far each is nudged, against the rest. Those at 0 are set by hand.
REACH = {
    "teaching": 0,
    "refit_gap": 0,
    "reviews": 0,
    "caution": 3,
    "rivalry_power": 0.4,
    "optimism": 0.6,
    "head_start": 0.4,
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
    rng = np.random.default_rng(abs(hash(tuple(logs))))

    def constants(logs):
        return dataclasses.replace(start, **dict(zip(names, np.exp(logs).tolist(), strict=True)))

    def slope(label):
        episodes, *weights = MIX.get(label, USUAL)
        total = 0
        for _ in range(int(episodes + rng.random())):
            signs, episode = rng.choice([-1, 1], len(logs)), int(rng.integers(10**9))
            runs = (
                finished(settings[label], episode, with_constants(constants(logs + way * nudges)))
                for way in (signs, -signs)
            )
            up, down = (run.ledger.totals[:2] + 1 for run in runs)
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
