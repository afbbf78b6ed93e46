import pandas as pd
import pytest
from support import assert_same, graph_of, study

from adcascade import experiments, policies
from adcascade.environments import InputError
from adcascade.environments.files import read_network
from adcascade.experiments.running import tasks
from adcascade.policies import Policy

pytestmark = pytest.mark.usefixtures("no_report")


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    assert_same(study("~/out"), experiments.Results.load("~/out"))
    assert experiments.write_report("~/out").parent == tmp_path / "home/out"
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    (tmp_path / "home/~$net.csv").write_text("follower,followee\nb,a\n")
    assert read_network("~/~$net.csv").users == 2
    network = {"path": "~$net.csv", "influencers": 1}
    assert study(folder="~", network=network).study["points"][0]["users"] == 2


def test_only_what_is_new_is_computed(tmp_path, computed):
    first = study(tmp_path).summary
    computed.clear()
    grown = {"episodes": 6, "policies": ["ucb-uw", "random"], "sweep": {"ads": [3, 4]}}
    results = study(tmp_path, **grown)
    assert len(computed) == 4 * 6 - 4
    assert_same(results, study(**grown))
    computed.clear()
    pd.testing.assert_frame_equal(study(tmp_path).summary, first)
    assert computed == []
    assert_same(study(tmp_path, episodes=3), study(episodes=3))


def test_episodes_can_be_swept(computed):
    summary = study(sweep={"episodes": [5, 2]}).summary
    assert len(computed) == 5
    assert summary.full_regret.tolist() == [
        study(episodes=n).summary.full_regret[0] for n in (5, 2)
    ]


def test_a_changed_input_file_is_a_new_world(tmp_path):
    for rows, impressions in (("1 2\n", 40), ("1 2\n3 2\n", 60)):
        (tmp_path / "net.txt").write_text(rows)
        results = study(tmp_path / "out", tmp_path, network={"path": "net.txt", "edges": "follows"})
        assert results.summary.impressions[0] == impressions
        assert list(results.study["inputs"]) == ["net.txt"]


class Fragile(Policy):
    def start(self, world, rng):
        self.share = 1 / (world.ads - 4)

    def choose(self, user, epoch):
        return 0

    def measures(self):
        return {"share": self.share}


def test_a_policy_that_raises_fails_its_own_cell():
    with pytest.warns(UserWarning, match="Fragile at ads = 4 failed in episode 0"):
        results = study(policies=[Fragile, "random"], sweep={"ads": [4, 6]})
    assert results.summary.status.tolist() == ["failed", "ok", "ok", "ok"]
    assert results.summary.share[2] == 0.5
    (failure,) = results.failures
    assert (failure["policy"], failure["point"], failure["episode"]) == ("Fragile", {"ads": 4}, 0)
    assert "world.ads - 4" in failure["traceback"]


def test_a_policy_that_cannot_apply_is_marked():
    sweep = {"feedback": [{"edges": [[0, 1]]}, {"r": 0.5}]}

    class Picky(Fragile):
        def objection(self, world):
            return None if world.feedback.is_known else "it needs the graph"

    summary = study(policies=[Picky], sweep=sweep).summary
    assert summary[["status", "note"]].to_numpy().tolist() == [
        ["ok", ""],
        ["not applicable", "it needs the graph"],
    ]


def test_the_order_of_the_ads_does_not_favour_one_as_settled():
    settled = study(policies=["random"], ads=4, epochs=20, episodes=400).influencers.settled_ad
    assert settled.value_counts(normalize=True).tolist() == pytest.approx([0.25] * 4, abs=0.07)


def test_influencers_keep_their_names_and_their_ads():
    rates = pd.DataFrame({"=hats": [0.5, 0.2, 0.3], "007": [1.0, 0.6, 0.1]}, index=["NA", "x", "y"])
    network = graph_of([("NA", "x"), ("NA", "y")], 1)
    row = study(network=network, clicks=rates, ads=None, policies=[Fragile]).influencers.iloc[0]
    assert row[["influencer", "rank", "followers", "settled_ad", "best_ad"]].tolist() == [
        "NA",
        1,
        2,
        "=hats",
        "007",
    ]
    assert [row.settled_value, row.best_value, row.regret] == pytest.approx([0.75, 1.7, 19])
    assert row.reach in range(2, 40, 2)


def test_a_late_failure_spares_a_shorter_cell_and_the_study_resumes(tmp_path, monkeypatch):
    original = tasks.run_episode
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "run_episode", lambda cell, n: original(cell, n) if n < 2 else 1 / 0)
        with pytest.warns(UserWarning, match="episode 2"):
            study(tmp_path)
        with pytest.warns(UserWarning, match="episode 2"):
            summary = study(tmp_path, sweep={"episodes": [2, 4]}).summary
    assert summary.status.tolist() == ["ok", "failed"]
    assert_same(study(tmp_path, sweep={"episodes": [2, 4]}), study(sweep={"episodes": [2, 4]}))


class Aloof(Fragile):
    def objection(self, world):
        return "it never applies"


class Unaskable(Aloof):
    def __init__(self):
        raise SystemExit("no licence")


def test_a_policy_that_applies_nowhere_or_cannot_be_asked_costs_no_other_result():
    with pytest.warns(UserWarning, match="no licence"):
        summary = study(policies=[Aloof, Unaskable, "random"]).summary
    assert summary.status.tolist() == ["not applicable", "failed", "ok"]


def test_a_swept_seed_may_pass_64_bits():
    summary = study(sweep={"seed": [1, 2**64]}).summary
    assert summary.seed.tolist() == ["1", str(2**64)]
    assert summary.clicks[1] == study(seed=2**64).summary.clicks[0]


def test_results_say_what_a_rate_table_left_unmatched():
    rates = pd.DataFrame({"hats": [0.5, 0.2], "shoes": [0.1, None]}, index=["nobody", "1"])
    world = {"network": {"followers": 1}, "clicks": {"table": rates, "fill": 0.1}, "ads": None}
    (point,) = study(**world).study["points"]
    assert (point["rates_filled"], point["rows_unmatched"]) == (3, 1)


def test_results_print_their_main_measures_and_say_what_lift_needs():
    header, row = map(str.split, repr(study(baseline="random")).splitlines())
    assert header == ["policy", "full_regret", "influencer_regret", "clicks", "lift"]
    assert (row[0], row.count("±"), row[-1]) == ("random", 3, "+0.0%")
    with pytest.raises(InputError, match="set baseline"):
        study().table("lift")


def test_names_that_are_imported_late_can_be_completed():
    assert {"run", "Scenario", "LivePolicy"} <= {*dir(experiments), *dir(policies)}
