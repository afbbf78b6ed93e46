"""What a study of a log, and `inspect`, tell the user."""

import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from support import study
from typer.testing import CliRunner

from adcascade.agents import AdNetworkModel
from adcascade.environments import InputError
from adcascade.experiments import Scenario, plots, run
from adcascade.experiments.cli.commands import app
from adcascade.experiments.cli.summary import print_results

THIN = "user,ad,impressions,clicks\n1,<b>,40,1\n1,hats,30,0\n2,hats,50,1\nzed,hats,9,0\n"
LOG = {"kind": "log", "path": "log.csv"}
WORLD = {"ads": None, "policies": ["random", "greedy"], "baseline": "random", "epochs": 50}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "log.csv").write_text(THIN)
    return tmp_path


def test_the_report_and_the_terminal_say_what_a_thin_log_cannot_tell(folder, capsys):
    results = study(folder / "out", folder, **WORLD, clicks=LOG, history="log.csv")
    print_results(results)
    page = " ".join((folder / "out/report.html").read_text("utf-8").split())
    for text in (page, capsys.readouterr().out):
        assert "too thin to tell how ads differ" in text
        assert "lacks 9 of the network" in text
        assert "9 impressions named no user of the network" in text
        assert "More episodes do not narrow it" in text
    assert "fitted to 129 impressions and 2 clicks (1.6%), of 2 ads and 3 users" in page
    assert "either could come out ahead" in page
    assert "intervals of the mean" not in page


def test_more_episodes_do_not_make_a_thin_log_certain(folder):
    results = study(None, folder, **WORLD, clicks=LOG, history="log.csv", episodes=400)
    clicks = results.episodes.pivot(index="episode", columns="policy", values="clicks")
    assert stats.ttest_rel(clicks.greedy, clicks.random).pvalue < 0.01
    assert not results.comparisons.significant.any()
    row = results.summary.set_index("policy").loc["greedy"]
    assert row.clicks_ci95 == pytest.approx(1.97 * clicks.greedy.std(), rel=0.01)
    assert row.clicks_ci95 == pytest.approx(results.curves.clicks_ci95.iloc[-1])
    assert row.lift_ci95 > abs(row.lift)
    ax = Figure().subplots()
    plots.trade_off(ax, results)
    (_, low), (_, high) = ax.collections[-1].get_segments()[0]
    assert (high - low) / 2 == pytest.approx(row.influencer_regret_ci95)
    one_world = study(None, folder, **WORLD, clicks=LOG | {"seed": 1}, episodes=400)
    errors = one_world.episodes.groupby("policy", sort=False).clicks.sem()
    np.testing.assert_allclose(one_world.summary.clicks_ci95, 1.97 * errors, rtol=0.01)


def test_a_clear_log_gives_the_true_lift():
    log = pd.DataFrame({"ad": ["a", "b"], "impressions": 10**6, "clicks": [100_000, 300_000]})
    tables = WORLD | {"policies": ["random", "pooled-ts", "greedy"], "epochs": 500, "episodes": 8}
    clicks, network = {"kind": "log", "table": log}, {"followers": 20}
    scenario = Scenario(
        **tables, clicks=clicks, history=log, network=network, cascade={"chance": 0}
    )
    results = run(scenario, workers=1)
    summary = results.summary.set_index("policy")
    assert summary.lift["pooled-ts"] == pytest.approx(0.5, abs=0.04)
    assert summary.status["greedy"] == "not applicable"
    assert results.comparisons.query("measure == 'clicks'").significant.all()


def test_the_mesa_model_takes_a_log_and_refuses_a_history_that_its_policy_cannot_use(folder):
    log = pd.read_csv(folder / "log.csv")
    model = AdNetworkModel(clicks={"kind": "log", "table": log}, history=log, rng=1)
    assert model.ads == ("<b>", "hats")
    assert model.policy.estimates()[1].tolist() == [1 / 40, 0]
    with pytest.raises(InputError, match="names none"):
        AdNetworkModel(history=log.drop(columns="user"))


def inspect(*arguments):
    return CliRunner().invoke(app, ["inspect", *map(str, arguments)], catch_exceptions=False).output


def test_inspect_describes_a_log(folder):
    assert "Read 4 rows: 129 impressions and 2 clicks" in inspect(folder / "log.csv")
    (folder / "odd.csv").write_text(THIN.replace("clicks", "hits"))
    facts = json.loads(inspect(folder / "odd.csv", "--columns", "clicks=hits,user=none", "--json"))
    assert (facts["users"], facts["by_ad"][1]["impressions"]) == (0, 89)
    expected = stats.beta.ppf([0.025, 0.975], 1.5, 88.5)
    np.testing.assert_allclose(facts["by_ad"][1]["interval"], expected)
    with pytest.raises(InputError, match="--ads does not apply"):
        inspect(folder / "log.csv", "--ads", 3)


def test_an_edge_list_with_a_column_of_clicks_is_still_a_network(folder):
    (folder / "net.csv").write_text("follower,followee,clicks\nann,bob,3\n")
    assert "2 users and 1 follow" in inspect(folder / "net.csv")
