from collections import Counter

import numpy as np
import pytest
from scipy import stats
from support import Spy, graph_of, simulate, totals

from adcascade.environments import CASCADE, DIRECT, SIDE, PolicyError

# A and B are influencers, and B follows A. x follows A, y follows both, and z follows y.
TWO_INFLUENCERS = graph_of(["AB", "Ax", "Ay", "By", "yz"], ["A", "B"], users="ABxyz")
RATES = np.array([[0.5, 0.4], [0.1, 0.6], [0.2, 0.3], [0.4, 0.5], [0.9, 0.1]])


def test_values_and_regret_with_two_influencers_worked_by_hand():
    simulation = simulate(Spy(), epochs=10, network=TWO_INFLUENCERS, clicks=RATES)
    values = [simulation.audience.values_of(user) for user in range(5)]
    by_hand = [[0.85, 0.96], [0.14, 0.9], [0.2, 0.3], [0.76, 0.55], [0.9, 0.1]]
    np.testing.assert_allclose(values, by_hand)
    np.testing.assert_allclose(simulation.ledger.regret, [1.1, 7.6, 1.0, 0, 0])
    assert totals(simulation)["full_regret"] == pytest.approx(9.7)
    assert totals(simulation)["influencer_regret"] == pytest.approx(8.7)
    assert totals(simulation)["oracle_clicks"] == pytest.approx(38.2)


def test_a_cascade_goes_one_hop():
    spy = Spy()
    simulate(spy, epochs=1, network=graph_of(["ab", "bc"], ["a"]), clicks=np.ones((3, 1)))
    assert spy.seen[-2:] == [(1, 0, True, CASCADE, 1), (0, 0, True, DIRECT, 2)]
    assert len(spy.seen) == 5


@pytest.mark.parametrize("epochs", [255, 256, 600])
def test_views_are_counted_past_the_size_of_their_tally(epochs):
    rates = np.array([[1.0], [1.0], [0.0]])
    network = graph_of(["ab", "ac"], ["a"])
    ledger = simulate(Spy(), epochs=epochs, network=network, clicks=rates).ledger
    assert ledger.views.tolist() == list(map(ledger.views_of, range(3))) == [0, epochs, epochs]
    assert ledger.view_clicks.tolist() == [0, epochs, 0]
    assert list(map(ledger.clicks_of, range(3))) == [epochs, 2 * epochs, 0]


def test_side_observations_earn_nothing_and_start_no_cascade():
    spy = Spy()
    rates, feedback = np.array([[0.0, 1.0, 1.0]] * 2), {"edges": [[0, 2]]}
    simulation = simulate(spy, epochs=1, network={"followers": 1}, clicks=rates, feedback=feedback)
    assert spy.seen[-2:] == [(0, 2, True, SIDE, 1), (0, 0, False, DIRECT, 0)]
    assert totals(simulation)["clicks"] == 0


def test_every_order_is_as_likely_and_influencers_come_last():
    spy = Spy()
    simulate(spy, epochs=3000, network=TWO_INFLUENCERS, clicks=RATES)
    orders = np.array([user for _, user in spy.turns]).reshape(-1, 5)
    assert (orders[:, 3:] < 2).all()
    counts = Counter(map(tuple, orders))
    assert len(counts) == 12
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_clicks_follow_the_rates_and_are_independent():
    spy = Spy()
    simulate(spy, epochs=4000, network={"followers": 2}, clicks=np.array([[1.0], [0.3], [0.6]]))
    by_user = sorted(range(len(spy.seen)), key=lambda i: (i // 5, spy.seen[i][0], spy.seen[i][3]))
    clicks = np.array([spy.seen[i][2] for i in by_user]).reshape(-1, 5)[:, 1:]
    np.testing.assert_allclose(clicks.mean(axis=0), [0.3, 0.3, 0.6, 0.6], atol=0.025)
    np.testing.assert_allclose(np.corrcoef(clicks.T), np.eye(4), atol=0.05)


def test_a_schedule_serves_fewer():
    spy = Spy()
    schedule = {"influencers_every": 3, "audience_share": 0.5}
    simulate(spy, epochs=7, network={"followers": 10}, schedule=schedule)
    assert [epoch for epoch, user in spy.turns if user == 0] == [3, 6]
    assert set(Counter(epoch for epoch, user in spy.turns if user).values()) == {5}


@pytest.mark.parametrize("ad", [-1, 3, 2**40, 2**70, 1.0, None, "0"])
def test_an_impossible_ad_is_an_error(ad):
    with pytest.raises(PolicyError, match="choose"):
        simulate(Spy(lambda user, epoch: ad), ads=3)


def test_curves_end_on_the_totals_and_stay_small():
    simulation = simulate(Spy(), epochs=1001, ads=2, network={"followers": 1})
    ledger = simulation.ledger
    assert (len(ledger.checkpoints), ledger.checkpoints[-1]) == (200, 1001)
    np.testing.assert_array_equal(ledger.curves[-1], ledger.totals[:3])
    np.testing.assert_allclose(ledger.curves[:, 0], ledger.checkpoints * ledger.totals[0] / 1001)
