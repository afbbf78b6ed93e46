"""The `[features]` table, features from a click function, and linear clicks."""

import pickle

import numpy as np
import pandas as pd
import pytest
from support import graph_of, simulate

from adcascade.agents import AdNetworkModel
from adcascade.environments import InputError, Setting
from adcascade.experiments import Scenario, run
from adcascade.experiments.dashboard.controls import Controls
from adcascade.policies import Policy, compiled

ADS = pd.DataFrame({"ad": ["shoes", "hats"], "price": [3.0, 0.0], "size": [4.0, 2.0]})
USERS = pd.DataFrame({"user": [2, 9, 0, 1], "age": [22, 99, 20, 21]})
SMALL = {"epochs": 30, "network": {"followers": 2}, "features": {"ads": ADS, "users": USERS}}
CHAINS = graph_of(["ac", "bc", "cd", "be"], ["a", "b"], "abcdef")


def described(network, ads, rng):
    features = rng.random((ads, 2))
    rates = np.tile(features[:, 0], (network.users, 1))
    return {"rates": rates, "ad_features": features, "user_features": np.ones((network.users, 3))}


def returning(**features):
    return lambda network, ads, rng: {"rates": np.zeros((network.users, ads)), **features}


def tastes_in(episode):
    """The tastes that explain the rates exactly, at the default `low` and `high`."""
    ads = episode.world.ad_features
    tastes = np.linalg.lstsq(ads, (episode.rates.T - 0.5) / 0.4)[0].T
    np.testing.assert_allclose(0.5 + 0.4 * tastes @ ads.T, episode.rates)
    np.testing.assert_allclose(np.linalg.norm(tastes, axis=1), 1)
    return tastes


def linear(network=CHAINS, events=(), **keys):
    clicks = {"kind": "linear", **keys}
    return Setting.of(ads=12, network=network, clicks=clicks, events=list(events))


@pytest.mark.parametrize("clicks", ["inherit", "smooth", "linear", returning(), np.ones((3, 2))])
def test_policies_see_the_features_under_any_clicks(clicks):
    ads = ADS.set_index("ad").to_numpy() if isinstance(clicks, np.ndarray) else ADS
    setting = Setting.of(**SMALL | {"clicks": clicks, "features": {"ads": ads, "users": USERS}})
    for world in (setting.sample_world(), pickle.loads(pickle.dumps(setting.episode().world))):
        assert world.ad_features.tolist() == [[3, 4], [0, 2]]
        assert world.user_features.tolist() == [[20], [21], [22]]
        assert not world.ad_features.flags.writeable
        assert not world.user_features.flags.writeable


def test_a_users_compiled_policy_reads_them():
    @compiled
    class ByAge(Policy):
        def start(self, world, rng):
            self.world = world

        def choose(self, user, epoch):
            return int(self.world.user_features[user, 0] > 10 * self.world.ad_features[1, 1] - 1)

    assert simulate(ByAge(), **SMALL).ledger.late_shows[0].nonzero()[0].tolist() == [1]


def test_a_feature_table_names_the_ads_and_a_rate_table_orders_them():
    assert Setting.of(**SMALL).ad_names == ("shoes", "hats")
    rates = pd.DataFrame({"hats": [0.1] * 3, "shoes": [0.2] * 3})
    assert Setting.of(**SMALL, clicks=rates).episode().world.ad_features.tolist() == [
        [0, 2],
        [3, 4],
    ]


def test_a_click_function_supplies_the_features_of_its_own_rates():
    setting = Setting.of(ads=4, clicks=described)
    assert setting.sample_world().user_features.shape == (11, 3)
    for episode in map(setting.episode, (0, 1)):
        np.testing.assert_array_equal(episode.world.ad_features[:, 0], episode.rates[0])


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"ads": 3}, "ads = 3, but features.ads has 2"),
        ({"network": {"followers": 3}}, "features.users: .* no row for user '3'"),
        ({"features": {"users": np.ones((2, 1))}}, "2 rows for 3 users"),
        ({"features": "ads.csv"}, "features: say whose they are"),
        ({"features": {"ads": {"skip": 1}}}, "features.ads: give either path"),
        ({"clicks": pd.DataFrame({"hats": [0.1] * 3})}, "ad 'shoes' is not in the rate table"),
        ({"clicks": pd.DataFrame({"caps": [0.1] * 3})}, "no row for ad 'caps'"),
        ({"clicks": {"kind": "linear", "dimensions": 5}}, "dimensions = 5, but the ads have 2"),
        ({"clicks": described}, r"both \[features\] and the click function give ad_features"),
        ({"clicks": returning(ad_feature=1)}, "did you mean 'ad_features'"),
        ({"features": {}, "clicks": returning(user_features=[1, 2, 3])}, r"shape is \(3,\)"),
        ({"features": {}, "clicks": returning(user_features=[[np.nan]] * 3)}, "nan at"),
        ({"features": {}, "clicks": returning(user_features=[["a"]] * 3)}, "not numbers"),
        (
            {"features": {}, "clicks": described, "events": [{"epoch": 2, "kind": "redraw"}]},
            "a redraw keeps the features",
        ),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(tables, message):
    with pytest.raises(InputError, match=message):
        Scenario(**SMALL | tables)


