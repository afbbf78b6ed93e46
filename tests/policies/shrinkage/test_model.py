"""The parts of `shrinkage`, against the equations of its page in the manual."""

import numpy as np
import pytest
from scipy.special import digamma
from support import graph_of

from adcascade.environments import Setting
from adcascade.policies.shrinkage.alarms import Alarms
from adcascade.policies.shrinkage.beliefs import Beliefs
from adcascade.policies.shrinkage.constants import Constants
from adcascade.policies.shrinkage.gains import Gains
from adcascade.policies.shrinkage.memberships import homes, memberships
from adcascade.policies.shrinkage.regression import LIKENESS, Regression, directions
from adcascade.policies.shrinkage.shapes import beta_slope

pytestmark = pytest.mark.xdist_group("shrinkage")


def test_memberships_follow_the_graph():
    table = graph_of(["Ax", "Ay", "By", "xz", "yz", "AB"], ["A", "B"], users="ABxyzq")
    network = Setting.of(network=table).network.sample
    links, shares = memberships(network), np.zeros((6, 3))
    shares[links.members, links.pools] = links.shares
    assert shares[:, :2].tolist() == [[1, 0], [0, 1], [1, 0], [0.5, 0.5], [0.75, 0.25], [0, 0]]
    assert (shares[5, 2], links.tier.tolist()) == (1, [0, 0, 1, 1, 2, 4])
    assert homes(network).tolist() == [0, 1, 0, 0, 0, 2]


def test_updates_one_by_one_reach_the_pool_that_the_formula_gives():
    rng = np.random.default_rng(0)
    beliefs = Beliefs(Setting.of(ads=1, network={"followers": 3}).sample_world(), Constants())
    users, pools, trust = beliefs.users, beliefs.pools, np.array([50, 5, 5, 5])
    users.trust[:, 0], pools.trust[0], beliefs.market.mean[0] = trust, 3, 0.75
    users.likeness[:] = likeness = np.array([1, 1, 0.5, -1])
    users.lean[:, 0] = lean = (1 - likeness) / 2
    pools.settle(beliefs.market)
    for user in rng.choice(4, 200, p=[0.1, 0.1, 0.2, 0.6]):
        beliefs.add(user, 0, rng.random() < 0.2 * (user + 1))
    weight = trust / (trust + users.counts[:, 0])
    counts, clicks = users.counts[:, 0], users.clicks[:, 0]
    worth = 3 + weight * likeness**2 @ counts
    expected = ((3 * 0.75 + weight * likeness @ (clicks - lean * counts)) / worth, 1 / worth)
    assert beliefs.prior(1, 0) == pytest.approx(expected, rel=1e-5)
    users.report(pools)
    pools.settle(beliefs.market)
    assert beliefs.prior(1, 0) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("a", "b", "clicks", "count"), [(2, 3, 1, 4), (0.3, 90, 0, 7), (30, 4, 900, 1000)]
)
def test_the_slope_of_the_likelihood(a, b, clicks, count):
    parts = ((a, clicks, 1), (b, count - clicks, 1), (a + b, count, -1))
    exact = sum(sign * x * (digamma(x + n) - digamma(x)) for x, n, sign in parts)
    slope = beta_slope(float(a + b), a / (a + b), float(count), float(clicks))[0]
    assert slope == pytest.approx(exact, abs=3e-3)


def test_a_lean_is_what_a_ridge_regression_without_that_ad_predicts():
    rng = np.random.default_rng(0)
    regression = Regression(rng.normal(size=(3, 9)), shape=2.0)
    regression.z[LIKENESS] = rng.normal(size=9)
    weights, residuals, z = rng.integers(0, 9, 9).astype(float), rng.normal(size=9), regression.z
    regression.fit(weights, residuals, 0.2)
    for ad in range(9):
        others = weights * (np.arange(9) != ad)
        covariance = np.linalg.inv(2.0 / 0.25 * np.eye(5) + others * z @ z.T)
        expected = z[:, ad] @ covariance @ np.array([others * z @ residuals, z[:, ad]]).T
        assert [regression.lean[ad], regression.doubt[ad]] == pytest.approx(expected)


def test_directions_ignore_units_repeats_and_constants():
    features = np.random.default_rng(0).normal(size=(40, 3))
    odd = np.column_stack([features * [1e200, 1, 1e-9] + [0, 7, 0], np.ones(40)])
    plain, found = directions(features), directions(odd)
    np.testing.assert_allclose(found.T @ found, plain.T @ plain, atol=1e-9)
    assert plain.var(axis=1).sum() == pytest.approx(1)
    assert len(directions(np.column_stack([features, features[:, 0]]))) == 3
    assert directions(np.eye(40)).shape == (24, 40)


@pytest.mark.parametrize(("hops", "far"), [(1, 0), (2, 0.125), (3, 0.15625), ("all", 0.15625)])
def test_gains_follow_a_chain_for_as_many_hops_as_a_cascade(hops, far):
    network = graph_of(["ab", "bc", "cd"], 1, users=[*"abcd", *map(str, range(2000))])
    world = Setting.of(ads=1, network=network, cascade={"hops": hops, "chance": 0.5}).sample_world()
    users, (a, b) = Beliefs(world, Constants()).users, map(list(world.network.ids).index, "ab")
    users.mean[b] = 1.0
    gains = Gains(world, users)
    gains.deepen()
    gains.survey(a)
    assert gains.gain[0] == pytest.approx(1.5 + far, abs=1e-4)


def test_an_alarm_needs_evidence_and_a_change_needs_a_record_older_than_it():
    alarms = Alarms(1)
    alarms.threshold = 20
    assert [alarms.rings(0, evidence) for evidence in (0.1, 2, 2, 2, 2, 2)] == [False] * 5 + [True]
    assert [alarms.shows_change(0, count) for count in (9, 100)] == [False, True]
