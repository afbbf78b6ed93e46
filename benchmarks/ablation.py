"""What each part of `shrinkage` buys: full regret without it, over full regret with it.

usage: ablation.py [PART...]
"""

import dataclasses
import sys

import numpy as np
from steady_regret import steady_regret
from worlds import TUNING_SEED, leaderboard, setting_of, trials

from adcascade.policies import Shrinkage, compiled
from adcascade.policies.shrinkage.alarms import Alarms
from adcascade.policies.shrinkage.centring import Centring
from adcascade.policies.shrinkage.regression import LIKENESS, OFFSET, TASTE

NEVER = 1e9
MORE_EPISODES = {
    "three shifts": 200,
    "churn": 200,
    "pools alike": 500,
    "a budget": 3000,
    "5 ads, 10 followers": 5000,
}


@compiled
class Silent(Alarms):
    def rings(self, cell, evidence):
        return False


@compiled
class Adrift(Centring):
    def apply(self, level):
        pass


def fits_of(policy):
    return policy.beliefs.user_fit, policy.beliefs.pool_fit, policy.beliefs.market_fit


def shrink_away(shapes, which=slice(None)):
    shapes.median[which] = shapes.shape[which] = NEVER


def without_centring(policy):
    for fit in fits_of(policy):
        fit.centring = Adrift(fit.rows)


def constants(**changes):
    def before(policy):
        policy.constants = dataclasses.replace(policy.constants, **changes)

    return before, None


def without_lean(axis):
    def after(policy):
        for fit in fits_of(policy):
            shrink_away(fit.tastes.shapes, axis)

    return None, after


def without_market(policy):
    shrink_away(policy.beliefs.market_fit.shapes)
    policy.beliefs.conviction = NEVER


def without_segments(policy):
    shrink_away(policy.beliefs.user_fit.segments.regression.shapes)


def setting_attribute(owner_of, name, value):
    return None, lambda policy: setattr(owner_of(policy), name, value)


def without_alarms(name):
    def after(policy):
        setattr(policy.changes, name, Silent(len(getattr(policy.changes, name).ratio)))

    return None, after


# Each part: how to switch it off, before or after `start`, and the world that it is for.
PARTS = {
    "the market": ((None, without_market), "pools alike"),
    "a row's offset": (without_lean(OFFSET), "keen and dull users"),
    "a row's likeness": (without_lean(LIKENESS), "contrarians"),
    "a row's taste": (without_lean(TASTE), "features"),
    "centring": ((None, without_centring), "long tails"),
    "segments": ((None, without_segments), "segments"),
    "`closeness`": (constants(closeness=0.0), "10 followers"),
    "`extra_trust`": (constants(extra_trust=1.0), "10 followers"),
    "`outlier`": (constants(outlier=NEVER), "an unlike influencer"),
    "`conviction`": (constants(conviction=NEVER), "a needle"),
    "`headroom`": (constants(headroom=NEVER), "noise 0.3"),
    "`leverage`": (constants(leverage=0.0), "friends"),
    "`rivalry_power`": (constants(rivalry=11.0, rivalry_power=0.0), "5 ads, 10 followers"),
    "`stranger_chance`": (constants(stranger_chance=0.0), "an unlike influencer"),
    "`untold`": (constants(untold=0.0), "a budget"),
    "`least_curiosity`": (constants(least_curiosity=0.0), "a budget"),
    "`foresight`": (constants(foresight=NEVER), "no horizon"),
    "alarms of ads": (without_alarms("ad_alarms"), "churn"),
    "alarms of users": (without_alarms("user_alarms"), "users change"),
    "`shift_window`": (constants(shift_window=0.0), "three shifts"),
    "`head_start`": (constants(head_start=0.0), "three shifts"),
    "`fading`": (constants(fading=0.0), "churn"),
    "`first_change`": (constants(first_change=0.0), "5 ads, 10 followers"),
    "later hops": (setting_attribute(lambda p: p.plans.gains, "rounds", 0), "all hops"),
    "`pending`": (setting_attribute(lambda p: p.pending, "exist", False), "batches of 50"),
    "`priority`": ((lambda policy: setattr(policy, "priority", None), None), "a budget"),
}


def regrets(world, before=None, after=None):
    setting, totals = setting_of(world, TUNING_SEED), []
    for episode in range(world["episodes"]):
        policy = Shrinkage()
        if before:
            before(policy)
        totals.append(steady_regret(setting, episode, policy, after)[0])
    return np.array(totals)


if __name__ == "__main__":
    worlds, whole = leaderboard() | trials(), {}
    for label, episodes in MORE_EPISODES.items():
        worlds[label]["episodes"] = episodes
    print("| without | in the world | regret grows by |\n|---|---|--:|")
    for part in sys.argv[1:] or PARTS:
        switch, label = PARTS[part]
        if label not in whole:
            whole[label] = regrets(worlds[label])
        more = (regrets(worlds[label], *switch) - whole[label]) / whole[label].mean()
        interval = 1.96 * more.std(ddof=1) / len(more) ** 0.5
        print(f"| {part} | {label} | {more.mean():.0%} ± {interval:.0%} |", flush=True)
