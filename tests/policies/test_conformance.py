"""What every built-in policy must do."""

import numpy as np
import pytest
from scipy import stats
from support import copy_of, graph_of, in_python, totals

from adcascade.environments import Setting, Simulation
from adcascade.environments.native import is_compiled
from adcascade.policies import POLICIES, Exp3Set, Random
from adcascade.policies.linear.base import LinearPolicy


# One test process compiles each policy.
@pytest.fixture(
    params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in POLICIES]
)
def kind(request):
    return POLICIES[request.param]


def setting_for(kind, **tables):
    """A policy that needs features gets an indicator for each ad, in which any rates are linear."""
    setting = Setting.of(**tables)
    if issubclass(kind, LinearPolicy):
        return Setting.of(**tables, features={"ads": np.eye(setting.ads)})
    return setting


def simulate(policy, **tables):
    simulation = Simulation(setting_for(type(policy), **tables).episode(), policy)
    simulation.advance()
    return simulation


def with_all_parts(kind, budget=1000, **schedule):
    """Hops, chances, a budget and late outcomes. Each other mix would compile every policy anew."""
    late = {} if kind is Exp3Set else {"learn_every": 1}
    cascade = {"hops": 2, "chance": 0.9}
    return {"cascade": cascade, "schedule": {"budget": budget, **late, **(late and schedule)}}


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
    {
        "ads": 3,
        "network": {"kind": "scale-free", "users": 12, "follows": 2, "influencers": 2},
        "cascade": {"hops": "all", "chance": "shared", "samples": 16},
        "schedule": {"budget": 6, "cost_per_follower": 0.2, "learn_every": 4, "delay": 2},
    },
]


# A policy that objects to a world unlisted here, or accepts one that is listed, fails.
OBJECTIONS = {(POLICIES["ucb-maxn"], 2), *((POLICIES["epsilon-greedy-lp-ads"], n) for n in (2, 3))}
OBJECTIONS.add((Exp3Set, 4))


def assert_compiled_equals_plain(kind, world):
    native, plain = (simulate(cls(), **{"epochs": 40, **world}) for cls in (kind, in_python(kind)))
    np.testing.assert_array_equal(native.ledger.curves, plain.ledger.curves)
    np.testing.assert_array_equal(native.ledger.regret, plain.ledger.regret)
    return native


@pytest.mark.parametrize("number", range(len(WORLDS)))
def test_python_and_machine_code_give_the_same_numbers(kind, number):
    objection = kind().objection(setting_for(kind, **WORLDS[number]).sample_world())
    assert bool(objection) == ((kind, number) in OBJECTIONS)
    if not objection:
        assert_compiled_equals_plain(kind, WORLDS[number])


def test_a_run_in_steps_and_through_copies_is_the_same_run(kind):
    stepped = Simulation(setting_for(kind, epochs=30, **WORLDS[1]).episode(), kind())
    for _ in range(10):
        stepped.advance(1)
        stepped.advance(2)
        stepped = copy_of(stepped)
    assert totals(stepped) == totals(simulate(kind(), epochs=30, **WORLDS[1]))


@pytest.mark.parametrize("is_late", [False, True])
def test_it_learns(kind, is_late):
    world = {"epochs": 2000, "ads": 4, "network": {"kind": "communities", "followers": 20}}
    world |= with_all_parts(kind, learn_every=10, delay=5) if is_late else {}
    regret, blind = (totals(simulate(cls(), **world))["full_regret"] for cls in (kind, Random))
    assert regret < 0.7 * blind or kind is Random


@pytest.mark.parametrize("rate", [0.0, 0.5, 1.0])
def test_equal_ads_are_shown_equally(kind, rate):
    setting = setting_for(kind, epochs=3, network={"followers": 1}, clicks=np.full((2, 9), rate))
    last_shown = np.zeros(9)
    for episode in range(180):
        simulation = Simulation(setting.episode(episode), kind())
        simulation.advance()
        last_shown += simulation.ledger.late_shows[0]
    assert stats.chisquare(last_shown).pvalue > 1e-4


