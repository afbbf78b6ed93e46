"""Chooses the rivals' defaults, on a seed that no reported result uses.

usage: tuning.py [NAME...]

The score is the geometric mean of full regret over the worlds below. A default that follows the
click rates is given at the scale of 1.
"""

import statistics
import sys

from tune_rivals import PARAMETERS, arguments, mean_regret, search
from worlds import TUNING_SEED, setting_of

from adcascade.policies import POLICIES

STAR = {"epochs": 10_000, "ads": 100, "network": {"followers": 20}}
WORLDS = [  # With the episodes of each.
    (12, {"network": {"followers": 10}}),
    (4, {"network": {"followers": 40}}),
    (5, {"clicks": "independent"}),
    (5, {"clicks": "smooth"}),
    (5, {"clicks": {"noise": 0.3}}),
    (5, {"clicks": {"low": 0.002, "high": 0.03}}),
    (20, {"ads": 5}),
    (50, {"epochs": 100}),
    (3, {"epochs": 3000, "ads": 50, "network": {"kind": "communities", "followers": 100}}),
    (
        3,
        {
            "epochs": 500,
            "ads": 20,
            "network": {"kind": "scale-free", "users": 500, "influencers": 3},
        },
    ),
]
LINEAR = {"epochs": 1000, "ads": 30, "clicks": "linear"}
COMMUNITIES = {"kind": "communities", "influencers": 3, "followers": 40}
LINEAR_WORLDS = [  # For the policies that need features.
    (24, LINEAR),
    (24, LINEAR | {"epochs": 100, "network": COMMUNITIES}),
    (10, LINEAR | {"epochs": 3000, "clicks": {"kind": "linear", "low": 0.002, "high": 0.03}}),
    (
        12,
        LINEAR
        | {"network": COMMUNITIES, "clicks": {"kind": "linear", "clusters": 3, "noise": 0.1}},
    ),
    (10, LINEAR | {"epochs": 500, "network": {"kind": "scale-free", "users": 30, "follows": 2}}),
    (10, LINEAR | {"ads": 100, "clicks": {"kind": "linear", "dimensions": 10}}),
]
CHURN = {"epoch": 100, "every": 100, "kind": "redraw", "ads": {"share": 0.05}}
CHANGING_WORLDS = [  # For the policies that forget.
    (3, {"epochs": 4000, "ads": 20, "events": [{"epoch": 1000, "every": 1000, "kind": "redraw"}]}),
    (3, {"epochs": 4000, "ads": 20, "events": [CHURN]}),
    (2, {"epochs": 4000, "ads": 10, "clicks": {"low": 0.002, "high": 0.03}, "events": [CHURN]}),
    (3, {"epochs": 2000, "ads": 20}),
]
WORLDS_OF = {
    **dict.fromkeys(["warm-start", "laplacian", "hierarchical-ts", "robustagg-ts"], WORLDS),
    **dict.fromkeys(["thompson", "ab-test"], WORLDS),
    **dict.fromkeys(["linucb", "lin-ts", "gob-lin", "club"], LINEAR_WORLDS),
    **dict.fromkeys(["discounted-ts", "glr-ucb"], CHANGING_WORLDS),
}


def tune(name):
    kind = POLICIES[name]
    settings = [(n, setting_of(STAR | changes, TUNING_SEED)) for n, changes in WORLDS_OF[name]]
    usual = getattr(kind, "usual", {})
    scaled = {key: base for key, (base, _) in usual.items()}

    def make(numbers):
        policy = kind(**arguments({key: numbers[key] for key in numbers.keys() - scaled}))
        policy.usual = {key: (numbers.get(key, old), power) for key, (old, power) in usual.items()}
        return policy

    def score(numbers):
        regrets = (mean_regret(setting, n, lambda: make(numbers)) for n, setting in settings)
        return statistics.geometric_mean(regrets)

    start = vars(kind()) | scaled
    keys = ["loss"] if name == "discounted-ts" else PARAMETERS[name]
    print(name, *search({key: start[key] for key in keys}, score), flush=True)


if __name__ == "__main__":
    for policy in sys.argv[1:] or WORLDS_OF:
        tune(policy)
