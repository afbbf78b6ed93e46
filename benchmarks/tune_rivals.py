"""Tunes each rival for each world of the leaderboard, on a seed that no reported result uses.

usage: tune_rivals.py [DATA]

It adds what `tuned_rivals.json` lacks. An empty entry there means that the defaults were best.
Each parameter in turn is multiplied or divided for as long as that lowers the regret.
"""

import functools
import json
import math
import statistics
import sys
from pathlib import Path

from worlds import TUNING_SEED, finished, leaderboard, setting_of

from adcascade.environments import InputError
from adcascade.policies import POLICIES

TUNED = Path(__file__).with_name("tuned_rivals.json")
# A trial runs about this many pairs of an impression and an ad, or more if the policy is quick.
PAIRS, QUICK = 1.5e8, ("warm-start", "ucb-uw", "epsilon-greedy-lp", "ab-test", "laplacian")
REGRESSION = ["exploration", "ridge"]
PARAMETERS = {
    "warm-start": ["exploration", "pool_weight", "pooled_share"],
    "hierarchical-ts": ["noise_variance", "user_variance", "ad_variance", "prior_mean"],
    "laplacian": ["exploration", "smoothing", "prior_mean"],
    "robustagg-ts": ["noise_variance", "epsilon"],
    "thompson": ["a", "b"],
    "ucb-uw": ["exploration"],
    "epsilon-greedy-lp": ["c"],
    "pooled-ts": ["a", "b"],
    "ab-test": ["test_share"],
    "discounted-ts": ["loss", "noise_variance", "user_variance", "ad_variance", "prior_mean"],
    "glr-ucb": ["exploration", "forced"],
    "linucb": REGRESSION,
    "lin-ts": REGRESSION,
    "gob-lin": REGRESSION,
    "club": [*REGRESSION, "cut"],
}


def is_rival(name, setting):
    """Where nothing changes, the best `discounted-ts` is `hierarchical-ts`."""
    applies = not POLICIES[name]().objection(setting.sample_world())
    return applies and (name != "discounted-ts" or bool(setting.events))


def arguments(numbers):
    given = {key: value for key, value in numbers.items() if key not in ("a", "b", "loss")}
    given |= {"prior": [numbers["a"], numbers["b"]]} if "a" in numbers else {}
    return given | ({"discount": 1 - numbers["loss"]} if "loss" in numbers else {})


def in_force(policy):
    """A policy's parameters as single numbers, at the scale of the rates that it has met."""
    numbers = vars(policy) | dict(zip("ab", getattr(policy, "prior", None) or (), strict=False))
    if hasattr(policy, "usual"):
        numbers |= zip(policy.usual, policy.scale.values.tolist(), strict=True)
    return numbers


def mean_regret(setting, episodes, make):
    try:
        runs = (finished(setting, episode, make()) for episode in range(episodes))
        return statistics.mean(run.ledger.totals[0] for run in runs)
    except InputError:  # A parameter has left its range.
        return math.inf


def search(start, cost):
    """Returns the best numbers and their cost. A gain of under 1% is taken for luck."""
    cost_of = functools.cache(lambda *values: cost(dict(zip(start, values, strict=True))))
    best = {key: float(f"{value:.2g}") for key, value in start.items()}
    moves = [[key] for key in start] + [["a", "b"]] * ("a" in start)
    for factor in (3, 1.6):
        for keys in moves:
            for step in (1 / factor, factor):
                origin = best
                while True:
                    trial = best | {key: float(f"{best[key] * step:.2g}") for key in keys}
                    if not cost_of(*trial.values()) < 0.99 * cost_of(*best.values()):
                        break
                    best = trial
                if best is not origin:
                    break
    return best, cost_of(*best.values())


def tune_for(setting, name):
    kind, pairs = POLICIES[name], setting.network.size()[0] * setting.epochs * setting.ads
    episodes = min(max(round(PAIRS * (4 if name in QUICK else 1) / pairs), 2), 100)
    numbers = in_force(finished(setting, 0, kind()).policy)
    best, least = search(
        {key: numbers[key] for key in PARAMETERS[name]},
        lambda trial: mean_regret(setting, episodes, lambda: kind(**arguments(trial))),
    )
    return arguments(best) if least < mean_regret(setting, episodes, kind) else {}


def tune(data=None):
    tuned = json.loads(TUNED.read_text()) if TUNED.exists() else {}
    for label, world in leaderboard(data).items():
        setting = setting_of(world, TUNING_SEED)
        for name in PARAMETERS:
            if name not in tuned.setdefault(label, {}) and is_rival(name, setting):
                tuned[label][name] = tune_for(setting, name)
                print(label, name, tuned[label][name], flush=True)
                rows = (f"{json.dumps(key)}: {json.dumps(row)}" for key, row in tuned.items())
                TUNED.write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    tune(*map(Path, sys.argv[1:]))
