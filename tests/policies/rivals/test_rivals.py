"""The rivals of `shrinkage`, against their definitions."""

import numpy as np
import pytest
from scipy import stats
from support import graph_of, simulate

from adcascade.environments import DIRECT, Setting
from adcascade.policies import (
    ABTest,
    Greedy,
    HierarchicalTS,
    Laplacian,
    LinUCB,
    PooledTS,
    Random,
    RobustAggTS,
    Thompson,
    WarmStart,
)


def started(policy, records=(), **tables):
    """The policy after observing each `(user, ad, clicks, misses)`."""
    tables = {"ads": 2, "network": {"followers": 2}, **tables}
    policy.start(Setting.of(**tables).sample_world(), np.random.default_rng(0))
    policy.begin_epoch(1)
    for user, ad, clicks, misses in records:
        for clicked in [True] * clicks + [False] * misses:
            policy.observe(user, ad, clicked, DIRECT, int(clicked))
    return policy


def test_greedy_tries_each_ad_once():
    policy = started(Greedy(), [(1, 0, 1, 0), (1, 2, 1, 1)], ads=3)
    assert policy.choose(1, 1) == 1
    policy.observe(1, 1, False, DIRECT, 0)
    assert policy.choose(1, 2) == 0


def test_hierarchical_draws_have_the_law_of_the_two_stages():
    m0, vq, v0, v = 0.4, 0.05, 0.01, 0.2
    policy = HierarchicalTS(prior_mean=m0, ad_variance=vq, user_variance=v0, noise_variance=v)
    started(policy, [(1, 0, 3, 1), (2, 0, 2, 8)])
    rng, n, s = np.random.default_rng(1), np.array([4, 10]), np.array([3, 2])
    precision = 1 / vq + (n / (n * v0 + v)).sum()
    shared = rng.normal((m0 / vq + (s / (n * v0 + v)).sum()) / precision, precision**-0.5, 4000)
    q = 1 / v0 + 4 / v
    expected = rng.normal((shared / v0 + 3 / v) / q, q**-0.5)
    drawn = [(policy.choose(1, 1), policy.draws[0])[1] for _ in expected]
    assert stats.ks_2samp(drawn, expected).pvalue > 0.01


def test_robustagg_pools_until_a_user_has_enough():
    # Enough is ln(100) / (2 * 0.5**2) + 2 * 3 = 15.2 observations.
    policy = RobustAggTS(epsilon=0.5, noise_variance=1)
    started(policy, [(2, 0, 0, 5), (1, 0, 10, 5)], epochs=100)
    assert [policy.centre[1, 0], policy.spread[1, 0]] == pytest.approx([0.5, 17**-0.5])
    assert [policy.centre[2, 0], policy.spread[2, 0]] == pytest.approx([0, 2**-0.5])
    policy.observe(1, 0, False, DIRECT, 0)
    assert [policy.centre[1, 0], policy.spread[1, 0]] == pytest.approx([10 / 16, 0.25])


def test_laplacian_means_converge_to_the_exact_posterior():
    policy = Laplacian(smoothing=5, prior_mean=0.3)
    started(policy, [(0, 0, 6, 2), (2, 0, 0, 3)], network=graph_of(["ab", "bc"], 1))
    for user in [0, 1, 2] * 50:
        policy.choose(user, 1)
    prior = 5 * (np.eye(3) + np.array([[1, -1, 0], [-1, 2, -1], [0, -1, 1]]))
    exact = np.linalg.solve(prior + np.diag([8, 0, 3]) * 4, prior @ np.full(3, 0.3) + [24, 0, 0])
    np.testing.assert_allclose(policy.mean[:, 0], exact)
    np.testing.assert_allclose(policy.estimates()[:, 0], exact)


def test_warm_start_inherits_the_pool_and_then_outgrows_it():
    policy = WarmStart(pooled_share=0.1, pool_weight=4, exploration=0)
    started(policy, [(1, 0, 15, 5), (1, 1, 10, 10)], epochs=100)
    policy.begin_epoch(11)
    for expected in (0, 0, None):  # The inherited 3 of 4 falls to 3 of 7.
        assert expected in (None, policy.choose(2, 11))
        policy.observe(2, 0, False, DIRECT, 0)
    assert (policy.choose(2, 11), policy.choose(1, 11)) == (1, 0)


WEIGHING = [HierarchicalTS, Laplacian, RobustAggTS, WarmStart]


@pytest.mark.parametrize("kind", WEIGHING)
def test_an_influencer_sees_the_ad_that_their_followers_click(kind):
    rates = np.array([[0.6, 0.5]] + [[0.3, 0.9]] * 10)
    simulation = simulate(kind(), epochs=3000, clicks=rates)
    assert simulation.ledger.late_shows[0, 1] > 0.95 * 300


@pytest.mark.parametrize("kind", [*WEIGHING, Thompson, LinUCB])
def test_defaults_suit_low_rates(kind):
    world = {"epochs": 10_000, "ads": 10, "clicks": {"kind": "linear", "low": 0.002, "high": 0.03}}
    regret, blind = (
        sum(simulate(cls(), episode, **world).ledger.totals[0] for episode in range(5))
        for cls in (kind, Random)
    )
    assert regret < 0.55 * blind


def test_a_given_parameter_does_not_follow_the_rates():
    policy = started(HierarchicalTS(user_variance=0.2), [(1, 0, 0, 99)])
    policy.begin_epoch(2)
    scale = 2 * 1 / 100
    bases = [base for base, _ in HierarchicalTS.usual.values()]
    expected = [bases[0] * scale, bases[1] * scale**2, 0.2, bases[3] * scale]
    assert [getattr(policy.scale, name).now for name in policy.usual] == pytest.approx(expected)


def test_an_ab_test_is_even_and_then_keeps_its_winner():
    records = [(1, 0, 1, 3), (2, 0, 3, 1), (0, 1, 3, 2), (1, 2, 0, 1)]
    policy = started(ABTest(test_share=0.2), records, epochs=50, ads=3)
    policy.begin_epoch(10)
    shown = np.bincount([policy.choose(1, 10) for _ in range(600)])
    assert stats.chisquare(shown).pvalue > 0.01
    for epoch in range(11, 20):
        policy.begin_epoch(epoch)
        assert {policy.choose(user, epoch) for user in range(3)} == {1}
        policy.observe(0, 1, False, DIRECT, 0)
    np.testing.assert_allclose(policy.estimates(), [[0.5, 0.6, 0]] * 3)


def test_pooled_thompson_sampling_draws_from_everyones_clicks():
    policy = started(PooledTS(), [(1, 0, 2, 0), (2, 0, 1, 2), (2, 1, 1, 3)])
    rng = np.random.default_rng(1)
    expected = np.mean(rng.beta(4, 3, 100_000) < rng.beta(2, 4, 100_000))
    assert np.mean([policy.choose(0, 1) for _ in range(4000)]) == pytest.approx(expected, abs=0.02)
    np.testing.assert_allclose(policy.estimates(), [[4 / 7, 2 / 6]] * 3)
