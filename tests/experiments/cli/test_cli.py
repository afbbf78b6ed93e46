import json
import subprocess
import sys
from importlib.metadata import version

import pytest
from support import cli
from typer.testing import CliRunner

from adcascade.experiments import Scenario
from adcascade.experiments.cli.commands import app
from adcascade.policies import POLICIES


def printed(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_the_ads_paper_prints_its_tables_and_writes_its_files(tmp_path):
    changes = ["--set", "episodes=2", "--set", "policies=ucb-uw"]
    text = printed("run", "ads-paper", *changes, "--out", tmp_path, "--workers", 1)
    for expected in ("Table 1: Full regret", "Table 2: Influencer regret", "76,705", "2,302", "±"):
        assert expected in text
    names = {path.name for path in tmp_path.iterdir()}
    assert names >= {"summary.csv", "episodes.parquet", "curves.parquet", "study.json", "figures"}


@pytest.mark.usefixtures("no_report")
def test_a_lift_is_printed_beside_the_other_measures(tmp_path):
    (tmp_path / "s.toml").write_text('episodes = 2\npolicies = ["ucb-uw"]\nbaseline = "ucb-uw"')
    text = printed("run", tmp_path / "s.toml", "--out", tmp_path / "out", "--workers", 1)
    (header,) = (line for line in text.splitlines() if line.startswith("policy"))
    assert header.split()[-2:] == ["Clicks", "Lift"]


def test_list_and_show(tmp_path):
    listed = printed("list")
    assert all(name in listed for name in [*POLICIES, "ads-paper", "leaderboard"])
    (tmp_path / "mine.toml").write_text(printed("show", "taste-shift"))
    assert (
        Scenario.load(tmp_path / "mine.toml").as_tables()
        == Scenario.load("taste-shift").as_tables()
    )


def test_inspect(tmp_path):
    path = tmp_path / "net.txt"
    path.write_text("1 [red]\n2 [red]\n2 [red]\n1 1\n")
    facts = json.loads(printed("inspect", path, "--edges", "follows", "--json"))
    counts = ("users", "edges", "most_followers", "self_loops_dropped", "repeats_dropped")
    assert [facts[name] for name in counts] == [3, 2, 2, 1, 1]
    assert "[red]" in printed("inspect", path, "--edges", "follows")


def test_bad_input_gets_one_line(tmp_path):
    result = cli("run", "ads-paper", "--set", "network.folowers=3", cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "did you mean 'followers'?" in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.usefixtures("no_report")
def test_a_failed_cell_sets_the_exit_status(tmp_path):
    source = "from adcascade.policies import Policy\nclass Bad(Policy):\n def choose(*_): return -1"
    (tmp_path / "bad.py").write_text(source)
    (tmp_path / "s.toml").write_text('episodes = 1\npolicies = ["bad.py:Bad", "random"]')
    with pytest.warns(UserWarning, match="Bad failed in episode 0"):
        result = CliRunner().invoke(
            app, ["run", str(tmp_path / "s.toml"), "--out", str(tmp_path / "o"), "--workers=1"]
        )
    assert result.exit_code == 1
    assert "returned ad -1" in result.stdout


def test_version_and_help():
    assert printed("--version") == f"adcascade {version('adcascade')}\n"
    assert "--set episodes=20" in printed("run", "-h")


def test_help_imports_nothing_heavy():
    code = "import sys, adcascade.experiments.cli; print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
