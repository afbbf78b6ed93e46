"""What the dashboard shows is the model's own account. test_browser.py drives the page."""

import socket
import sys
import threading

import networkx as nx
import numpy as np
import pytest
from support import Spy, graph_of

from adcascade.environments import InputError
from adcascade.experiments import Scenario, run
from adcascade.experiments.dashboard import drawing, serve
from adcascade.experiments.dashboard.controls import NETWORKS, Controls, world_of
from adcascade.experiments.dashboard.player import COMPILING, Player
from adcascade.experiments.dashboard.screen import Studio
from adcascade.experiments.dashboard.watch import Watch

SMALL = {"episodes": 1, "epochs": 20, "ads": 3, "policies": ["ucb-uw"]}
DICE = """import random
from adcascade.policies import Policy
class Dice(Policy):
    def choose(self, user, epoch):
        return random.randrange(3)
"""


def watch_of(**tables):
    return Watch(Scenario(**{"policies": "ucb-uw"} | tables).cell())


def test_two_pages_at_once_replay_the_first_episode_of_the_study(tmp_path):
    (tmp_path / "dice.py").write_text(DICE)
    scenario = Scenario(tmp_path, **SMALL | {"policies": "dice.py:Dice"}, seed=5)
    watches = [Watch(Controls(scenario).cell()) for _ in range(2)]
    for watch in watches * 25:
        watch.step()
    curves = run(scenario, workers=1).curves[["full_regret", "influencer_regret"]]
    assert all(np.array_equal(watch.regrets[1:], curves) for watch in watches)


def test_each_control_changes_the_model():
    chosen = {"policy": "random", "network": "star, 40 followers", "ads": "7", "noise": "0"}
    model = Watch(Controls(Scenario(**SMALL)).cell(**chosen, seed="9")).model
    assert (type(model.policy).__name__, model.setting.seed) == ("Random", 9)
    assert model.episode.rates.shape == (41, 7)
    assert (model.episode.rates == model.episode.rates[0]).all()


@pytest.mark.parametrize("network", NETWORKS)
def test_every_network_on_offer_exists(network):
    assert Controls(Scenario(**SMALL)).cell(network=network).point.setting.network.size()[0] > 10


def test_a_swept_key_is_chosen_by_its_point():
    controls = Controls(Scenario(**SMALL, clicks="smooth", sweep={"ads": [2, 6]}))
    assert list(controls.by_name) == ["policy", "point", "network", "seed"]
    assert controls.cell(point="ads = 6").point.setting.ads == 6
    assert "network" not in Controls(Scenario(sweep={"network.followers": [1, 2]})).by_name


def test_curves_stay_for_as_long_as_the_world_is_the_same():
    controls = Controls(Scenario(**SMALL, sweep={"policies.ucb-uw.exploration": [1, 2]}))
    studio, last_point = Studio(), list(controls.points)[-1]

    def curves_after(**chosen):
        cell = controls.cell(**chosen)
        watch = Watch(cell)
        studio.begin(watch, controls.curve_name(cell), world_of(cell))
        watch.step()
        return list(studio.draw().curves)

    both = ["ucb-uw (exploration = 1)", "ucb-uw (exploration = 2)"]
    assert curves_after() == both[:1]
    assert curves_after(point=last_point, noise="0.10", seed=" 1") == both
    assert curves_after(policy="random", seed="2") == ["random"]
    assert curves_after(policy="random") == [*both, "random"]


@pytest.mark.parametrize("typed", [{"seed": "x"}, {"seed": ""}, {"ads": "0"}, {"noise": "2"}])
def test_an_impossible_value_is_named(typed):
    with pytest.raises(InputError, match=next(iter(typed))):
        Controls(Scenario(**SMALL)).cell(**typed)


