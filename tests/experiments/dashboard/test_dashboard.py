"""What the dashboard shows is the model's own account. test_browser.py drives the page."""

import socket
import sys

import networkx as nx
import numpy as np
import pytest

from adcascade.agents import AdNetworkModel
from adcascade.environments import InputError
from adcascade.experiments import Scenario, run
from adcascade.experiments.dashboard import drawing, serve
from adcascade.experiments.dashboard.controls import NETWORKS, Controls
from adcascade.experiments.dashboard.watch import Watch

SMALL = {"episodes": 1, "epochs": 20, "ads": 3, "policies": ["ucb-uw"]}


def defaults(controls):
    return {name: control["value"] for name, control in controls.inputs().items()}


def test_untouched_controls_replay_the_first_episode_of_the_study():
    scenario = Scenario(**SMALL, seed=5, clicks={"low": 0.002, "high": 0.03})
    controls = Controls(scenario)
    watch = Watch(controls.build(**defaults(controls)))
    for _ in range(25):
        watch.step()
    curves = run(scenario, workers=1).curves[["full_regret", "influencer_regret"]]
    assert np.array_equal(watch.regrets[1:], curves)


def test_each_control_changes_the_model():
    model = Controls(Scenario(**SMALL)).build(
        "random", network="star, 40 followers", ads="7", noise=0, seed="9"
    )
    assert (type(model.policy).__name__, model.setting.seed) == ("Random", 9)
    assert model.episode.rates.shape == (41, 7)
    assert (model.episode.rates == model.episode.rates[0]).all()


@pytest.mark.parametrize("network", NETWORKS)
def test_every_network_on_offer_exists(network):
    assert Controls(Scenario(**SMALL)).build("random", network=network).network.users > 10


def test_a_swept_key_is_chosen_by_its_point():
    controls = Controls(Scenario(**SMALL, clicks="smooth", sweep={"ads": [2, 6]}))
    assert list(controls.inputs()) == ["policy", "point", "network", "seed"]
    assert len(controls.build("random", "ads = 6").ads) == 6


@pytest.mark.parametrize("typed", [{"seed": "x"}, {"seed": ""}, {"ads": 0}, {"noise": "2"}])
def test_an_impossible_value_is_named(typed):
    with pytest.raises(InputError, match=next(iter(typed))):
        Controls(Scenario(**SMALL)).build("random", **typed)


def test_a_frame_tells_who_clicked_and_which_cascades_fired():
    # 0 and 2 always click and 1 never does. There is one ad, so it is everyone's best.
    rates = np.array([[1.0], [0.0], [1.0]])
    graph = nx.DiGraph([(0, 1), (0, 2)])
    watch = Watch(AdNetworkModel(graph=graph, edges="influences", clicks=rates, rng=1, record=True))
    assert np.isnan(watch.frame.best_share).all()
    watch.step()
    assert watch.frame.clicked_direct.tolist() == [True, False, True]
    assert watch.frame.clicked_cascade.tolist() == [False, False, True]
    assert watch.frame.cascades.tolist() == [[0, 1], [0, 2]]
    assert watch.frame.best_share.tolist() == [1, 1, 1]


def test_the_share_of_best_ads_counts_direct_impressions():
    watched, recorded = (AdNetworkModel(4, 3, 30, "random", 1, record=True) for _ in range(2))
    watch = Watch(watched)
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
    watch = Watch(AdNetworkModel(20, clicks={"low": 1, "high": 1}, rng=1, record=True))
    watch.step()
    network = drawing.Map(watch.model.network)
    assert network.picture.is_influencer.tolist() == [True, False, False, False, False]
    assert network.last_epoch(watch.frame).startswith(b"\x89PNG")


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
