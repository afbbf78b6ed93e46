import numpy as np
import pytest
from support import Spy, graph_of, simulate, totals

from adcascade.environments import Setting

PAIR = {"network": {"followers": 1}, "clicks": np.array([[0.5, 0.4], [0.2, 0.6]])}


def after(*events, **tables):
    episode = Setting.of(events=[{"epoch": 1, **event} for event in events], **tables).episode()
    before = episode.rates.copy()
    episode.apply_events(1)
    return before, episode


def test_scaling_compounds_in_order_and_clips():
    double, halve = ({"kind": "scale", "factor": factor, "ads": [1]} for factor in (2, 0.5))
    assert after(double, halve, **PAIR)[1].rates.tolist() == [[0.5, 0.4], [0.2, 0.5]]


def test_regret_follows_the_rates_in_force():
    event = {"epoch": 4, "kind": "scale", "factor": 0, "ads": [1]}
    regret = totals(simulate(Spy(), epochs=10, events=[event], **PAIR))["full_regret"]
    assert regret == pytest.approx(3 * (0.64 - 0.6 + 0.6 - 0.2))


def test_a_paused_user_sees_nothing_and_leaves_every_value():
    spy = Spy(lambda user, epoch: 1)
    events = [{"epoch": 1, "kind": "pause", "users": [1]}]
    simulation = simulate(spy, epochs=20, events=events, **PAIR)
    assert {user for user, *_ in spy.seen} == {0}
    assert totals(simulation)["full_regret"] == pytest.approx(20 * (0.5 - 0.4))


def test_a_redraw_reaches_those_who_inherit_and_only_the_chosen_ads():
    network = graph_of(["Ax", "xz", "By"], ["A", "B"], users="AxzBy")
    event = {"kind": "redraw", "users": ["A"], "ads": [0, 2]}
    before, episode = after(event, ads=3, network=network, clicks={"noise": 0})
    assert (episode.rates != before).tolist() == [[True, False, True]] * 3 + [[False] * 3] * 2
    assert (episode.rates[2] == episode.rates[0]).all()


@pytest.mark.parametrize(
    ("users", "paused"),
    [("influencers", 1), ({"followers_of": 0}, 9), ({"share": 0.2}, 2), ([3, "4"], 2), ("all", 10)],
)
def test_resume_finds_the_users_that_pause_took(users, paused):
    pause, resume = ({"kind": kind, "users": users} for kind in ("pause", "resume"))
    assert (~after(pause, network={"followers": 9})[1].active).sum() == paused
    assert after(pause, resume, network={"followers": 9})[1].active.all()
