import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import assert_same, graph_of

from adcascade.environments import InputError
from adcascade.experiments import Results, Scenario, run
from adcascade.experiments.definition.cell import Cell
from adcascade.experiments.results import TABLES
from adcascade.experiments.storage.folder import open_folder
from adcascade.policies import Policy

pytestmark = pytest.mark.usefixtures("no_report")

SMALL = {"epochs": 20, "ads": 3, "episodes": 4, "policies": ["random"]}
POLICY_FILE = """
from adcascade.policies import Policy
from settings_beside_it import AD

class Edited(Policy):
    def choose(self, user, epoch):
        return {}

class Untouched(Policy):
    def choose(self, user, epoch):
        return AD
"""


@pytest.fixture
def computed(monkeypatch):
    """The (policy, episode) pairs that really run."""
    pairs, original = [], Cell.run
    monkeypatch.setattr(
        Cell, "run", lambda cell, n: pairs.append((cell.policy.label, n)) or original(cell, n)
    )
    return pairs


def study(out=None, folder=".", **tables):
    return run(Scenario(folder, **{**SMALL, **tables}), out, workers=1)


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


def test_an_edit_runs_only_its_own_cells_and_the_old_ones_are_kept(tmp_path, computed):
    def rerun(choice, ad):
        (tmp_path / "mine.py").write_text(POLICY_FILE.format(choice))
        (tmp_path / "settings_beside_it.py").write_text(f"AD = {ad}")
        computed.clear()
        study(tmp_path / "out", tmp_path, policies=["mine.py:Edited", "mine.py:Untouched"])
        return {label for label, _ in computed}

    assert rerun(0, 0) == {"Edited", "Untouched"}
    assert rerun(1, 0) == {"Edited"}
    assert rerun(1, 2) == {"Untouched"}
    assert rerun(0, 0) == set()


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


def test_text_stays_text_in_csv_files(tmp_path):
    results = study(
        tmp_path, policies=[{"name": "random", "label": label} for label in ("=1+1", "@x")]
    )
    assert pd.read_csv(tmp_path / "summary.csv").policy.tolist() == ["'=1+1", "'@x"]
    assert pd.read_csv(tmp_path / "comparisons.csv").other[0] == "'@x"
    assert results.summary.policy.tolist() == ["=1+1", "@x"]


def test_other_peoples_files_are_never_overwritten(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(InputError, match="not from adcascade"):
        study(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["summary.csv"]

    study(tmp_path / "out")
    (tmp_path / "out/summary.csv").write_text("annotated")
    with pytest.warns(UserWarning, match="kept as"):
        study(tmp_path / "out")
    assert (tmp_path / "out/summary.kept-1.csv").read_text() == "annotated"


def test_a_folder_in_use_is_refused(tmp_path):
    with open_folder(tmp_path), pytest.raises(InputError, match="another run is using"):
        study(tmp_path)


def test_a_full_disk_loses_nothing(tmp_path, monkeypatch, computed):
    connect = sqlite3.connect

    def cramped(*args, **keywords):
        database = connect(*args, **keywords)
        database.execute("PRAGMA max_page_count = 14")
        return database

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        with pytest.raises(InputError, match="free some space"):
            study(tmp_path, episodes=300)
    computed.clear()
    results = study(tmp_path, episodes=300)
    assert 0 < len(computed) < 300
    assert_same(results, study(episodes=300))


def test_a_damaged_table_is_refused_and_then_rebuilt(tmp_path, computed):
    curves = study(tmp_path).curves
    (tmp_path / "curves.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match="run the scenario into this folder again"):
        _ = Results.load(tmp_path).curves
    with pytest.warns(UserWarning, match="kept as"):
        pd.testing.assert_frame_equal(study(tmp_path).curves, curves)
    assert len(computed) == 4


@pytest.mark.parametrize(
    "damage", ["UPDATE episodes SET outcome = x'00'", "DELETE FROM episodes WHERE episode = 1"]
)
def test_a_damaged_journal_is_named(tmp_path, damage):
    summary = study(tmp_path).summary
    with closing(sqlite3.connect(tmp_path / "journal.sqlite")) as database, database:
        database.execute(damage)
    with pytest.raises(InputError, match=r"journal\.sqlite is damaged"):
        study(tmp_path)
    pd.testing.assert_frame_equal(Results.load(tmp_path).summary, summary)


def test_a_newer_format_is_refused(tmp_path):
    record = study(tmp_path).study
    (tmp_path / "study.json").write_text(json.dumps({**record, "format_version": 2}))
    for use in (Results.load, study):
        with pytest.raises(InputError, match="format 2, and this adcascade reads format 1"):
            use(tmp_path)


def test_results_stored_in_format_1_open_whole():
    folder = Path(__file__).with_name("format_1")
    results = Results.load(folder)
    assert [len(getattr(results, table)) for table in TABLES] == [4, 6, 12, 20, 12]
    means = results.episodes.groupby([*results.swept, "policy"], sort=False).full_regret.mean()
    np.testing.assert_allclose(means, results.summary.full_regret)
    assert len(Scenario.load(folder / "scenario.toml").cells) == 4


def test_a_late_failure_spares_a_shorter_cell_and_the_study_resumes(tmp_path, monkeypatch):
    original = Cell.run
    with monkeypatch.context() as patch:
        patch.setattr(Cell, "run", lambda cell, n: original(cell, n) if n < 2 else 1 / 0)
        with pytest.warns(UserWarning, match="episode 2"):
            study(tmp_path)
        with pytest.warns(UserWarning, match="episode 2"):
            summary = study(tmp_path, sweep={"episodes": [2, 4]}).summary
    assert summary.status.tolist() == ["ok", "failed"]
    assert_same(study(tmp_path, sweep={"episodes": [2, 4]}), study(sweep={"episodes": [2, 4]}))
