"""After any edit, a results folder gives what a fresh one would. Without one, it resumes."""

import subprocess
import sys
import threading

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import assert_same, study

from adcascade.experiments import Scenario, run
from adcascade.experiments.running import identity
from adcascade.experiments.running.episodes import run_episode
from adcascade.policies import Policy, UCBUserWise

pytestmark = pytest.mark.usefixtures("no_report")

# Ad 0 is the best by 0.5 and ad 1 by nothing, so regret tells which of them was shown.
WORLD = {"network": {"followers": 0}, "clicks": np.array([[0.75, 0.25]]), "ads": 2, "epochs": 2}
POLICY = """
import collections, dataclasses, enum, functools, importlib, os, pathlib, threading, typing
import numba.experimental, numpy as np, pydantic
from adcascade.policies import Policy
HERE = pathlib.Path(__file__).parent
{}
class Mine(Policy):
    def choose(self, user, epoch):
        return int(pick())
"""
READS_THE_EDIT = {
    "class method": "class C:\n @classmethod\n def f(cls): return EDIT\npick = C.f",
    "setter": "class C:\n x = property(lambda s: s.y, lambda s, v: setattr(s, 'y', EDIT))\n"
    "def pick():\n c = C(); c.x = 5; return c.x",
    "pydantic default": "class C(pydantic.BaseModel):\n k: int = EDIT\ndef pick(): return C().k",
    "dataclass": "@dataclasses.dataclass\nclass C:\n k: list = dataclasses.field("
    "default_factory=lambda: [EDIT])\ndef pick(): return C().k[0]",
    "enum": "class C(enum.IntEnum):\n K = EDIT\ndef pick(): return C.K",
    "named tuple": "class C(typing.NamedTuple):\n k: int = EDIT\nc = C()\ndef pick(): return c.k",
    "globals()": "K1 = EDIT\ndef pick(): return globals()['K' + str(1)]",
    "dunder": "__k__ = EDIT\ndef pick(): return __k__",
    "set": "K = {'a', 'b', 'c', str(EDIT)}\ndef pick(): return '1' in K",
    "cache and lock": "L = threading.Lock()\n@functools.cache\ndef pick():\n with L: return EDIT",
    "jitted": "import lib.rule\nK = lib.rule.K\n@numba.njit\ndef pick(): return K",
    "late import": "def pick():\n from lib import rule\n return rule.f()",
    "late dotted import": "def pick():\n import lib.rule\n return lib.rule.K",
    "module": "from lib import rule\ndef pick(): return getattr(rule, 'f')()",
    "file at the top": "K = (HERE / 'k.txt').read_text()\ndef pick(): return K",
    "file at run time": "def pick(): return np.loadtxt(HERE / '.'.join(['k', 'txt']))",
    "npz": "Z = np.load(HERE / 'k.npz')\ndef pick(): return Z['k']",
    "listing": "def pick(): return len(os.listdir(HERE / 'flags'))",
    "generic": "T = typing.TypeVar('T')\nclass C(typing.Generic[T]):\n k = EDIT\n"
    "def pick(): return C[int]().k",
    "type parameter": "class C[T]:\n k = EDIT\ndef f[T: int](x: T) -> T: return x\n"
    "def pick(): return f(C[int]().k)",
    "alias": "type Ad[T] = list[T]\ndef pick(unused: Ad[int] = []): return EDIT",
    "recursive alias": "type Tree = list[Tree]\ndef pick(unused: Tree = []): return EDIT",
    "other type parameters": "def f[**P, *Ts, T: Unknown](g: typing.Callable[P, T], *k: *Ts):\n"
    " def h(*a: P.args): return k[0]\n return h\npick = f(0, EDIT)",
    "alias of the unknown": "type Ad = Unknown[int]\ndef pick(unused: Ad = 0): return EDIT",
    "field of the unknown": "UNUSED = (k for k in [1])\n@dataclasses.dataclass\n"
    "class C:\n k: Unknown | None = EDIT\ndef pick(): return C().k",
    "sentinel": "S = sentinel('S')\ndef pick(k=S): return EDIT if k is S else 5",
    "frozendict": "K = frozendict(k=EDIT)\ndef pick(): return K['k']",
    "lazy import": "lazy from lib import rule\ndef pick(): return rule.f()",
    "lazy library": "lazy from fractions import Fraction\ndef pick(): return Fraction(EDIT)",
    "annotation": "def pick(k: EDIT = 0): return pick.__annotations__['k']",
    "signature": "@numba.njit('int64(float64)')\ndef f(x): return x\n"
    "def pick(): return f(EDIT + 0.6) > 0.5",
    "enum with attributes": "class C(enum.Enum):\n K = 5\n def __init__(self, v): self.k = EDIT\n"
    "def pick(): return C.K.k",
    "subclass hook": "class B:\n def __init_subclass__(cls, k): cls.k = k\n"
    "class C(B, k=EDIT): pass\ndef pick(): return C.k",
    "environment": "def pick(): return os.environ['_'.join(['CHOSEN', 'AD'])]",
}
CANNOT_BE_FOLLOWED = {
    "arrow": "import pyarrow.parquet as pq\n"
    "def pick(): return pq.read_table(str(HERE / ('k' + os.extsep + 'pq')))[0][0].as_py()",
    "existence": "def pick(): return (HERE / 'flags' / '.'.join(['on', 'txt'])).exists()",
    "pandas": "import pandas\ndef pick(): return pandas.read_parquet(f'{HERE}/k.' + 'pq').k[0]",
    "jitclass": "@numba.experimental.jitclass([])\nclass C:\n def __init__(self): pass\n"
    " def f(self): return EDIT\ndef pick(): return C().f()",
    "program": "import subprocess\n"
    "def pick(): return subprocess.check_output('cat k?txt', shell=True, cwd=HERE)",
    "generator": "G = (EDIT for _ in range(10**9))\ndef pick(): return next(G)",
}


