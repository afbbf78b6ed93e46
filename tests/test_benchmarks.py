"""Each benchmark still loads, and its contenders still run: on tiny worlds, and in Python."""

import importlib
import os
import sys
from unittest import mock

import numpy as np
import pytest
from support import ROOT, in_python

from adcascade.environments import Setting, Simulation

SCRIPTS = sorted(path.stem for path in (ROOT / "benchmarks").glob("*.py"))
NOT_INSTALLED = ("cynetdiff", "cynetdiff.utils", "mabwiser", "mabwiser.mab")
TINY = {"network": {"followers": 2}, "ads": 3, "epochs": 4}


def tiny(**keys):
    return Setting.of(**TINY | keys)


def uncompiled(episode, policy, *others):
    policy.__class__ = in_python(type(policy))
    return Simulation(episode, policy, *others)


@pytest.fixture
def load(monkeypatch):
    """Imports a script afresh, with the scripts that it imports, and keeps them from compiling."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setattr(os, "environ", dict(os.environ))  # A script may set a variable.
    for name in NOT_INSTALLED:
        monkeypatch.setitem(sys.modules, name, mock.Mock())

    def load(name):
        script = importlib.import_module(name)
        for module in filter(None, map(sys.modules.get, SCRIPTS)):
            for key, value in vars(module).items():
                plain = uncompiled if value is Simulation else getattr(value, "py_func", value)
                setattr(module, key, value if isinstance(value, mock.Mock) else plain)
        return script

    yield load
    for name in SCRIPTS:
        sys.modules.pop(name, None)


def test_every_script_loads(load):
    assert len(list(map(load, SCRIPTS))) > 20


def test_the_baselines_run(load):
    script = load("baselines")
    script.STAR = tiny()
    rivals = (script.plain_numba, script.batched_numpy, script.idiomatic_mesa)
    plays = [script.alternative(rival, 1, 4) for rival in rivals] + [script.engine("ucb-uw", 1)]
    assert [play()[0] for play in plays] == [12] * 4


def test_the_contenders_in_a_large_world_run(load):
    epochs = load("million").contenders(30, ["ucb-uw"]).values()
    assert min(observations for _, observations in map(next, epochs)) >= 30


def test_the_agents_contenders_run(load):
    script = load("behaviour")
    script.EPOCHS = 2
    plays = [script.by_hand(kind) for kind in (script.TiredViewer, script.RecoveringViewer)]
    plays += [script.ours(kind, False) for kind in (script.Recovering, script.TiredAdByAd)]
    assert [play() for play in plays] == [82] * 4


def test_the_linear_contenders_run(load):
    script, episode = load("linear"), tiny(clicks="linear").episode
    regrets = [script.plain(score, episode()) for score in (script.ad_by_ad, script.ads_innermost)]
    assert regrets[0] == pytest.approx(regrets[1])
    assert script.ours("linucb", episode()) > 0


def test_the_sampling_contenders_run(load):
    script = load("sampling")
    script.EPOCHS = 10
    assert script.run_engine(script.DrawEveryAd, 1, **TINY) >= 0
    assert script.run_grid(3, 1)[1].shape == (1, 3, 2)


def test_the_worlds_of_the_timings_are_valid(load, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wide, events = load("wide"), load("events")
    wide.LOGGED = 100
    wide.write_log()
    star = {"network": {"followers": 20}}
    worlds = [{"ads": 2} | change for change in events.CHANGES.values()]
    worlds += [{k: shape[k] for k in shape.keys() - {"episodes"}} for shape in wide.SHAPES.values()]
    assert {Setting.of(**world | star).episode().world.users for world in worlds} == {21}


def test_the_rivals_can_be_tuned(load):
    script = load("tune_rivals")
    for name, keys in script.PARAMETERS.items():
        policy = script.POLICIES[name]()
        policy.start(tiny(clicks="linear").sample_world(), np.random.default_rng(1))
        numbers = script.in_force(policy)
        given = script.arguments({key: numbers[key] for key in keys})
        assert None not in map(vars(script.POLICIES[name](**given)).get, given)
