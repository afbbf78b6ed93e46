"""How near a study on a log comes to the same study in the world that the log came from.

Each log has 200,000 impressions at rates of about 1%, shown at random. No generator is the model
that is fitted. `python benchmarks/log_worlds.py [SEED] [USERS]` takes other logs.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit

from adcascade.environments import Setting
from adcascade.experiments import Scenario, run

IMPRESSIONS, ADS = 200_000, 10
POLICIES = ["random", "greedy", "ab-test", "pooled-ts", "shrinkage"]
RANGE = {"low": 0.002, "high": 0.018}


def logit_normal(network, ads, rng):
    effects = [(0.4, (1, ads)), (0.4, (network.users, 1)), (0.3, (network.users, ads))]
    return expit(-4.8 + sum(rng.normal(0, spread, shape) for spread, shape in effects))


def segments(network, ads, rng):
    """Three kinds of user, with no regard to the graph."""
    return rng.uniform(0.002, 0.018, (3, ads))[rng.integers(3, size=network.users)]


def alike(network, ads, rng):
    return np.tile(rng.uniform(0.002, 0.018, ads), (network.users, 1))


WORLDS = {
    "inherit": {"kind": "inherit", **RANGE},
    "independent": {"kind": "independent", **RANGE},
    "smooth": {"kind": "smooth", **RANGE},
    "linear": {"kind": "linear", **RANGE},
    "logit-normal": {"kind": logit_normal},
    "three segments": {"kind": segments},
    "all users alike": {"kind": alike},
}


def log_of(episode, rng):
    users, ads = np.indices(episode.rates.shape).reshape(2, -1)
    impressions = rng.multinomial(IMPRESSIONS, np.full(len(users), 1 / len(users)))
    clicks = rng.binomial(impressions, episode.rates.ravel())
    ids = np.array(episode.network.ids)[users]
    return pd.DataFrame({"user": ids, "ad": ads, "impressions": impressions, "clicks": clicks})


def study(network, clicks, episodes, seed):
    keys = {"epochs": 2000, "policies": POLICIES, "baseline": "random", "seed": seed}
    results = run(Scenario(network=network, clicks=clicks, episodes=episodes, **keys), workers=1)
    return results.summary.set_index("policy"), results.study["points"][0].get("log")


def compare(clicks, users, seed):
    network = {"kind": "communities", "influencers": 4, "followers": users - 4, "seed": seed}
    episode = Setting.of(seed=seed, ads=ADS, network=network, clicks=clicks).episode()
    log = log_of(episode, np.random.default_rng(seed))
    true, _ = study(network, episode.rates, 20, seed)
    fitted, facts = study(network, {"kind": "log", "table": log}, 20, seed)
    errors = (fitted.lift - true.lift).drop("random")
    # Policies are clearly different if their true lifts are 10 points apart.
    gaps, fitted_gaps = (np.subtract.outer(*[s.lift.to_numpy()] * 2) for s in (true, fitted))
    return (
        f"{(fitted_gaps[gaps > 0.1] > 0).sum()} of {(gaps > 0.1).sum()}",
        f"{100 * errors[errors.abs().idxmax()]:+.1f}",
        f"{(errors.abs() <= fitted.lift_ci95[errors.index]).sum()} of {len(errors)}",
        f"{fitted.oracle_clicks.mean() / true.oracle_clicks.mean() - 1:+.1%}",
        ", ".join(facts["thin"]),
    )


if __name__ == "__main__":
    seed, users = [*map(int, sys.argv[1:]), *[1, 200][len(sys.argv) - 1 :]]
    print(
        "| true world | pairs in order | worst lift | lifts in intervals | oracle clicks | thin |"
    )
    print("|---|--:|--:|--:|--:|---|")
    for name, clicks in WORLDS.items():
        print(f"| {name} | {' | '.join(compare(clicks, users, seed))} |", flush=True)