@pytest.fixture
def edit(tmp_path, monkeypatch):
    (tmp_path / "lib").mkdir()
    (tmp_path / "flags").mkdir()

    def write(source, ad):
        (tmp_path / "mine.py").write_text(POLICY.format(source.replace("EDIT", str(ad))))
        (tmp_path / "lib/rule.py").write_text(f"K = {ad}\ndef f(): return K")
        (tmp_path / "k.txt").write_text(str(ad))
        np.savez(tmp_path / "k.npz", k=ad)
        pq.write_table(pa.table({"k": [ad]}), tmp_path / "k.pq")
        flag = tmp_path / "flags/on.txt"
        flag.touch() if ad else flag.unlink(missing_ok=True)
        monkeypatch.setenv("CHOSEN_AD", str(ad))

    return write


def regret(out, scenario):
    return run(scenario, out, workers=1).summary.full_regret[0]


@pytest.mark.filterwarnings("ignore:Mine runs again")
@pytest.mark.parametrize("case", READS_THE_EDIT | CANNOT_BE_FOLLOWED)
def test_an_edit_is_never_missed(case, edit, tmp_path, computed):
    source, out = (READS_THE_EDIT | CANNOT_BE_FOLLOWED)[case], tmp_path / "out"
    keys = {**WORLD, "episodes": 1, "policies": ["mine.py:Mine", "random"]}
    edit(source, 0)
    first = Scenario(tmp_path, **keys)
    assert regret(out, first) == 0
    computed.clear()
    assert regret(out, Scenario(tmp_path, **keys)) == 0
    assert computed == [("Mine", 0)] * (case in CANNOT_BE_FOLLOWED)
    edit(source, 1)
    assert regret(out, first) == regret(out, Scenario(tmp_path, **keys)) == 1
    assert ("random", 0) not in computed


