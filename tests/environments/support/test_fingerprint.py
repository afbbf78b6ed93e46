import importlib
import sys
from types import ModuleType

import pytest

from adcascade.environments.support.fingerprint import Walk, fingerprint
from adcascade.environments.support.origins import is_library


@pytest.mark.parametrize(
    "source",
    [
        "class C(typing.NamedTuple):\n def f(self): return EDIT\nc = C()\ndef use(): return c.f()",
        "class use:\n __k__ = EDIT",
        "class use:\n @classmethod\n def f(cls): return EDIT",
        "class use:\n x = property(None, lambda self, value: EDIT)",
        "class use(pydantic.BaseModel):\n k: int = EDIT",
        "table = collections.defaultdict(lambda: EDIT)\ndef use(): return table[0]",
        "table = np.full((3, 3), EDIT)[::2]\ndef use(): return table[0]",
        "K = EDIT\ndef use(name): return globals()[name]",
        "def use(): return use.k\nuse.k = EDIT",
        "def use(*, k=EDIT): return k",
        "def make(k):\n def inner(): return k, inner\n return inner\nuse = make(EDIT)",
        "class D:\n def __init__(self, f): functools.update_wrapper(self, f)\n"
        " def __call__(self): return EDIT\n@D\ndef use(): pass",
    ],
)
def test_an_edit_in_a_notebook_changes_the_fingerprint(source):
    def after(edit):
        space = {"__name__": "__main__"}
        exec("import collections, functools, typing, pydantic, numpy as np", space)
        exec(source.replace("EDIT", edit), space)
        return fingerprint(space["use"])

    assert after("1") == after("1") != after("2")


def test_a_scripts_other_variables_do_not_count():
    spaces = [{"__name__": "__main__", "results": n} for n in (1, 2)]
    for space in spaces:
        exec("def use(self): return self.results", space)
    assert fingerprint(spaces[0]["use"]) == fingerprint(spaces[1]["use"])


def test_a_module_imported_inside_a_function_counts(tmp_path, monkeypatch):
    (tmp_path / "late_helper.py").write_text("K = 1")
    monkeypatch.syspath_prepend(tmp_path)

    def use():
        import late_helper

        return late_helper.K

    before = fingerprint(use)
    monkeypatch.setattr("late_helper.K", 2)
    assert fingerprint(use) != before


def test_a_library_that_opens_files_unseen_leaves_doubt(monkeypatch):
    library = ModuleType("xgboost")
    library.__file__ = "site-packages/xgboost/__init__.py"
    monkeypatch.setitem(sys.modules, "xgboost", library)

    def load(number):
        import xgboost

        return xgboost.Booster(model_file=f"model_{number}.json")

    assert Walk(lambda: 1).is_complete
    assert not Walk(load).is_complete


def test_a_package_installed_in_any_folder_is_a_library(tmp_path, monkeypatch):
    for name in ("placed", "unplaced"):
        (tmp_path / f"{name}.py").write_text("def f(): pass")
        monkeypatch.delitem(sys.modules, name, raising=False)
    (tmp_path / "placed-1.dist-info").mkdir()
    (tmp_path / "placed-1.dist-info/RECORD").write_text("placed.py,sha256=abc,13\n")
    monkeypatch.syspath_prepend(tmp_path)
    modules = [importlib.import_module(name) for name in ("placed", "unplaced")]
    assert [is_library(module.f) for module in modules] == [True, False]
