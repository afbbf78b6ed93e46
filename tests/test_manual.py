"""Runs the examples in the manual and in docstrings, and follows the manual's links."""

import ast
import doctest
import importlib
import re
import shlex

import pytest
from support import ROOT
from typer.testing import CliRunner

from adcascade.experiments import Scenario, run
from adcascade.experiments.cli.commands import app
from adcascade.experiments.definition.bundled import BUNDLED
from adcascade.policies import POLICIES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# (\S+\.\w+)\n")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```python" in page.read_text("utf-8")],
    ids=lambda page: page.name,
)
@pytest.mark.usefixtures("no_report")
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    text = page.read_text("utf-8")
    for language, code in BLOCK.findall(text):
        if named := FILE_NAME.match(code):
            (tmp_path / named[1]).write_text(code)
            if language == "toml" and f"\nadcascade run {named[1]}" not in text:
                assert set(run(Scenario.load(named[1]), workers=1).summary.status) == {"ok"}
        elif language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "sh":
            for line in re.findall(r"^adcascade ((?:run|inspect) \S+\.\w+.*)", code, re.MULTILINE):
                arguments = shlex.split(line, comments=True)
                arguments += ["--workers", "1"] * (arguments[0] == "run")
                assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0


@pytest.mark.parametrize(
    "module", ["agents.model", "experiments.definition.scenario", "policies.live.policy"]
)
def test_docstring_examples_run(module):
    outcome = doctest.testmod(importlib.import_module(f"adcascade.{module}"))
    assert outcome.attempted > outcome.failed == 0


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                slugs = [
                    re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings
                ]
                assert anchor in slugs, f"{page.name}: {file}#{anchor}"


def test_each_bundled_scenario_has_a_figure_and_each_policy_a_source():
    gallery = (ROOT / "docs/gallery.md").read_text("utf-8")
    assert set(re.findall(r"\(images/(.*)\.png\)", gallery)) == set(BUNDLED)
    references = (ROOT / "docs/references.md").read_text("utf-8")
    assert [name for name in POLICIES if f"`{name}`" not in references] == []


@pytest.mark.parametrize("script", sorted(ROOT.glob("benchmarks/*.py")), ids=lambda path: path.name)
def test_benchmarks_import_what_exists(script):
    nodes = ast.walk(ast.parse(script.read_text("utf-8")))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    for node in (node for node in imports if node.module.startswith("adcascade")):
        exec(ast.unparse(node), {})
