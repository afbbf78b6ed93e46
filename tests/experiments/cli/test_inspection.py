import json

import pytest
from support import cli
from typer.testing import CliRunner

from adcascade.environments import InputError
from adcascade.experiments.cli.commands import app


def inspect(tmp_path, text, *options):
    (tmp_path / "net.txt").write_text(text)
    arguments = ["inspect", str(tmp_path / "net.txt"), "--edges", "follows", *options]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def test_options_reach_the_reader_and_non_ties_are_shown(tmp_path):
    text = "1:2:3\nsign:who:whom\n1:a:b\n1:c:b\n-1:b:a\n"
    options = ["--columns", "who, 3", "--separator", ":", "--skip", "1"]
    facts = json.loads(inspect(tmp_path, text, *options, "--json"))
    assert [facts[name] for name in ("users", "edges", "non_ties_dropped")] == [3, 2, 1]
    assert "Dropped 1 edges that are removed" in inspect(tmp_path, text, *options)


def test_an_id_that_the_terminal_cannot_write_is_spelled_out(tmp_path, monkeypatch):
    (tmp_path / "net.csv").write_text("follower,followee\nann,李\n", "utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    result = cli("inspect", "net.csv", cwd=tmp_path)
    assert (result.returncode, "\\u674e" in result.stdout) == (0, True)


def test_weights_are_shown_with_their_source_or_their_fault(tmp_path):
    text = "from,to,weight,share\na,b,0.5,10%\nc,b,1.5,high\n"
    assert "Weights from 'weight': 0.5 to 1.5, mean 1." in inspect(tmp_path, text)
    facts = json.loads(inspect(tmp_path, text, "--weight", "4", "--json"))
    assert "net.txt: line 3: the weight (share) is unreadable" in facts["weights"]["fault"]
    assert "cannot be used" in inspect(tmp_path, text, "--weight", "share")
    assert "no weights" in inspect(tmp_path, text, "--weight", "none")


@pytest.mark.parametrize(
    ("name", "advice"),
    [("net.txt", r'^\S*net.txt: .* --edges "follows"'), ("study.toml", "is a scenario")],
)
def test_advice_suits_the_command_line(tmp_path, name, advice):
    (tmp_path / name).write_text("1 2\n2 3\n")
    with pytest.raises(InputError, match=advice):
        CliRunner().invoke(app, ["inspect", str(tmp_path / name)], catch_exceptions=False)
