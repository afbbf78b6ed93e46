import ast
import graphlib
import re
import subprocess
import sys

import pytest
from support import ROOT

LAYERS = ["environments", "policies", "agents", "experiments"]


def imported(path):
    """The dotted names that a source file imports, from the top of the package or of a library."""
    folders = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = folders[: len(folders) - node.level + 1] if node.level else ()
            for alias in node.names:
                yield ".".join(filter(None, [*base, node.module, alias.name]))


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    names = {name for path in (ROOT / layer).rglob("*.py") for name in imported(path)}
    tops = {name.removeprefix("adcascade.").partition(".")[0] for name in names}
    assert layer in tops
    assert not tops & set(LAYERS[LAYERS.index(layer) + 1 :])


def test_numba_is_imported_in_one_folder():
    paths = [path for layer in LAYERS for path in (ROOT / layer).rglob("*.py")]
    users = {
        path.parent.name
        for path in paths
        for name in imported(path)
        if name.startswith(("numba", "llvmlite"))
    }
    assert users == {"native"}


def test_no_modules_import_each_other_in_a_circle():
    paths = [path for layer in LAYERS for path in (ROOT / layer).rglob("*.py")]
    modules = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in paths
    }

    def home(name):
        return name if name in modules or not name else home(name.rpartition(".")[0])

    graph = {
        module: {home(name) for name in imported(path)} - {"", module}
        for module, path in modules.items()
    }
    assert "environments.episode" in graph["environments.setting"]
    graphlib.TopologicalSorter(graph).prepare()  # It raises at a circle.


def test_every_folder_is_installed():
    listed = re.findall(
        r"^    adcascade\.([\w.]+)$", (ROOT / "setup.cfg").read_text(), re.MULTILINE
    )
    folders = [path.parent for layer in LAYERS for path in (ROOT / layer).rglob("__init__.py")]
    assert set(listed) == {".".join(folder.relative_to(ROOT).parts) for folder in folders}


@pytest.mark.parametrize(
    ("module", "allowed"),
    [("experiments.cli", []), ("experiments.running.tasks", ["numba"]), ("policies", ["numba"])],
)
def test_slow_libraries_wait_until_they_are_used(module, allowed):
    slow = ["matplotlib", "mesa", "networkx", "numba", "pandas", "pyarrow"]
    code = f"import sys, adcascade.{module}; print(*sorted(sys.modules.keys() & {slow}))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == allowed