def test_features_count_in_identity_and_memory():
    same, other = (
        Setting.of(features={"ads": a}) for a in (ADS.set_index("ad"), ADS.assign(size=1))
    )
    assert same.identity() == Setting.of(features={"ads": ADS}).identity() != other.identity()
    wide, drawn = {"users": np.ones((11, 1000))}, {"kind": "linear", "dimensions": 1000}
    for setting in (Setting.of(features=wide), Setting.of(clicks=drawn)):
        assert setting.memory(0) > Setting.of().memory(0) + 88_000
    bare, wide = (
        Scenario(**SMALL | {"features": {}, "ads": 2, "clicks": returning(**more)}).cells[0].memory
        for more in ({}, {"user_features": np.ones((3, 1000))})
    )
    assert wide >= bare + 24_000


@pytest.mark.usefixtures("no_report")
def test_a_study_models_and_the_dashboard_agree(tmp_path):
    ADS.to_csv(tmp_path / "ads.csv", index=False)
    tables = SMALL | {"clicks": "linear", "features": {"ads": "ads.csv", "users": USERS}}
    scenario = Scenario(tmp_path, episodes=2, policies=["linucb"], **tables)
    results = run(scenario, workers=1)
    controls = Controls(scenario)
    assert "ads" not in controls.by_name
    for model in (
        AdNetworkModel.from_scenario(scenario),
        AdNetworkModel(policy="linucb", rng=1, clicks="linear", **SMALL),
        controls.cell(policy="linucb").replay(0),
    ):
        model.run_model()
        assert model.full_regret == pytest.approx(results.episodes.full_regret[0])


def test_tastes_follow_the_graph():
    episode = linear(noise=0).episode()
    np.testing.assert_allclose(np.linalg.norm(episode.world.ad_features, axis=1), np.ones(12))
    a, b, c, d, e, f = tastes_in(episode)
    np.testing.assert_allclose([c, d, e], [(a + b) / np.linalg.norm(a + b), c, b])
    assert max(f @ a, f @ b, a @ b) < 0.99


def test_noise_turns_a_taste_by_at_most_its_arcsine():
    first, *others = tastes_in(linear({"followers": 500}).episode())
    assert np.min(others @ first) == pytest.approx(np.sqrt(1 - 0.5**2), abs=1e-3)


def test_clusters_ignore_the_graph():
    tastes = tastes_in(linear({"followers": 299}, clusters=3, noise=0).episode())
    sizes = np.unique(tastes.round(6), axis=0, return_counts=True)[1]
    np.testing.assert_allclose(sizes, [100] * 3, atol=25)


def test_opposite_tastes_leave_a_unit_vector():
    setting = linear(dimensions=1, noise=0)
    assert {abs(tastes_in(setting.episode(n))[2, 0]).round(9) for n in range(10)} == {1}


def test_given_features_are_normalised_for_the_rule():
    features = {"ads": [[3, 4], [30, 40], [-3, -4], [0, 0]]}
    rates = Setting.of(clicks="linear", features=features).episode().rates
    np.testing.assert_allclose(rates[:, 1:], np.c_[rates[:, 0], 1 - rates[:, 0], [0.5] * 11])


def test_a_seed_gives_every_episode_the_same_ads_and_tastes():
    for seed in (3, None):
        one, other = map(linear(seed=seed).episode, (0, 1))
        assert np.array_equal(one.rates, other.rates) == (seed is not None)
        assert np.array_equal(one.world.ad_features, other.world.ad_features) == (seed is not None)


@pytest.mark.parametrize(("clusters", "changed"), [(0, [0, 2, 3]), (2, [0])])
@pytest.mark.parametrize("ads", [None, ["1", "4"]])
def test_a_redraw_renews_the_chosen_and_their_heirs(clusters, changed, ads):
    event = {"epoch": 2, "kind": "redraw", "users": ["a"], "ads": ads}
    setting = linear(events=[event], clusters=clusters)
    episode = setting.episode()
    episode.apply_events(2)
    expected = np.zeros((6, 12), bool)
    expected[np.ix_(changed, [1, 4] if ads else range(12))] = True
    np.testing.assert_array_equal(episode.rates != setting.episode().rates, expected)
    if not ads:
        tastes_in(episode)
