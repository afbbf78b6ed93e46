"""Measures of the user's own get all that built-in ones get, and cost no other result."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from support import Spy, assert_same, study

from adcascade.agents import AdNetworkModel, User
from adcascade.experiments import Scenario, higher_is_better, plots, run
from adcascade.experiments.results import TABLES

pytestmark = pytest.mark.usefixtures("no_report")
BOTH = ["ucb-uw", "random"]


def sums(state):
    return {"r": state.regret.sum(), "c": state.clicks.sum(), "i": state.impressions.sum()}


def worst_user(state):
    return state.regret.max()


def share(state, of=1):
    return state.regret.sum() / of


class Halved(User):
    def click_rates(self):
        return self.rates / 2


@pytest.mark.parametrize("users", [None, {"class": Halved}])
def test_a_copy_of_a_built_in_measure_gets_its_numbers_in_every_table(users):
    results = study(measures=[sums], policies=BOTH, epochs=450, users=users)
    for table in (results.summary, results.curves, results.episodes):
        columns = table.filter(regex="^(full_regret|clicks|r|c)(_ci95)?$").to_numpy()
        np.testing.assert_allclose(*np.hsplit(columns, 2))
    assert results.summary.i.tolist() == results.summary.impressions.tolist()
    pairs = results.comparisons.set_index("measure").select_dtypes(["number", "bool"]).astype(float)
    np.testing.assert_allclose(pairs.loc[["r", "c"]], pairs.loc[["full_regret", "clicks"]])


def test_the_rates_are_those_in_force():
    def level(state):
        return state.rates.mean()

    world = {
        "clicks": np.full((11, 3), 0.8),
        "events": [{"epoch": 3, "kind": "scale", "factor": 0.5}],
    }
    for users, levels in ((None, [0.8, 0.4]), ({"class": Halved}, [0.4, 0.2])):
        curves = study(measures=[level], users=users, **world).curves
        assert curves.level[1:3].tolist() == pytest.approx(levels)


def meddling(state):
    policy = state.policy
    policy.rng.random(9)
    vars(policy).update(epsilon=0.0, c=0.0)
    state.world.epochs = 1
    for array in (state.rates, state.regret, state.impressions, policy.means.mean, policy.z):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    return abs(policy.estimates() - state.rates).mean()


def test_a_measure_changes_no_result():
    plain, probed = (study(policies=["epsilon-greedy-lp"], measures=m) for m in ([], [meddling]))
    for table in TABLES:
        before = getattr(plain, table)
        pd.testing.assert_frame_equal(
            getattr(probed, table)[list(before)], before, check_exact=True
        )
    assert probed.curves.meddling.iloc[-1] < probed.curves.meddling[0]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (lambda state: 1 / (state.epoch - 7), "raised ZeroDivisionError"),
        (lambda state: None, "returned None"),
        (lambda state: "0.5", "returned '0.5'"),
        (lambda state: state.regret, r"returned an array of shape \(11,\)"),
        (lambda state: {"a": 1, "b": [2]}, r"returned \[2\] for 'b'"),
        (lambda state: np.inf, "returned inf"),
        (lambda state: {1: 0, "1": 0}, "returned a name twice"),
        (lambda state: {f"{state.epoch}.{n}": 0 for n in range(99)}, "gave over 1,000 names"),
        (lambda state: {state.rates[0, 0] + n: 0 for n in range(400)}, "gave over 1,000 names"),
    ],
)
def test_a_faulty_measure_is_named_and_costs_nothing_else(value, message):
    with pytest.warns(UserWarning, match=f"the measure odd {message}"):
        results = study(measures=[{"name": value, "label": "odd"}, worst_user])
    assert [failure["measure"] for failure in results.failures] == ["odd"]
    sound = study(measures=[worst_user])
    for table in ("summary", "episodes", "curves"):
        columns = getattr(sound, table).drop(columns="note", errors="ignore")
        pd.testing.assert_frame_equal(getattr(results, table)[list(columns)], columns)
        assert getattr(results, table).odd.isna().all()


def test_a_measure_that_failed_is_tried_again_in_its_own_cells(tmp_path, computed):
    def error(state):
        return abs(state.policy.estimates() - state.rates).mean()

    for _ in range(2):
        computed.clear()
        with pytest.warns(UserWarning, match="a measure of random failed"):
            summary = study(tmp_path, policies=BOTH, measures=[error]).summary
    assert summary.error.notna().tolist() == [True, False]
    assert computed == [("random", episode) for episode in range(4)]


def test_nan_is_no_sample():
    def sometimes(state):
        return state.regret.sum() if state.rates[0, 0] > 0.4 else np.nan

    results = study(measures=[sometimes], policies=BOTH, episodes=12)
    values = results.episodes.pivot(index="episode", columns="policy", values="sometimes").dropna()
    assert 2 < len(values) < 12
    low, high = stats.ttest_1samp(values["random"], 0).confidence_interval()
    for row in (results.summary.iloc[-1], results.curves.iloc[-1]):
        assert [row.sometimes, row.sometimes_ci95] == pytest.approx(
            [(low + high) / 2, (high - low) / 2]
        )
    test = stats.ttest_rel(values["ucb-uw"], values["random"])
    assert results.comparisons.p_holm.iloc[-1] == pytest.approx(test.pvalue)


class Measuring(Spy):
    def start(self, world, rng):
        self.luck = rng.random()

    def measures(self):
        return {"luck": self.luck, "clicks": 1, "r": 2}


def test_a_policys_own_measures_get_episodes_and_intervals():
    results = study(policies=[Measuring, "random"])
    luck = results.episodes.luck[:4]
    assert results.summary.luck_ci95[0] == pytest.approx(stats.sem(luck) * stats.t.ppf(0.975, 3))
    assert results.episodes.luck[4:].isna().all()


def test_no_name_takes_anothers_column():
    def clash(state):
        return {"ads": 3, "r": 4, "clicks_ci95": 5, "worst_user": 6}

    measures = [sums, clash, worst_user]
    row = study(policies=[Measuring], measures=measures, sweep={"ads": [2]}).summary.iloc[0]
    names = ["policy_clicks", "policy_r", "clash_ads", "clash_r", "clash_clicks_ci95"]
    assert row[[*names, "clash_worst_user", "ads"]].tolist() == [1, 2, 3, 4, 5, 6, 2]


def test_measures_resume(tmp_path, computed):
    keys = {"epochs": 20, "ads": 3, "policies": BOTH, "measures": [worst_user, sums]}
    study(tmp_path, **keys, episodes=3)
    computed.clear()
    resumed = study(tmp_path, **keys, episodes=5)
    assert len(computed) == 4
    assert_same(resumed, study(**keys, episodes=5))


def test_a_measure_has_parameters_that_can_be_swept():
    summary = study(measures=share, sweep={"measures.share.of": [1, 4]}).summary
    np.testing.assert_allclose(summary.share * [1, 4], summary.full_regret)


def test_plots_and_tables_know_a_measures_direction():
    @higher_is_better
    def thrift(state):
        return -state.regret.sum()

    results = study(measures=[thrift, worst_user], policies=BOTH, epochs=300, sweep={"ads": [3, 4]})
    assert results.table("thrift").splitlines()[2].startswith("| 3 | **\N{MINUS SIGN}")
    assert results.table("worst_user").splitlines()[2].startswith("| 3 | **")
    over_time, against, heat = Figure().subplots(1, 3)
    plots.regret_curves(over_time, results, "thrift")
    plots.regret_against(against, results, "ads", "thrift")
    lowest = results.summary.thrift[:2].min()
    assert max(over_time.get_ylim()[0], against.get_ylim()[0]) < lowest
    assert over_time.lines[1].get_ydata()[-1] == pytest.approx(lowest)
    mesh = plots.heat_map(heat, results, "ads", "policy", "thrift")
    assert mesh.get_clim() == tuple(results.summary.thrift.agg(["min", "max"]))


def test_the_mesa_model_collects_them():
    scenario = Scenario(epochs=6, episodes=1, policies="ucb-uw", measures=[worst_user, sums])
    model = AdNetworkModel.from_scenario(scenario)
    model.run_model()
    frame = model.datacollector.get_model_vars_dataframe()
    assert frame.worst_user[1:].tolist() == run(scenario, workers=1).curves.worst_user.tolist()
    assert frame.c[1:].tolist() == frame.clicks[1:].tolist()


KEPT = [0]


def test_a_measure_can_keep_what_it_was_shown():
    def recent(state):
        KEPT.append(state.regret)
        return (KEPT[-1] - KEPT[-2]).sum()

    curves = study(measures=[recent]).curves
    np.testing.assert_allclose(curves.recent.cumsum(), curves.full_regret)
