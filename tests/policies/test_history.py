"""What every policy makes of a history."""

import numpy as np
import pytest
from support import Spy, graph_of, in_python, totals

from adcascade.environments import DIRECT, Counts, History, Setting, Simulation
from adcascade.policies import (
    POLICIES,
    Exp3Set,
    Greedy,
    Policy,
    Random,
    Shrinkage,
    UCBUserWise,
    WarmStart,
    compiled,
)
from adcascade.policies.recipe import PolicyRecipe

RATES = np.tile([0.2, 0.1, 0.2, 0.8, 0.1, 0.3], (5, 1))
NOBODY = np.zeros((2, 6), int)
LEARNERS = [
    pytest.param(kind, id=name, marks=pytest.mark.xdist_group(name))
    for name, kind in POLICIES.items()
    if kind is not Random
]


def history_of(impressions):
    users, ads = np.indices(RATES.shape).reshape(2, -1)
    clicks = np.rint(impressions * RATES.ravel())
    return History(Counts(users, ads, np.full(RATES.size, impressions), clicks), NOBODY)


def begun(policy, history, **tables):
    world = {"network": {"followers": 4}, "clicks": RATES, "features": {"ads": np.eye(6)}}
    episode = Setting.of(**{"epochs": 100, **world, **tables}).episode()
    episode.world.history = history
    return Simulation(episode, policy)


def assert_it_helps(kind, history):
    estimates = begun(kind(), history).policy.estimates()
    if kind in (Exp3Set, Shrinkage):  # One keeps no estimates, and one may fit them in epoch 1.
        assert regret(kind(), history) < regret(kind(), None)
    else:
        assert (estimates.argmax(axis=1) == 3).all()


def regret(policy, history):
    simulation = begun(policy, history)
    simulation.advance()
    return totals(simulation)["full_regret"]


@pytest.mark.parametrize("kind", LEARNERS)
def test_a_trillion_impressions_are_recalled_at_once(kind):
    history = history_of(10**12)
    assert_it_helps(kind, history)
    assert regret(kind(), history) == regret(in_python(kind)(), history)


@pytest.mark.parametrize("kind", LEARNERS)
def test_a_history_without_users_helps_or_is_refused(kind):
    nameless = History(Counts(*np.zeros((4, 0))), history_of(1000).by_ad())
    objection = PolicyRecipe.of(kind).objection(begun(Random(), nameless).world)
    if kind.pools_users:
        assert objection is None
        assert_it_helps(kind, nameless)
    else:
        assert "names none" in objection


@pytest.mark.parametrize(
    "name", ["ucb-uw", "ucb-cent-ucb-inf", "ids-n", "ucb-maxn", "linucb", "gob-lin", "lin-ts"]
)
def test_counts_teach_what_their_impressions_do(name):
    kind, history = POLICIES[name], history_of(10)
    replaying = type("Replaying", (kind,), {"recall": Policy.recall})
    whole, singly = (begun(cls(), history).policy.estimates() for cls in (kind, replaying))
    np.testing.assert_allclose(whole, singly, atol=1e-6)


def test_a_click_is_credited_with_the_followers_rates():
    network = graph_of([(0, 1), (0, 2), (1, 2)], [0], range(5))
    policy = begun(UCBUserWise(), history_of(100), network=network, cascade={"chance": 0.5}).policy
    assert policy.bounds.by_ad()[1][:, 3].tolist() == [80 + 64, 80 + 32, 80, 80, 80]


def test_a_policy_without_recall_observes_each_impression():
    history = History(Counts([1, 4], [2, 0], [6, 1], [2, 1]), NOBODY)
    outcomes = [(1, 2, clicked) for clicked in (0, 1, 0, 0, 1, 0)] + [(4, 0, 1)]
    assert begun(Spy(), history).policy.seen == [(*row, DIRECT, row[2]) for row in outcomes]
    assert "recall()" in PolicyRecipe.of(Spy).objection(begun(Random(), history_of(10**9)).world)


@compiled
class Tally(Greedy):
    recall = Policy.recall

    def start(self, world, rng):
        super().start(world, rng)
        self.clicks = 0

    def observe(self, user, ad, clicked, how, reward):
        self.clicks += reward


def test_a_compiled_policy_without_recall_does_too():
    assert begun(Tally(), history_of(10**6)).policy.clicks == 8_500_000


def test_warm_start_inherits_only_the_others_history():
    counts = Counts(*np.array([[1, 2], [0, 0], [10, 4], [10, 0]]))
    policy = begun(WarmStart(pooled_share=0, pool_weight=100), History(counts, NOBODY)).policy
    policy.begin_epoch(1)
    assert policy.estimates()[:, 0] == pytest.approx([10 / 14] * 5)


@pytest.mark.parametrize("kind", LEARNERS)
def test_a_subclasss_observe_is_not_bypassed_by_the_built_in_recall(kind):
    class Counting(kind):
        observed = 0

        def observe(self, *outcome):
            self.observed += 1
            super().observe(*outcome)

    assert begun(Counting(), history_of(10)).policy.observed == 10 * RATES.size


@pytest.mark.parametrize("kind", [case for case in LEARNERS if case.values[0].pools_users])
def test_a_subclass_with_its_own_observe_still_learns_from_strangers(kind):
    class Passing(kind):
        def observe(self, *outcome):
            super().observe(*outcome)

    strangers = np.array([[10_000] * 6, [9000, 100] * 3])
    history = History(Counts(*np.array([[1], [0], [1], [1]])), strangers)
    own, built_in = (begun(cls(), history).policy for cls in (Passing, type("Plain", (kind,), {})))
    for policy in (own, built_in):
        policy.begin_epoch(1)
    assert own.estimates() == pytest.approx(built_in.estimates(), abs=0.02)


def test_a_subclass_can_ask_for_the_built_in_recall():
    class Asking(UCBUserWise):
        recall = UCBUserWise.recall

        def observe(self, *outcome):
            raise AssertionError

    assert begun(type("Heir", (Asking,), {})(), history_of(10)).policy.estimates().any()
