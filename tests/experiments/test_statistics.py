import numpy as np
import pytest
from scipy import stats

from adcascade.experiments import Scenario, run
from adcascade.experiments.statistics import holm, lift


def test_holm_worked_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_intervals_and_paired_differences_agree_with_scipy():
    policies = ["ucb-uw", "random", {"name": "random", "label": "twin"}]
    results = run(Scenario(episodes=12, epochs=30, ads=3, policies=policies), workers=1)
    regret = results.episodes.pivot(index="episode", columns="policy", values="full_regret")
    low, high = stats.ttest_1samp(regret["ucb-uw"], 0).confidence_interval()
    for row in (results.summary.iloc[0], results.curves.query("policy == 'ucb-uw'").iloc[-1]):
        assert [row.full_regret, row.full_regret_ci95] == pytest.approx(
            [(low + high) / 2, (high - low) / 2]
        )

    pairs = results.comparisons.query("measure == 'full_regret'").set_index(["policy", "other"])
    test, row = stats.ttest_rel(regret["ucb-uw"], regret["random"]), pairs.loc["ucb-uw", "random"]
    assert row.difference + row.difference_ci95 == pytest.approx(test.confidence_interval().high)
    assert [row.p_value, row.p_holm] == pytest.approx([test.pvalue, 3 * test.pvalue])
    assert pairs.significant.tolist() == [True, True, False]


def test_one_episode_has_no_interval():
    results = run(Scenario(episodes=1, epochs=5, policies=["ucb-uw", "random"]))
    assert results.summary.full_regret_ci95.isna().all()
    assert results.curves.full_regret_ci95.isna().all()
    assert results.comparisons.p_holm.isna().all()
    assert not results.comparisons.significant.any()


def test_a_lifts_interval_covers_the_true_one_19_times_in_20():
    rng = np.random.default_rng(0)
    baselines = rng.gamma(10, 100, (2000, 30))
    clicks = 1.2 * baselines + rng.normal(0, 60, baselines.shape)
    lifts, widths = np.transpose(list(map(lift, clicks, baselines, strict=True)))
    assert np.mean(abs(lifts - 0.2) < widths) == pytest.approx(0.95, abs=0.015)
    assert widths.mean() < 0.03  # Unpaired, it would be over 0.15.


def test_lift_is_over_the_baseline_at_each_point():
    policies = ["ucb-uw", "ab-test"]
    scenario = Scenario(
        episodes=5,
        epochs=40,
        policies=policies,
        baseline="AB_Test",
        sweep={"clicks.high": [0, 1]},
        clicks={"low": 0},
    )
    summary = run(scenario, workers=1).summary
    assert summary.lift[:2].isna().all()
    assert summary.lift[2:].tolist() == pytest.approx(
        [summary.clicks[2] / summary.clicks[3] - 1, 0]
    )
    assert summary.lift_ci95[2] > summary.lift_ci95[3] == 0
