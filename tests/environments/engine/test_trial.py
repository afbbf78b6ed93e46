import tracemalloc

import numpy as np
import pytest
from support import in_python, simulate, totals

from adcascade.environments import PolicyError, Setting, Simulation
from adcascade.environments.engine import trial
from adcascade.environments.engine.twins import Twins
from adcascade.policies import Greedy, Policy, best_ad, compiled

WORLD = {"ads": 20, "epochs": 30, "network": {"followers": 5}}


@compiled
class Mine(Policy):
    """Honest unless it `wraps`: NumPy adds bytes as bytes, and Numba as whole words."""

    def __init__(self, wraps=False):
        self.wraps = wraps

    def start(self, world, rng):
        self.rng, self.calls, self.level = rng, 0, 0
        self.bytes = np.full(2, 250, np.uint8)
        self.mean = np.ones((world.users, world.ads))

    def choose(self, user, epoch):
        self.calls += 1
        if self.wraps and epoch == 3:
            self.level = int((self.bytes + 10)[0])
        return best_ad(self.mean[user], self.rng)

    def observe(self, user, ad, clicked, how, reward):
        self.mean[user, ad] += (clicked - self.mean[user, ad]) / 3


@pytest.fixture(autouse=True)
def no_verdicts(monkeypatch):
    monkeypatch.setattr(trial, "_VERDICTS", {})


def test_the_first_call_that_differs_is_named_on_every_run():
    message = r"Mine.choose\(0, 3\) leaves self.level as 4 in Python but 260 compiled \(test_trial"
    simulation = Simulation(Setting.of(**WORLD).episode(), Mine(wraps=True))
    for run in (simulation.advance, simulation.advance, lambda: simulate(Mine(True), **WORLD)):
        with pytest.raises(PolicyError, match=message):
            run()


def test_a_pass_on_a_tiny_world_does_not_count_for_a_larger_one():
    simulate(Mine(wraps=True), **WORLD | {"epochs": 1})
    with pytest.raises(PolicyError, match="in Python but"):
        simulate(Mine(wraps=True), **WORLD)


def test_it_runs_once_and_leaves_no_trace(monkeypatch):
    tried = []
    monkeypatch.setattr(trial, "Twins", lambda policy: tried.append(policy) or Twins(policy))
    for episode in range(3):
        native, plain = (simulate(cls(), episode, **WORLD) for cls in (Mine, in_python(Mine)))
        assert (totals(native), native.policy.calls) == (totals(plain), plain.policy.calls)
    assert len(tried) == 1


def test_it_copies_little_of_a_huge_world():
    simulate(Mine(), ads=2, epochs=1, network={"followers": 50_000})  # Compiling takes memory too.
    setting = Setting.of(ads=100, network={"followers": 50_000})
    simulation = Simulation(setting.episode(), Mine(wraps=True))
    tracemalloc.start()
    with pytest.raises(PolicyError, match="in Python but"):
        simulation.prepare()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < simulation.policy.mean.nbytes / 10


@compiled
class Sums:
    def __init__(self):
        self.cells, self.total = np.full(100, 0.1), 0.0

    def is_below(self, limit):
        self.total = self.cells.sum()
        return self.total < limit


def test_a_tie_that_the_last_bit_decides_is_no_alarm():
    limit = float(Sums().cells.sum())
    assert not Sums().is_below(limit)
    assert Twins(Sums()).call("is_below", limit)


@compiled
class Careless(Greedy):
    def begin_epoch(self, epoch):
        if epoch == 20:
            self.observe(10**9, 0, True, 0, 1)


def test_a_built_in_method_is_checked_when_a_users_class_calls_it():
    with pytest.raises(IndexError, match=r"\(test_trial\.py, line"):
        simulate(Careless(), **WORLD)
