import subprocess
import sys

import pytest

from adcascade.environments.support.fingerprint import fingerprint
from adcascade.environments.support.inputs import Inputs
from adcascade.policies import POLICIES

HEADER = "import collections, functools, typing\nfrom lib import helper\n"


@pytest.mark.parametrize(
    "source",
    [
        "class C(typing.NamedTuple):\n def f(self): return EDIT\nc = C()\ndef use(): return c.f()",
        "table = collections.defaultdict(lambda: EDIT)\ndef use(): return table[0]",
        "def use(): return use.k\nuse.k = EDIT",
        "@functools.singledispatch\ndef use(x): pass\nuse.register(int, lambda x: EDIT)",
        "class D:\n def __init__(self, f): functools.update_wrapper(self, f)\n"
        " def __call__(self): return EDIT\n@D\ndef use(): pass",
        "class use:\n module = helper\n def f(self): return self.module.f()",
        "def use(): return getattr(helper, 'f')()",
    ],
)
def test_an_edit_changes_the_fingerprint(source, tmp_path):
    (tmp_path / "lib").mkdir()

    def after(edit):
        (tmp_path / "lib/helper.py").write_text(f"def f(): return {edit}")
        (tmp_path / "mine.py").write_text(HEADER + source.replace("EDIT", edit))
        return fingerprint(Inputs(tmp_path).code("mine.py:use"))

    assert after("1") == after("1") != after("2")


def test_a_module_imported_inside_a_function_counts(tmp_path, monkeypatch):
    (tmp_path / "late_helper.py").write_text("K = 1")
    monkeypatch.syspath_prepend(tmp_path)

    def use():
        import late_helper

        return late_helper.K

    before = fingerprint(use)
    monkeypatch.setattr("late_helper.K", 2)
    assert fingerprint(use) != before


def test_built_in_policies_have_one_fingerprint_in_every_process():
    code = (
        "from adcascade.environments.support.fingerprint import *; from adcascade.policies import *"
    )
    command = [sys.executable, "-c", f"{code}; print(fingerprint(POLICIES))"]
    assert subprocess.check_output(command, text=True).strip() == fingerprint(POLICIES)
