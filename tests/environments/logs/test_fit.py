"""The worlds that are fitted to a log, and a history in a scenario."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from support import Spy, graph_of, simulate

from adcascade.environments import InputError, Setting
from adcascade.environments.logs import posterior, sample
from adcascade.environments.logs.effects import Effects, as_rates, sweeps

STAR = {"followers": 99}


@pytest.fixture(autouse=True)
def _short_chains(monkeypatch):
    monkeypatch.setattr(posterior, "MOST_STRIDE", 1)


def log_of(rates, impressions):
    users, ads = np.indices(rates.shape).reshape(2, -1)
    clicks = np.random.default_rng(1).binomial(impressions, rates.ravel())
    return pd.DataFrame({"user": users, "ad": ads, "impressions": impressions, "clicks": clicks})


def fitted(log, network=STAR, **tables):
    return Setting.of(network=network, clicks={"kind": "log", "table": log}, **tables)


def worlds(setting, count=40):
    return np.array([setting.episode(number).rates for number in range(count)])


def facts(setting):
    return setting.describe_inputs()["log"]


@pytest.mark.parametrize(("impressions", "clicks", "odds"), [(200, 1, 0.02), (10, 9, 1.0)])
def test_the_sampler_draws_from_the_posterior_that_quadrature_gives(impressions, clicks, odds):
    def weight(x):
        return stats.gamma.pdf(x, 4, scale=odds / 4) * stats.binom.pmf(
            clicks, impressions, as_rates(x)
        )

    exact = [
        integrate.quad(lambda x, n=n: weight(x) * as_rates(x) ** n, 0, 20 * odds)[0]
        for n in range(3)
    ]
    all_clicks, rng = np.full(50_000, clicks), np.random.default_rng(1)
    level = Effects(np.arange(50_000), 50_000, all_clicks, 0.5)
    chain = sweeps(np.full(50_000, impressions), all_clicks, [level], rng, odds)
    rates = as_rates([next(chain) for _ in range(posterior.EPISODE_SWEEPS + 1)][-1])
    assert rates.mean() == pytest.approx(exact[1] / exact[0], rel=0.01)
    assert rates.var() == pytest.approx(exact[2] / exact[0] - (exact[1] / exact[0]) ** 2, rel=0.04)


def test_noise_does_not_become_taste():
    rates = np.tile(np.linspace(0.005, 0.015, 10), (100, 1))
    log = log_of(rates, 200)
    raw = (log.clicks / log.impressions).to_numpy().reshape(rates.shape)
    assert raw.max(axis=1).mean() > 1.5 * 0.015
    assert worlds(fitted(log)).max(axis=2).mean() == pytest.approx(0.015, rel=0.15)
    check = facts(fitted(log))["holdout"]
    assert check["gain"] < check["gain_ci95"]


@pytest.mark.parametrize(("low", "high", "impressions"), [(0.002, 0.018, 500), (0.1, 0.9, 20)])
def test_real_tastes_are_found_with_their_uncertainty(low, high, impressions):
    rates = np.random.default_rng(2).uniform(low, high, (100, 4))
    setting = fitted(log_of(rates, impressions))
    drawn, found = worlds(setting), facts(setting)
    assert drawn.max(axis=2).mean() == pytest.approx(rates.max(axis=1).mean(), rel=0.15)
    assert 0.88 < (abs(drawn.mean(axis=0) - rates) < 2 * drawn.std(axis=0)).mean() < 0.99
    assert found["holdout"]["gain"] > found["holdout"]["gain_ci95"]
    assert found["spreads"]["pair"][0] > 0.3


def test_users_whom_the_log_lacks_resemble_their_community():
    rates = np.tile([[0.04, 0.01], [0.01, 0.04]], (40, 1))
    network = graph_of([(user % 2, user) for user in range(2, 100)], [0, 1], range(100))
    setting = fitted(log_of(rates, 300), network)
    np.testing.assert_allclose(worlds(setting).mean(axis=0)[80:], rates[:20], rtol=0.2)
    assert facts(setting)["users_matched"] == 80


def test_a_log_without_users_gives_the_ads_rates():
    log = pd.DataFrame(
        {"ad": list("abc"), "impressions": [10**9, 4000, 0], "clicks": [10**7, 80, 0]}
    )
    drawn = worlds(fitted(log), 100)
    assert (drawn == drawn[:, :1]).all()
    assert drawn[:, 0, 0] == pytest.approx(0.01, rel=0.002)
    assert drawn[:, 0, 1].std() == pytest.approx(80**0.5 / 4000, rel=0.25)
    assert drawn[:, 0, 2].std() > 2 * drawn[:, 0, 1].std()


def test_a_long_log_pools_the_least_served_users_and_loses_no_click(monkeypatch):
    monkeypatch.setattr(sample, "MOST_PAIRS", 40)
    log = log_of(np.tile([0.01, 0.03], (100, 1)), np.arange(200) + 1000)
    setting = fitted(log)
    counts = setting.click_rule._fit.sample.counts
    assert counts.impressions[:40].tolist() == list(range(1160, 1200))
    assert (len(counts.ads), counts.clicks.sum()) == (42, log.clicks.sum())
    assert worlds(setting).mean(axis=(0, 1)) == pytest.approx([0.01, 0.03], rel=0.1)


@pytest.mark.parametrize("rate", [0.0, 0.01, 1.0])
def test_a_tiny_log_is_called_thin_and_still_gives_rates(rate):
    setting = fitted(log_of(np.full((5, 3), rate), 4))
    assert {"ad", "user", "pair"} == set(facts(setting)["thin"])
    assert abs(np.median(worlds(setting)) - rate) < 0.1


def test_worlds_depend_on_the_content_and_the_seed_alone():
    log = log_of(np.full((10, 2), 0.1), 50)
    setting, shuffled = fitted(log), fitted(log.sample(frac=1, random_state=1))
    first = worlds(setting, 2)
    assert setting.identity() == shuffled.identity() != fitted(log[1:]).identity()
    for same in (shuffled, pickle.loads(pickle.dumps(setting))):
        np.testing.assert_array_equal(worlds(same, 2), first)
    assert (first[0] != first[1]).all()


HISTORY = pd.DataFrame({"user": ["1", "1", "zed", None], "ad": list("abab"), "click": [1, 0, 1, 1]})


def test_a_history_reaches_the_policy_in_the_worlds_numbers():
    simulation = simulate(Spy(), epochs=1, history=HISTORY)
    assert simulation.episode.ad_names == ("a", "b")
    assert [seen[:3] for seen in simulation.policy.seen[:2]] == [(1, 0, True), (1, 1, False)]
    assert simulation.world.history.strangers.tolist() == [[1, 1], [1, 1]]


def test_a_history_may_have_fewer_ads_or_others():
    numbered = Setting.of(ads=12, history=HISTORY.assign(ad=[10, 2, 2, 99]))
    assert numbered.sample_world().history.pairs.ads.tolist() == [2, 10]
    assert numbered.describe_inputs()["history"]["impressions_of_other_ads"] == 1
    assert numbered.identity() != Setting.of(ads=12).identity()
    assert Setting.of(history="None").sample_world().history is None


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"history": HISTORY, "ads": 3}, "has ads such as 'a', and none such as '0'"),
        ({"history": HISTORY, "network": graph_of([("Zed", "1")], 1)}, "'zed' would not count"),
        ({"history": HISTORY, "clicks": pd.DataFrame({"A": [0] * 11, "b": 0})}, "its ad 'a'"),
        ({"history": [1, 2]}, "neither a path nor a DataFrame"),
        ({"clicks": {"kind": "log", "table": HISTORY}, "ads": 3}, "leave ads out"),
        ({"clicks": {"kind": "log", "table": HISTORY.assign(user="01")}}, "'01' would not count"),
        ({"clicks": "log"}, "give either path"),
    ],
)
def test_a_mismatch_is_refused(tables, message):
    with pytest.raises(InputError, match=message):
        Setting.of(**tables).check_names()
