import pytest
from support import Spy, copy_of, simulate, totals

from adcascade.environments import InputError, Setting, Simulation
from adcascade.experiments import Scenario


@pytest.mark.parametrize(
    ("schedule", "known"),
    [
        ({"learn_every": 3}, [0, 0, 0, 3, 3, 3, 6, 6]),
        ({"delay": 3}, [0, 0, 0, 1, 2, 3, 4, 5]),
        ({"learn_every": 3, "delay": 3}, [0, 0, 0, 1, 1, 1, 4, 4]),
        ({"learn_every": 1}, [0, 1, 2, 3, 4, 5, 6, 7]),
        ({"delay": 100}, [0] * 8),
    ],
)
def test_how_many_epochs_a_policy_knows_of_at_each_choice(schedule, known):
    simulate(spy := Spy(), epochs=8, network={"followers": 0}, schedule=schedule)
    assert spy.known == known


def test_many_outcomes_keep_their_order_and_count_when_they_happen():
    world = {"epochs": 41, "ads": 3, "network": {"followers": 999}}
    prompt, late = (
        simulate(Spy(), schedule=s, **world) for s in ({}, {"learn_every": 8, "delay": 9})
    )
    assert totals(late) == totals(prompt)
    assert late.policy.seen == prompt.policy.seen[: prompt.policy.known[32 * 1000]]


def test_a_copy_keeps_the_outcomes_that_are_held():
    world = {"epochs": 30, "network": {"followers": 999}, "schedule": {"delay": 12}}
    simulation = Simulation(Setting.of(**world).episode(), Spy())
    simulation.advance(15)
    copy = copy_of(simulation)
    copy.advance()
    assert copy.policy.seen == simulate(Spy(), **world).policy.seen


@pytest.mark.parametrize(
    "world", [{}, {"feedback": {"r": 0.5}}, {"cascade": {"hops": "all", "samples": 16}}]
)
def test_held_outcomes_count_in_the_memory_estimate(world):
    world = world | {"ads": 8, "epochs": 20, "network": {"kind": "scale-free", "users": 300}}
    held = 16 * len(simulate(Spy(), **world).policy.seen)
    extra = Setting.of(**world, schedule={"delay": 20}).memory(0) - Setting.of(**world).memory(0)
    assert 0.9 * held < extra < 6 * held
    with pytest.raises(InputError, match="GB is free"):
        Scenario(**world | {"epochs": 10**10}, schedule={"learn_every": 10**10})
