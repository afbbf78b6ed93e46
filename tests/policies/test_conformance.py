"""What every built-in policy must do."""

import pickle

import numpy as np
import pytest
from scipy import stats
from support import graph_of, in_python, simulate, totals

from adcascade.environments import Setting, Simulation
from adcascade.policies import POLICIES, Random


# One test process compiles each policy.
@pytest.fixture(
    params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in POLICIES]
)
def kind(request):
    return POLICIES[request.param]


WORLDS = [
    {"ads": 11, "network": {"followers": 4}},
    {
        "ads": 3,
        "network": {"kind": "scale-free", "users": 12, "follows": 2, "influencers": [2, 3, 11]},
        "schedule": {"influencers_every": 2, "audience_share": 0.7},
        "feedback": {"edges": [[0, 1]], "directed": True},
        "events": [
            {"epoch": 9, "kind": "pause", "users": {"share": 0.3}},
            {"epoch": 15, "kind": "redraw"},
        ],
    },
    {"ads": 4, "network": {"followers": 1}, "feedback": {"r": "uniform"}},
    {"ads": 4, "network": {"followers": 1}, "feedback": {"r": 0.3, "revealed": True}},
]


def test_python_and_machine_code_give_the_same_numbers(kind):
    for world in WORLDS:
        if not kind().objection(Setting.of(**world).sample_world()):
            native, plain = (simulate(cls(), epochs=40, **world) for cls in (kind, in_python(kind)))
            np.testing.assert_array_equal(native.ledger.curves, plain.ledger.curves)
            np.testing.assert_array_equal(native.ledger.regret, plain.ledger.regret)


def test_a_run_in_steps_and_through_copies_is_the_same_run(kind):
    stepped = Simulation(Setting.of(epochs=30, **WORLDS[1]).episode(), kind())
    for _ in range(10):
        stepped.advance(1)
        stepped.advance(2)
        stepped = pickle.loads(pickle.dumps(stepped))
    assert totals(stepped) == totals(simulate(kind(), epochs=30, **WORLDS[1]))


def test_it_learns(kind):
    world = {"epochs": 2000, "ads": 4, "network": {"kind": "communities", "followers": 20}}
    regret, blind = (totals(simulate(cls(), **world))["full_regret"] for cls in (kind, Random))
    assert regret < 0.7 * blind or kind is Random


@pytest.mark.parametrize("rate", [0.0, 0.5, 1.0])
def test_equal_ads_are_shown_equally(kind, rate):
    setting = Setting.of(epochs=3, network={"followers": 1}, clicks=np.full((2, 9), rate))
    last_shown = np.zeros(9)
    for episode in range(180):
        simulation = Simulation(setting.episode(episode), kind())
        simulation.advance()
        last_shown += simulation.ledger.late_shows[0]
    assert stats.chisquare(last_shown).pvalue > 1e-4


@pytest.mark.parametrize(
    "world",
    [
        {"ads": 1},
        {"clicks": {"low": 0, "high": 0}},
        {"clicks": {"low": 1, "high": 1}},
        {"epochs": 1, "ads": 1, "network": {"followers": 0}},
        {"ads": 1, "network": graph_of(["ab", "bc"], 0)},
        {"ads": 1, "network": graph_of(["ab", "ba", "bc"], 3)},
        {"ads": 1, "network": graph_of([], 1, users="abc")},
        {"ads": 1, "schedule": {"audience_share": 0, "influencers_every": 1000}},
    ],
)
def test_a_world_with_no_wrong_choice_costs_nothing(kind, world):
    assert totals(simulate(kind(), **{"epochs": 200, "ads": 9, **world}))["full_regret"] == 0


def test_it_states_its_memory(kind):
    def held(thing, seen):
        if id(thing) in seen or not (
            isinstance(thing, np.ndarray) or hasattr(thing, "_check_bounds")
        ):
            return 0
        seen.add(id(thing))
        if isinstance(thing, np.ndarray):
            return held(thing.base, seen) if isinstance(thing.base, np.ndarray) else thing.nbytes
        return sum(held(part, seen) for part in vars(thing).values())

    policy = kind()
    world = Setting.of(ads=64, network={"followers": 20_000}).sample_world()
    policy.start(world, np.random.default_rng(0))
    assert held(policy, set()) / world.users / world.ads <= kind.pair_bytes + 3