@pytest.mark.parametrize(
    "world", [{"ads": 1}, {"clicks": {"low": 0, "high": 0}}, {"clicks": {"low": 1, "high": 1}}]
)
def test_a_world_with_no_wrong_choice_costs_nothing(kind, world):
    assert totals(simulate(kind(), **{"epochs": 200, "ads": 9, **world}))["full_regret"] == 0


@pytest.mark.parametrize(
    "network",
    [
        graph_of([], 1, users="a"),
        graph_of([], 1, users="abc"),
        graph_of(["ab", "bc"], 0),
        graph_of(["ab", "ba", "bc"], 3),
    ],
    ids=["one user", "no edges", "no influencers", "only influencers"],
)
def test_it_learns_on_a_degenerate_network(kind, network):
    world = {"network": network, "clicks": np.tile([0.1, 0.9, 0.1], (len(network["graph"]), 1))}
    assert_compiled_equals_plain(kind, world)
    regret, blind = (totals(simulate(cls(), epochs=2000, **world)) for cls in (kind, Random))
    assert 0 < regret["full_regret"] < 0.3 * blind["full_regret"] or kind is Random


@pytest.mark.parametrize(
    ("world", "impressions"),
    [({"epochs": 1}, 11), ({"schedule": {"audience_share": 0, "influencers_every": 1000}}, 0)],
)
def test_it_survives_a_degenerate_schedule(kind, world, impressions):
    simulation = assert_compiled_equals_plain(kind, {"ads": 9, **world})
    assert totals(simulation)["impressions"] == impressions


def test_its_estimates_are_rates_in_the_order_of_the_ads(kind):
    rates = np.tile([0.3, 0.2, 0.25, 0.2, 1.0, 0.2, 0.3, 0.2, 0.25], (4, 1))
    world = {"epochs": 4000, "network": {"followers": 3}, "clicks": rates}
    simulation = Simulation(setting_for(kind, **world).episode(), kind())
    if kind in (Random, Exp3Set):
        assert simulation.policy.estimates() is None
        return
    for epochs in (0, 1, 50, None):
        simulation.advance(epochs)
        estimates = simulation.policy.estimates()
        assert estimates.shape == rates.shape
        assert ((estimates >= 0) & (estimates <= 1)).all()
    np.testing.assert_allclose(estimates[:, 4], 1.0, atol=0.1)
    assert totals(simulation) == totals(simulate(kind(), **world))


def test_it_states_its_memory(kind):
    def held(thing, seen):
        if id(thing) in seen or not (isinstance(thing, np.ndarray) or is_compiled(type(thing))):
            return 0
        seen.add(id(thing))
        if isinstance(thing, np.ndarray):
            return held(thing.base, seen) if isinstance(thing.base, np.ndarray) else thing.nbytes
        return sum(held(part, seen) for part in vars(thing).values())

    policy = kind()
    followers = 900 if kind is POLICIES["gob-lin"] else 20_000
    world = Setting.of(ads=64, network={"followers": followers}, clicks="linear").sample_world()
    assert policy.objection(world) is None
    policy.start(world, np.random.default_rng(0))
    assert (
        held(policy, set()) - policy.extra_bytes(world)
    ) / world.users / world.ads <= kind.pair_bytes + 3


def test_it_chooses_its_audience_or_has_a_random_one(kind):
    # The best users also have followers, so that even a policy that pools everyone can tell.
    edges = [(user, 8 + fan) for user in range(4) for fan in range(4)]
    rates = np.repeat([[0.8, 0.5], [0.1, 0.1], [0.5, 0.5]], 4, axis=0)
    world = {"network": graph_of(edges, 0, range(12)), "clicks": rates, "epochs": 3000}
    world |= with_all_parts(kind, budget=4)
    share = simulate(kind(), **world).ledger.impressions[:4].sum() / 12_000
    choosers = ["shrinkage", "ucb-uw", "thompson", "hierarchical-ts", "pooled-ts", "discounted-ts"]
    chooses = kind in map(POLICIES.get, choosers)
    assert share > 0.9 if chooses else share == pytest.approx(1 / 3, abs=0.02)
