import numpy as np
import pandas as pd
import pytest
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
