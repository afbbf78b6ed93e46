import gc
import importlib
import math
import random
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import copy_of, simulate, totals

from adcascade.environments import PolicyError, Setting, Simulation
from adcascade.environments.native import Mirror, compiled, top_two
from adcascade.environments.support.fingerprint import fingerprint
from adcascade.policies import Policy, Random
from adcascade.policies.toolkit.estimates import UpperBounds


@given(st.integers(1, 70), st.integers(0, 2**32), st.sampled_from([np.float32, np.float64]))
def test_the_argmax_is_exact_to_the_last_bit(size, seed, precision):
    steps = np.random.default_rng(seed).integers(-20, 20, size)
    scores = (0.75 + steps * np.spacing(precision(0.75))).astype(precision)
    for values, bonus in ((scores, None), (-scores, None), (scores, np.zeros_like(scores))):
        best, second = top_two(values, bonus, 1.0)
        assert [second, values[best]] == sorted([-np.inf, *values])[-2:]
        if size % 8 == 0:  # Seeded results depend on the order of ties.
            assert best == min(np.flatnonzero(values == values[best]), key=lambda at: at % 8)


@compiled
class Counter:
    step = 2

    def __init__(self):
        self.count, self.cells, self.words = 0, np.zeros(2), ["not", "numbers"]
        self.rng = np.random.default_rng(1)
        self.hidden = lambda: 2

    def tick(self, cell):
        self.count += self.step
        self.cells += 1
        self.cells[cell] = self.rng.random()

    def lose_the_fraction(self):
        self.count += 0.5

    def use_a_list(self):
        return len(self.words)

    def replace_an_array(self):
        self.cells = np.ones(2)

    def call_itself(self):
        return self.call_itself()

    def hidden(self):
        return 1

    def call_what_is_hidden(self):
        return self.hidden()

    def draw_from_numpy(self):
        return np.random.rand()  # noqa: NPY002

    def draw_from_python(self):
        return random.random()

    def use_raw_memory(self):
        return np.lib.stride_tricks.as_strided(self.cells, (9,), (8,))[8]


def test_compiled_methods_change_the_object_as_python_does():
    native, plain = Counter(), Counter()
    mirror = Mirror(native)
    for cell in (0, 1, 0):
        mirror.method("tick", 0)(cell)
        plain.tick(cell)
    mirror.write_back()
    assert (native.count, native.cells.tolist()) == (6, plain.cells.tolist())
    assert mirror.is_current()
    native.count = 7
    assert not mirror.is_current()
    with pytest.raises(IndexError):
        mirror.method("tick", 0)(2)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("lose_the_fraction", "start it as 0.0"),
        ("use_a_list", r"cannot use Counter\.words"),
        ("replace_an_array", r"self\.cells\[:\]"),
        ("call_itself", "calls itself"),
        ("call_what_is_hidden", r"cannot use Counter\.hidden"),
        ("draw_from_numpy", "draw from rng"),
        ("draw_from_python", "draw from rng"),
        ("use_raw_memory", "use slices"),
    ],
)
def test_what_compiled_code_cannot_do_is_an_error(method, message):
    with pytest.raises((PolicyError, TypeError), match=rf"{message}.*test_mirror\.py, line"):
        Mirror(Counter()).method(method)()


SOURCE = """
FIRST = {first}
def helper():
    return FIRST + {second}
class Mine:
    def answer(self):
        return helper() + {third}  # {comment}
"""


def load(first=1, second=10, third=100, comment=""):
    namespace = {"__name__": "mine"}
    exec(SOURCE.format(first=first, second=second, third=third, comment=comment), namespace)
    return SimpleNamespace(cls=compiled(namespace["Mine"]), globals=namespace)


def test_an_edit_anywhere_that_the_code_reaches_is_never_served_from_the_cache():
    def answer(module):
        mirror = Mirror(module.cls())
        return mirror.method("answer")()

    edits = [{}, {"first": 2}, {"second": 20}, {"third": 200}]
    assert [answer(load(**edit)) for edit in edits] == [111, 112, 121, 211]
    notebook = load()
    notebook.globals["FIRST"] = 5
    assert answer(notebook) == 115
    assert answer(load()) == 111


NAMES = """
@compiled
class Helper:
    def __init__(self, owner):
        self.owner = owner
    def start(self):
        return {start} + self.owner.base
@compiled
class Mine:
    def __init__(self):
        self.base, self.helper = 1000, Helper(self)
    def _check_bounds(self):
        return {check}
    @staticmethod
    def static():
        return {static}
    def answer(self):
        return self.helper.start() + self._check_bounds() + self.static()
"""


def test_no_name_of_a_method_hides_an_edit_and_a_helper_can_use_its_owner():
    def answer(**edit):
        namespace = {"__name__": "mine", "compiled": compiled}
        exec(NAMES.format(**{"start": 1, "check": 10, "static": 100} | edit), namespace)
        return Mirror(namespace["Mine"]()).method("answer")()

    edits = [{}, {"start": 2}, {"check": 20}, {"static": 200}]
    assert [answer(**edit) for edit in edits] == [1111, 1112, 1121, 1211]


def test_a_global_that_changes_in_mid_run_ends_the_mirror():
    notebook = load()
    mirror = Mirror(notebook.cls())
    mirror.method("answer")
    assert mirror.is_current()
    notebook.globals["FIRST"] = 5
    assert not mirror.is_current()


def test_fresh_copies_of_a_class_share_machine_code_and_are_let_go():
    Mirror(load().cls()).method("answer")
    fresh = load().cls
    assert Mirror(fresh()).method("answer")() == 111
    gone = weakref.ref(fresh)
    del fresh
    gc.collect()
    assert gone() is None


def test_a_comment_is_no_edit():
    assert fingerprint(load(comment="one").cls) == fingerprint(load(comment="two").cls)


@compiled
class Fractional(Policy):
    def choose(self, user, epoch):
        return math.sqrt(epoch)


def test_a_compiled_policy_that_returns_no_ad_is_an_error():
    with pytest.raises(PolicyError, match="returns float64"):
        simulate(Fractional())


def test_a_copy_made_in_mid_run_ends_like_the_original():
    simulation = Simulation(Setting.of(epochs=50).episode(), Random())
    simulation.advance(20)
    copy = copy_of(simulation)
    simulation.advance()
    copy.advance()
    assert totals(copy) == totals(simulation) == totals(simulate(Random(), epochs=50))


def test_an_installed_module_that_uses_the_package_is_the_users_code(tmp_path, monkeypatch):
    folder = tmp_path / "site-packages"
    folder.mkdir()
    source = (
        "from adcascade.policies import compiled\n@compiled\nclass Mine:\n def f(self): return 4"
    )
    (folder / "installed_by_the_user.py").write_text(source)
    monkeypatch.syspath_prepend(folder)
    mirror = Mirror(importlib.import_module("installed_by_the_user").Mine())
    assert mirror.method("f")() == 4


@compiled
class Stray:
    def __init__(self):
        self.bounds = UpperBounds(2, np.arange(3))

    def add(self, row):
        self.bounds.add(row, 0, 1)


def test_the_packages_tables_are_checked_for_a_users_caller():
    add = Mirror(Stray()).method("add", 0)
    add(1)
    with pytest.raises(IndexError):
        add(2)


def test_bounds_checks_cannot_be_switched_off():
    with pytest.warns(UserWarning, match="always checked"):
        unchecked = compiled(check_bounds=False)(type("Unchecked", (Counter,), {}))
    with pytest.raises(IndexError):
        Mirror(unchecked()).method("tick", 0)(2)
