import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import graph_of

from adcascade.environments import InputError, Setting


def rates(episode=0, **tables):
    return Setting.of(**tables).episode(episode).rates


def test_the_papers_rates():
    drawn = rates(ads=2000, network={"followers": 5})
    noise = drawn[1:] - drawn[0]
    assert [drawn[0].min(), drawn[0].max()] == pytest.approx([0.1, 0.9], abs=0.005)
    assert [noise.min(), noise.max()] == pytest.approx([-0.1, 0.1], abs=0.001)
    assert noise.std() == pytest.approx(0.1 / 3**0.5, rel=0.03)


def test_users_inherit_from_those_they_follow_nearest_to_an_influencer():
    edges = ["AB", "Ax", "Bx", "Ay", "xy", "xz", "yz", "zw", "xw", "qx"]
    network = graph_of(edges, ["A", "B"], users="ABxyzwq")
    a, b, x, y, z, w, q = rates(ads=50, network=network, clicks={"noise": 0})
    np.testing.assert_allclose([x, y, z, w], [(a + b) / 2, a, (x + y) / 2, x])
    assert abs(np.corrcoef([a, b, q]) - np.eye(3)).max() < 0.4


def test_noise_is_clipped():
    drawn = rates(clicks={"noise": 1})
    assert (drawn.min(), drawn.max()) == (0, 1)


def test_smooth_rates_are_alike_between_neighbours_only():
    network = {"generator": "cycle_graph", "args": [40]}
    drawn = rates(ads=500, network=network, clicks={"kind": "smooth", "low": 0.2, "high": 0.4})
    alike = np.corrcoef(drawn)[0]
    assert alike[1] > 0.75 > 0.15 > abs(alike[20])
    assert np.quantile(drawn, [0, 0.25, 0.5, 1]) == pytest.approx([0.2, 0.25, 0.3, 0.4], abs=0.005)


def test_a_seed_holds_the_rates_across_episodes():
    assert (rates(0) != rates(1)).all()
    assert (rates(0, clicks={"seed": 5}) == rates(1, seed=2, clicks={"seed": 5})).all()


def test_sweep_points_share_the_influencers_rates():
    assert (rates(network={"followers": 3}) == rates(network={"followers": 9})[:4]).all()


def test_a_table_brings_its_ads_and_is_matched_by_user():
    table = pd.DataFrame({"user": ["b", "a"], "shoes": [0.1, 0.2], "hats": [0.3, 0.4]})
    episode = Setting.of(network=graph_of(["ab"], 1), clicks=table).episode()
    assert episode.ad_names == ("shoes", "hats")
    assert episode.rates.tolist() == [[0.2, 0.4], [0.1, 0.3]]


@pytest.mark.parametrize("bad", [np.nan, 1.5, -0.1])
def test_a_function_cannot_give_impossible_rates(bad):
    with pytest.raises(InputError, match="user '0' a rate"):
        rates(clicks=lambda network, ads, rng: np.full((network.users, ads), bad))


def test_likeness_mixes_the_inherited_rate_with_a_draw_of_ones_own():
    clicks = {"likeness": 0.25, "noise": 0, "low": 0.2, "high": 0.6}
    rates = Setting.of(ads=2000, network={"followers": 2}, clicks=clicks).episode().rates
    own = (rates[1:] - 0.25 * rates[0]) / 0.75
    assert stats.kstest(own.ravel(), stats.uniform(0.2, 0.4).cdf).pvalue > 0.01
    np.testing.assert_allclose(np.corrcoef([rates[0], *own]), np.eye(3), atol=0.07)


def test_each_user_draws_a_likeness_that_outlasts_a_redraw():
    events = [{"epoch": 1, "kind": "redraw"}]
    clicks = {"likeness": [0.2, 0.8], "noise": 0}
    episode = Setting.of(
        ads=5000, network={"followers": 60}, clicks=clicks, events=events
    ).episode()
    before = np.polyfit(episode.rates[0], episode.rates[1:].T, 1)[0]
    episode.apply_events(1)
    np.testing.assert_allclose(
        np.polyfit(episode.rates[0], episode.rates[1:].T, 1)[0], before, atol=0.06
    )
    assert stats.kstest(before, stats.uniform(0.2, 0.6).cdf).pvalue > 0.01


def test_weights_give_the_likeness_and_weigh_the_inherited_mean():
    network = graph_of(
        [("A", "x", 0.9), ("B", "x", 0.3), ("y", "x", 1), ("A", "y", 1)], ["A", "B"], "ABxy"
    )
    clicks = {"likeness": "Weights", "noise": 0}
    a, b, x, y = Setting.of(ads=2000, network=network, clicks=clicks).episode().rates
    own = (x - 0.6 * (0.75 * a + 0.25 * b)) / 0.4
    assert stats.kstest(own, stats.uniform(0.1, 0.8).cdf).pvalue > 0.01
    assert 0.1 <= own.min() < own.max() <= 0.9
    np.testing.assert_array_equal(y, a)
