"""Chooses the rivals' defaults, on seeds that no reported result uses.

The score is the geometric mean of full regret over the worlds below. Each parameter in turn moves
along its grid for as long as that lowers the score.
"""

import functools
import statistics
import sys

from adcascade.environments import Setting, Simulation
from adcascade.policies import POLICIES

SEED = 1000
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
LADDER = [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300]
MEANS = [0.1, 0.3, 0.5, 0.7, 0.9]
REGRESSION = {"exploration": [0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3], "ridge": LADDER}
LINEAR_GRIDS = dict.fromkeys(["linucb", "lin-ts", "gob-lin"], REGRESSION)
LINEAR_GRIDS["club"] = REGRESSION | {"cut": [0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3]}
CHANGING_GRIDS = {
    "discounted-ts": {"discount": [0.9, 0.97, 0.99, 0.997, 0.999, 0.9997, 0.9999]},
    "glr-ucb": {"exploration": LADDER[3:9], "forced": [0, *LADDER[:6]]},
}
GRIDS = {
    "warm-start": {"pooled_share": LADDER[:7], "pool_weight": LADDER, "exploration": [0, *LADDER]},
    "laplacian": {"smoothing": LADDER, "exploration": [0, *LADDER], "prior_mean": MEANS},
    "hierarchical-ts": {
        "noise_variance": [0.01, 0.03, 0.06, 0.12, 0.25],
        "user_variance": LADDER,
        "ad_variance": LADDER,
        "prior_mean": MEANS,
    },
    "ab-test": {"test_share": LADDER[:7]},
    "robustagg-ts": {"epsilon": LADDER[:8]},
    "thompson": {"prior": [(size, size) for size in (0.5, 1, 2, 4, 8, 16, 32)]},
    **LINEAR_GRIDS,
    **CHANGING_GRIDS,
}


@functools.cache
def score(name, *parameters):
    def regret(setting, episode):
        simulation = Simulation(setting.episode(episode), POLICIES[name](**dict(parameters)))
        simulation.advance()
        return simulation.ledger.totals[0]

    worlds = CHANGING_WORLDS if name in CHANGING_GRIDS else WORLDS
    worlds = LINEAR_WORLDS if name in LINEAR_GRIDS else worlds
    settings = [(count, Setting.of(seed=SEED, **STAR | changes)) for count, changes in worlds]
    return statistics.geometric_mean(
        statistics.mean(regret(setting, episode) for episode in range(count))
        for count, setting in settings
    )


def tune(name):
    best, previous = {key: getattr(POLICIES[name](), key) for key in GRIDS[name]}, None
    while best != previous:
        previous = best
        for key, grid in GRIDS[name].items():
            at = grid.index(best[key])
            nearby = [best | {key: value} for value in grid[max(at - 1, 0) : at + 2]]
            best = min([best, *nearby], key=lambda trial: score(name, *trial.items()))
    print(name, best, f"{score(name, *best.items()):,.0f}", flush=True)


if __name__ == "__main__":
    for policy in sys.argv[1:] or GRIDS:
        tune(policy)
