import numpy as np
import pytest
from scipy.special import digamma
from support import graph_of, simulate

from adcascade.environments import Setting, Simulation
from adcascade.policies import Shrinkage, WarmStart
from adcascade.policies.shrinkage.beliefs import Beliefs
from adcascade.policies.shrinkage.fitting import slopes
from adcascade.policies.shrinkage.memberships import memberships

pytestmark = pytest.mark.xdist_group("shrinkage")


def mean_regrets(make, episodes, **world):
    return np.mean(
        [simulate(make(), n, **world).ledger.totals[:2] for n in range(episodes)], axis=0
    )


def test_memberships_follow_the_graph():
    network = graph_of(["Ax", "Ay", "By", "xz", "yz", "AB"], ["A", "B"], users="ABxyzq")
    links = memberships(Setting.of(network=network).network.sample)
    table = np.zeros((6, 3))
    table[np.repeat(np.arange(6), np.diff(links.offsets)), links.pools] = links.shares
    assert table[:, :2].tolist() == [[1, 0], [0, 1], [1, 0], [0.5, 0.5], [0.75, 0.25], [0, 0]]
    assert (table[5, 2], links.tier.tolist()) == (1, [0, 0, 1, 1, 2, 4])


def test_updates_one_by_one_reach_the_pool_that_the_formula_gives():
    rng = np.random.default_rng(0)
    beliefs = Beliefs(Setting.of(ads=1, network={"followers": 3}).sample_world())
    beliefs.likeness[:2], beliefs.a = (50, 5), 2.0
    beliefs.rebuild()
    for user in rng.choice(4, 200, p=[0.1, 0.1, 0.2, 0.6]):
        beliefs.add(user, 0, rng.random() < 0.2 * (user + 1))
    k, counts, clicks = np.array([50, 5, 5, 5]), beliefs.counts[:, 0], beliefs.clicks[:, 0]
    worth = 3 + (counts * k / (k + counts)).sum()
    expected = ((2 + (clicks * k / (k + counts)).sum()) / worth, 1 / worth)
    assert beliefs.pooled(1, 0) == pytest.approx(expected, rel=1e-5)
    beliefs.rebuild()
    assert beliefs.pooled(1, 0) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("a", "b", "clicks", "count"), [(2, 3, 1, 4), (0.3, 90, 0, 7), (30, 4, 900, 1000)]
)
def test_slopes_of_the_likelihood(a, b, clicks, count):
    both = digamma(a + b + count) - digamma(a + b)
    exact = [
        x * (digamma(x + n) - digamma(x) - both) for x, n in ((a, clicks), (b, count - clicks))
    ]
    assert slopes(*map(float, (a, b, clicks, count))) == pytest.approx(exact, abs=2e-3)


def test_it_learns_how_alike_users_are_and_how_high_rates_run():
    def fitted(clicks):
        return simulate(
            Shrinkage(), epochs=3000, network={"followers": 30}, clicks=clicks
        ).policy.fit

    assert fitted({"noise": 0}).likeness[1] > 200
    assert 15 < fitted({"noise": 0.1}).likeness[1] < 60
    assert fitted("independent").likeness[1] < 7
    low = fitted({"low": 0.002, "high": 0.03})
    assert low.a / (low.a + low.b) == pytest.approx(0.016, rel=0.25)


def test_it_has_a_fraction_of_the_papers_regret_and_less_than_its_nearest_rival():
    full, influencer = mean_regrets(Shrinkage, 40, epochs=10_000)
    assert full < 9578 / 7
    assert influencer < 487
    assert full < mean_regrets(WarmStart, 40, epochs=10_000)[0] / 1.5


def test_followers_explore_for_an_influencer_who_weighs_more():
    def early_regrets(weight, episode):
        setting = Setting.of(epochs=10_000, network={"followers": 40})
        simulation = Simulation(setting.episode(episode), Shrinkage(influencer_weight=weight))
        simulation.advance(300)
        full, influencer = simulation.ledger.totals[:2]
        return full - influencer, influencer

    even, weighted = (np.mean([early_regrets(w, n) for n in range(200)], axis=0) for w in (1, 100))
    assert weighted[0] > even[0]
    assert weighted[1] < 0.95 * even[1]


def test_a_user_unlike_their_pool_finds_their_own_best_ad():
    rates = np.array([[0.7, 0.3]] * 20 + [[0.3, 0.7]])
    for table in (rates, rates[::-1]):  # A follower, then the influencer.
        simulation = simulate(Shrinkage(), epochs=20_000, network={"followers": 20}, clicks=table)
        halfway, end = simulation.ledger.curves[[99, -1], 0]
        assert end - halfway < 0.1 * 4000  # Following the pool would cost 0.4 an epoch.
