"""The user's code can change nothing that another episode or policy sees."""

import contextlib
import random
from types import SimpleNamespace

import numba
import numpy as np
import pandas as pd
import pytest
from support import assert_same, study

from adcascade.agents import AdNetworkModel, User
from adcascade.experiments import Scenario, run
from adcascade.policies import EpsilonGreedyLP, Policy

pytestmark = pytest.mark.usefixtures("no_report")

CALLS = []
DRAWS = ["np", "py", "own", "hidden", "jitted"]
STREAM = np.random.default_rng(0)
HIDDEN = SimpleNamespace(draws=[random.Random(0).random])
jitted_draw = numba.njit(lambda: np.random.random())  # noqa: NPY002


def degrees(network):
    return {"array": network.follower_counts * 1.0, "list": [1], "matrix": network.adjacency}


def vandalise(network, world=None):
    shared = network.once(degrees)
    assert shared["list"] == [1]
    shared["list"].clear()
    for matrix in (network.adjacency, network.neighbours):
        matrix /= 10
        matrix.indices[:] = 0
    network.ids.reverse()
    owners = [network, *([world, world.feedback] if world else [])]
    arrays = [shared["array"], shared["matrix"].data, network.hops_from_influencers]
    arrays += [network.follower_counts, network.is_influencer]
    arrays += [
        part for owner in owners for part in vars(owner).values() if isinstance(part, np.ndarray)
    ]
    for array in arrays:
        with pytest.raises(ValueError, match="read-only"):
            array[:] = 0
    if world:
        world.epochs = world.users = 1
        world.feedback.exists = False


class Plain(Policy):
    def choose(self, user, epoch):
        return 0


class Vandal(Plain):
    def objection(self, world):
        vandalise(world.network, world)

    def start(self, world, rng):
        vandalise(world.network, world)


class Heir(EpsilonGreedyLP):
    def start(self, world, rng):
        super().start(world, rng)
        with contextlib.suppress(ValueError):
            self.z[:] = 0


def test_the_world_is_out_of_reach():
    def rates(network, ads, rng, rough):
        if rough:
            vandalise(network)
        return rng.random((network.users, ads))

    def results(first, second, rough):
        policies = [{"name": first, "label": "a"}, {"name": second, "label": "b"}]
        policies += ["epsilon-greedy-lp", "laplacian", "ucb-cent-greedy-inf"]
        clicks = {"kind": rates, "rough": rough}
        return study(policies=policies, clicks=clicks, feedback={"edges": [[0, 1]]})

    assert_same(results(Vandal, Heir, True), results(Plain, "epsilon-greedy-lp", False))


def test_a_policy_follows_a_drawn_feedback_graph_through_its_view():
    class Looking(Plain):
        def start(self, world, rng):
            self.feedback, self.expected, self.seen = world.feedback, 0, 0

        def choose(self, user, epoch):
            self.expected += self.feedback.links[0].sum()
            return 0

        def observe(self, user, ad, clicked, how, reward):
            self.seen += 1

    model = AdNetworkModel(0, 9, 30, Looking, 1, feedback={"r": "uniform", "revealed": True})
    model.run_model()
    assert model.policy.seen == model.policy.expected > 60


class Hoarder(Plain):
    seen = {}  # noqa: RUF012

    def start(self, world, rng, default=[]):  # noqa: B006
        for store in (CALLS, default):
            store.append(0)
        self.seen[len(self.seen)] = 0
        Hoarder.count = getattr(Hoarder, "count", 0) + 1
        self.kept = len(CALLS) + len(default) + len(self.seen) + self.count

    def measures(self):
        draws = {"np": np.random.random(), "py": random.random(), "own": STREAM.random()}  # noqa: NPY002
        return {"kept": self.kept, "hidden": HIDDEN.draws[0](), "jitted": jitted_draw(), **draws}


class Gossip(User):
    def __init__(self, model, heard):
        super().__init__(model)
        heard.append(0)
        assert len(heard) == self.number + 1


def test_each_episode_starts_from_the_state_at_the_outset():
    users = {"class": Gossip, "heard": []}
    scenario = Scenario(epochs=2, episodes=4, policies=[Hoarder], users=users)
    before = random.getstate()
    alone = run(scenario, workers=1)
    assert_same(alone, run(scenario, workers=2))
    assert set(alone.episodes.kept) == {4}
    assert alone.episodes[DRAWS].nunique().tolist() == [4] * 5
    assert (CALLS, Hoarder.seen, users["heard"], random.getstate()) == ([], {}, [], before)


def test_policies_meet_the_same_rates_from_a_function_with_a_generator_of_its_own():
    def rates(network, ads, rng):
        return STREAM.random((network.users, ads))

    oracle = study(clicks=rates, policies=["random", "greedy"]).episodes.oracle_clicks
    assert oracle[:4].tolist() == oracle[4:].tolist()
    assert oracle.nunique() == 4


def test_a_model_replays_a_file_from_its_first_state(tmp_path):
    source = (
        "from adcascade.policies import Policy\nclass Mine(Policy):\n turns = []\n"
        " def choose(self, user, epoch):\n  from sibling import SWITCH\n"
        "  self.turns.append(0)\n  return len(self.turns) > SWITCH"
    )
    (tmp_path / "mine.py").write_text(source)
    (tmp_path / "sibling.py").write_text("SWITCH = 20")
    scenario = Scenario(tmp_path, epochs=3, episodes=1, policies="mine.py:Mine")
    for model in [AdNetworkModel.from_scenario(scenario) for _ in range(2)]:
        model.run_model()
        assert model.full_regret == run(scenario, workers=1).summary.full_regret[0]


def test_a_measure_sees_the_class_that_it_names_and_moves_no_stream():
    def is_plain(state):
        Hoarder.measures(state.policy)
        return isinstance(state.policy, Plain)

    probed, plain = (study(policies=[Hoarder], measures=m).summary for m in ([is_plain], []))
    assert probed.is_plain[0] == 1
    pd.testing.assert_frame_equal(probed[DRAWS], plain[DRAWS])


class Dicing(Plain):
    def __init__(self):
        self.die = np.random.default_rng(0)

    def choose(self, user, epoch):
        return self.die.integers(2)


def test_a_policy_objects_generator_differs_by_episode_and_can_be_replayed():
    scenario = Scenario(epochs=9, episodes=2, ads=2, clicks={"seed": 1}, policies=[Dicing()])
    regrets = run(scenario, workers=1).episodes.full_regret
    model = AdNetworkModel.from_scenario(scenario, episode=1)
    model.run_model()
    assert regrets[0] != regrets[1] == model.full_regret
    assert type(model.policy) is Dicing