def test_a_frame_tells_who_clicked_and_which_cascades_fired():
    # 0 and 2 always click and 1 never does. There is one ad, so it is everyone's best.
    network = {"graph": nx.DiGraph([(0, 1), (0, 2)]), "edges": "influences"}
    watch = watch_of(network=network, clicks=np.array([[1.0], [0.0], [1.0]]))
    assert np.isnan(watch.frame.best_share).all()
    watch.step()
    assert watch.frame.clicked_direct.tolist() == [True, False, True]
    assert watch.frame.clicked_cascade.tolist() == [False, False, True]
    assert watch.frame.cascades.tolist() == [[0, 1, 1], [0, 2, 1]]
    assert watch.frame.best_share.tolist() == [1, 1, 1]


def test_a_screen_tells_of_depths_of_who_was_served_and_of_events():
    watch = watch_of(
        network=graph_of(["ab", "bc", "cd"], ["a"], "abcd"),
        clicks=np.ones((4, 1)),
        cascade={"hops": "all"},
        policies=[Spy],
        schedule={"audience_share": 0, "delay": 1},
        events=[{"epoch": 2, "kind": "pause", "users": ["d"]}],
    )
    studio = Studio()
    studio.begin(watch, "mine", "")
    for deepest, event in (("3", "\N{EN DASH}"), ("2", "pause at 2")):
        watch.step()
        facts = studio.draw().facts
        assert (facts["Served"], facts["Deepest"], facts["Last event"]) == (
            "1 of 4",
            deepest,
            event,
        )
    colours = drawing.Map(watch.frame.network).colours(watch.frame).tolist()
    assert colours == [drawing.DIRECT, drawing.CASCADE, drawing.CASCADE, "none"]
    assert watch.frame.active.tolist() == [True, True, True, False]


def test_the_share_of_best_ads_counts_direct_impressions():
    cell = Scenario(network={"followers": 4}, ads=3, epochs=30, policies="random").cell()
    watch, recorded = Watch(cell), cell.replay(0, record=True)
    for _ in range(30):
        watch.step()
    recorded.run_model()
    values = recorded.episode.rates.copy()
    values[0] *= 1 + values[1:].sum(axis=0)
    shown = recorded.log_dataframe().query("source.isna()")[["user", "ad"]].astype(int)
    was_best = shown["ad"] == values.argmax(axis=1)[shown["user"]]
    assert watch.frame.best_share.tolist() == was_best.groupby(shown["user"]).mean().tolist()


def test_a_large_network_is_drawn_in_part(monkeypatch):
    monkeypatch.setattr(drawing, "MOST_USERS_DRAWN", 5)
    watch = watch_of(network={"followers": 20}, clicks={"low": 1, "high": 1})
    watch.step()
    network = drawing.Map(watch.model.network)
    assert network.picture.is_influencer.tolist() == [True, False, False, False, False]
    assert network.last_epoch(watch.frame).startswith(b"\x89PNG")


def test_steps_add_up_and_end_at_the_horizon():
    changed, activities = threading.Condition(), set()

    def tell():
        with changed:
            activities.add(player.view.activity)
            changed.notify_all()

    def reaches(epoch, can_step):
        def is_there():
            view = player.view
            shown = view.screen and view.screen.facts["Epoch"]
            return (shown, view.can_step, view.activity) == (f"{epoch} of 20", can_step, "")

        with changed:
            return changed.wait_for(is_there, timeout=300)

    player = Player(Scenario(**SMALL), tell)
    player.epochs_in_a_step = 7
    player.step()
    player.step()
    player.start()
    try:
        assert reaches(14, can_step=True)
        assert COMPILING in activities
        player.step()
        assert reaches(20, can_step=False)
        player.reset({})
        assert reaches(0, can_step=True)
    finally:
        player.close()


def test_without_the_extra_one_line_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "solara", None)
    with pytest.raises(InputError, match=r'^[^\n]*pip install "\.\[viz\]"[^\n]*$'):
        serve(None, 8765, browser=False)


def test_a_bad_scenario_or_a_busy_port_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match="did you mean 'ads-paper'"):
            serve("ads-papr", port, browser=False)
        with pytest.raises(InputError, match=f"port {port}.*choose another"):
            serve(None, port, browser=False)
