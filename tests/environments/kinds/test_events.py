import numpy as np
import pytest
from scipy import stats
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


def history(epochs, events, **world):
    """The rates before each epoch, and the episode."""
    episode = Setting.of(epochs=epochs, events=events, **world).episode()
    rates = [episode.rates.copy()]
    for epoch in range(1, epochs + 1):
        episode.apply_events(epoch)
        rates.append(episode.rates.copy())
    return np.array(rates), episode


def test_an_event_repeats_to_its_until_or_to_the_end():
    for until, epochs in (({}, [3, 7, 11, 15, 19]), ({"until": 11}, [3, 7, 11])):
        rates, _ = history(20, [{"epoch": 3, "every": 4, "kind": "scale", "factor": 0.5, **until}])
        assert (1 + np.flatnonzero(np.diff(rates[:, 0, 0]))).tolist() == epochs


@pytest.mark.parametrize("clicks", ["independent", "inherit", "smooth"])
def test_shares_are_drawn_afresh_and_are_exact_on_average(clicks):
    event = {"epoch": 1, "every": 1, "kind": "redraw", "ads": {"share": 0.05}}
    rates, _ = history(1500, [event], ads=10, clicks=clicks)
    changed = np.diff(rates, axis=0).any(axis=1)
    assert set(changed.sum(axis=1)) == {0, 1}
    assert stats.chisquare(changed.sum(axis=0), [changed.sum() / 10] * 10).pvalue > 0.01
    assert changed.mean() == pytest.approx(0.05, abs=0.005)
    assert rates[-500:].mean() == pytest.approx(0.5, abs=0.04)

    event = {"epoch": 1, "every": 1, "kind": "scale", "factor": 0.99, "users": {"share": 3 / 11}}
    changed = np.diff(history(100, [event], clicks=clicks)[0], axis=0).any(axis=2)
    assert set(changed.sum(axis=1)) == {3}
    assert changed.any(axis=0).all()


def test_a_repeated_redraw_passes_new_tastes_on():
    event = {"epoch": 1, "every": 1, "kind": "redraw", "users": "influencers", "ads": [1]}
    rates, _ = history(30, [event], ads=2, clicks={"noise": 0.01})
    assert np.ptp(rates[:, 0, 1]) > 0.5
    assert np.ptp(rates[:, 0, 0]) == 0
    assert abs(rates - rates[:, :1]).max() <= 0.01


FIRST = {}


def seasons(scene, rng, period):
    usual = FIRST.setdefault("rates", scene.rates.copy())
    scene.rates = usual * (scene.epoch % period) / period
    scene.active[0] = scene.network.ids[scene.users[0]] != "2" or scene.ad_names != ["1"]


def test_an_event_of_the_users_own_changes_its_scene_and_remembers_within_an_episode():
    event = {"epoch": 1, "every": 1, "kind": seasons, "period": 4, "users": [2, 3], "ads": [1]}
    rates, episode = history(6, [event], ads=2)
    factors = np.ones_like(rates)
    factors[1:, 2:4, 1] = np.array([1, 2, 3, 0, 1, 2])[:, None] / 4
    np.testing.assert_allclose(rates, rates[0] * factors)
    assert (np.flatnonzero(~episode.active).tolist(), FIRST) == ([2], {})


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda scene, rng: scene.rates / 2, "assign it to scene.rates"),
        (lambda scene, rng: scene.rates.fill(np.nan), "gave user '0' a rate of nan for ad '0'"),
        (lambda scene, rng: setattr(scene, "rate", 0), "not scene.rate"),
        (lambda scene: None, "cannot be called"),
    ],
)
def test_a_mistake_in_an_event_is_named(function, message):
    with pytest.raises((ValueError, AttributeError), match=message):
        history(1, [{"epoch": 1, "kind": function}])


def test_a_scene_is_in_the_order_of_the_events_lists():
    def assign(scene, rng):
        scene.rates = [[0.1, 0.2], [0.3, 0.4]]

    _, episode = after({"kind": assign, "users": [5, 2, 5], "ads": [3, 0]})
    assert episode.rates[np.ix_([5, 2], [3, 0])].tolist() == [[0.1, 0.2], [0.3, 0.4]]


@pytest.mark.parametrize("users", [{"share": 0.04}, {"followers_of": 3}])
def test_an_event_that_concerns_nobody_gets_a_warning(users):
    with pytest.warns(UserWarning, match="events.0 concerns nobody"):
        Setting.of(events=[{"epoch": 1, "kind": "pause", "users": users}]).check_names()


def test_a_share_of_ads_that_does_not_repeat_is_rounded_like_one_of_users():
    def scale(share):
        return {"epoch": 1, "kind": "scale", "factor": 0, "ads": {"share": share}}

    for seed in range(10):
        assert (after(scale(0.25), ads=5, seed=seed)[1].rates[0] == 0).sum() == 1
    with pytest.warns(UserWarning, match="events.0 concerns no ad"):
        Setting.of(events=[scale(0.05)], ads=5).check_names()


def test_events_that_repeat_draw_their_shares_apart():
    halves = {"kind": "scale", "every": 1, "users": {"share": 0.5}, "ads": {"share": 0.5}}
    world = {"network": {"followers": 399}, "ads": 400}
    before, episode = after(halves | {"factor": 0.5}, halves | {"factor": 0.25}, **world)
    twice = np.isclose(episode.rates, before / 8)
    assert [twice.any(axis).mean() for axis in (0, 1)] == pytest.approx([0.25, 0.25], abs=0.05)