def test_keys_repeat_in_another_process_and_the_code_travels(edit, tmp_path):
    script = """
import sys
from adcascade.experiments import Scenario
from adcascade.experiments.running.identity import identify
from adcascade.policies import POLICIES
policies = [{"name": f"{n}.py:Mine", "label": n} for n in sys.argv[1:]]
print(list(identify(Scenario(policies=[*policies, *POLICIES]).cells).keys.values()))
"""
    names = [f"case{number}" for number in range(len(READS_THE_EDIT))]
    for name, source in zip(names, READS_THE_EDIT.values(), strict=True):
        edit(source, 1)
        (tmp_path / "mine.py").rename(tmp_path / f"{name}.py")
    command = [sys.executable, "-c", script, *names]
    assert len({subprocess.check_output(command, cwd=tmp_path) for _ in range(2)}) == 1
    policies = [{"name": f"{name}.py:Mine", "label": name} for name in names]
    summary = run(Scenario(tmp_path, **WORLD, episodes=2, policies=policies), workers=2).summary
    assert summary.full_regret.tolist() == [1] * len(names)


def test_undoing_an_edit_brings_the_old_cells_back(edit, tmp_path, computed):
    for ad in (0, 1, 0):
        edit("def pick(): return EDIT", ad)
        study(tmp_path / "out", tmp_path, policies="mine.py:Mine", episodes=1)
    assert len(computed) == 2


@pytest.mark.parametrize("seed", [None, 1])
def test_files_that_network_and_click_functions_read_count(seed, tmp_path):
    def network(rng, path):
        import networkx as nx

        return nx.star_graph(int((path / "size").read_text()))

    def rates(network, ads, rng, path):
        return np.full((network.users, ads), float((path / "rate").read_text()))

    tables = [{"kind": function, "path": tmp_path, "seed": seed} for function in (network, rates)]
    for size, rate, oracle_clicks in ((1, 0, 0), (1, 1, 80), (2, 1, 140)):
        (tmp_path / "size").write_text(str(size))
        (tmp_path / "rate").write_text(str(rate))
        results = study(tmp_path / "out", network=tables[0], clicks=tables[1])
        assert results.summary.oracle_clicks[0] == oracle_clicks


class Fixed(Policy):
    def __init__(self, ad=0):
        self.ad = ad

    def choose(self, user, epoch):
        return self.ad


def test_an_object_that_changes_after_a_run_poisons_nothing(tmp_path):
    mine, built_in = Fixed(), UCBUserWise()
    scenario = Scenario(**WORLD | {"epochs": 50}, episodes=2, policies=[mine, built_in])
    before = run(scenario, tmp_path, workers=1).summary.full_regret
    mine.ad, built_in.exploration = 1, 100.0
    assert (run(scenario, tmp_path, workers=1).summary.full_regret > before).all()
    mine.ad, built_in.exploration = 0, 1.0
    assert run(scenario, tmp_path, workers=1).summary.full_regret.equals(before)


def test_a_scenario_follows_its_file(tmp_path):
    (tmp_path / "s.toml").write_text('epochs = 2\npolicies = "random"')
    scenario = Scenario.load(tmp_path / "s.toml", episodes=1)
    (tmp_path / "s.toml").write_text('epochs = 3\npolicies = "random"')
    assert run(scenario).summary[["episodes", "impressions"]].to_numpy().tolist() == [[1, 33]]


def test_another_version_of_a_library_is_another_world(tmp_path, monkeypatch, computed):
    study(tmp_path, episodes=1)
    real = identity.version
    monkeypatch.setattr(identity, "version", lambda name: "9" if name == "networkx" else real(name))
    monkeypatch.setattr(identity, "engine_version", identity.engine_version.__wrapped__)
    study(tmp_path, episodes=1)
    assert len(computed) == 2


def test_what_cannot_travel_runs_here_unless_workers_are_asked_for():
    local = threading.local()

    class Homebound(Fixed):
        def start(self, world, rng):
            local.ads = world.ads

    scenario = Scenario(epochs=2, episodes=2, policies=[Homebound])
    assert_same(run(scenario), run(scenario, workers=1))
    with pytest.raises(ValueError, match="cannot be sent to workers"):
        run(scenario, workers=2)


def test_what_the_product_itself_reads_does_not_count(tmp_path):
    (tmp_path / "mine.py").write_text("from adcascade.agents import User\nclass Mine(User): pass")
    scenario = Scenario(tmp_path, epochs=2, users={"class": "mine.py:Mine"}, policies="random")
    assert run_episode(scenario.cells[0], 0).reads == {}
    assert list(scenario.inputs.hashes) == ["mine.py"]
