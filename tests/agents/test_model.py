import copy
import gc
import runpy
import weakref

import networkx as nx
import numpy as np
import pytest
from support import ROOT, Spy, copy_of, simulate, totals

from adcascade.agents import AdNetworkModel, User
from adcascade.environments import InputError
from adcascade.environments.engine.measures import MEASURES
from adcascade.experiments import Scenario, run
from adcascade.policies import UCBUserWise

PAIR = {"followers": 1, "clicks": np.array([[0.5, 0.4], [0.2, 0.6]])}


class OneByOne(User):
    def click_rate(self, ad):
        return super().click_rate(ad)


class AllAtOnce(User):
    def click_rates(self):
        return self.rates.tolist()


class Listener(User):
    def __init__(self, model):
        super().__init__(model)
        self.heard = []

    def on_impression(self, ad, clicked, source):
        self.heard.append((self.model.epoch, ad, clicked, source and source.id))


def finished(**arguments):
    model = AdNetworkModel(**{"rng": 1, **arguments})
    model.run_model()
    return model


@pytest.mark.parametrize("user_class", [User, OneByOne, AllAtOnce, Listener])
def test_one_seed_gives_the_same_numbers_as_the_engine(user_class):
    network = {"kind": "scale-free", "users": 15}
    events = [{"epoch": 9, "kind": "pause", "users": [3]}, {"epoch": 20, "kind": "redraw"}]
    world = {"network": network, "ads": 9, "epochs": 40, "events": events}
    model = finished(user_class=user_class, rng=7, episode=2, **world)
    engine = simulate(UCBUserWise(), 2, seed=7, **world)
    assert {name: getattr(model, name) for name in MEASURES} == totals(engine)


def test_agents_stand_on_the_network_and_add_up_to_the_model():
    model = finished(graph=nx.DiGraph([(1, 0), (2, 0), (3, 2)]), edges="follows", ads=3, epochs=30)
    hub = model.user(0)
    assert [agent.id for agent in hub.followers] == ["1", "2"]
    assert set(hub.cell.neighborhood.agents) == set(hub.followers)
    assert [agent.id for agent in model.agents if agent.is_influencer] == ["0"]
    assert model.agents.get("impressions") == [30] * 4
    assert sum(model.agents.get("clicks")) == model.clicks
    assert sum(model.agents.get("regret")) == pytest.approx(model.full_regret)
    assert model.user(1).cascaded_views == hub.clicks


def test_the_collector_has_a_row_for_the_start_and_each_epoch():
    model = finished(epochs=5)
    model.step()
    frame = model.datacollector.get_model_vars_dataframe()
    assert list(frame) == ["full_regret", "influencer_regret", "clicks", "cascade_clicks"]
    assert (len(frame), frame.clicks.iloc[0], frame.clicks.iloc[-1]) == (6, 0, model.clicks)


def test_every_impression_is_delivered_and_can_be_recorded():
    model = finished(
        followers=1, epochs=2, clicks=np.ones((2, 1)), user_class=Listener, record=True
    )
    assert model.user(1).heard == [(n, 0, True, source) for n in (1, 2) for source in (None, "0")]
    log = finished(ads=3, epochs=20, record=True).log_dataframe()
    plain = finished(ads=3, epochs=20)
    assert (log.source.isna().sum(), log.clicked.sum()) == (plain.impressions, plain.clicks)
    assert log.regret.sum() == pytest.approx(plain.full_regret)


def test_regret_follows_the_rates_that_agents_give():
    class Bored(User):
        def click_rate(self, ad):
            return 0.0 if ad == 0 and self.impressions else self.rates[ad]

    model = finished(epochs=3, policy=Spy(), user_class=Bored, **PAIR)
    assert model.user(1).regret == pytest.approx(0.4 + 0.6 + 0.6)
    assert model.user(0).regret == pytest.approx((0.64 - 0.5) + 0.64 + 0.64)


def test_fatigue_costs_clicks():
    tired = runpy.run_path(ROOT / "examples/fatigue.py")["Tired"]
    clicks = [
        finished(ads=5, epochs=100, user_class=tired, user_params={"wear": wear}).clicks
        for wear in (0.0, 0.1)
    ]
    assert finished(ads=5, epochs=100).clicks == clicks[0] > 2 * clicks[1]


@pytest.mark.parametrize("rates", [[0.5, 1.2], [0.5, np.nan], [0.5]])
def test_an_agent_cannot_give_impossible_rates(rates):
    with pytest.raises(InputError, match="Odd '1' gave"):
        finished(user_class=type("Odd", (User,), {"click_rates": lambda self: rates}), **PAIR)


@pytest.mark.parametrize("rate", [None, np.ones(2), "high"])
def test_a_rate_that_is_not_one_number_is_named(rate):
    with pytest.raises(InputError, match="Odd '1' gave something other than one number as the"):
        finished(user_class=type("Odd", (User,), {"click_rate": lambda self, ad: rate}), **PAIR)


def test_two_sources_of_rates_are_refused():
    """Cascaded views would follow one, and direct impressions the other."""
    parent = type("Parent", (User,), {"click_rate": lambda self, ad: 1.0})
    child = type("Child", (parent,), {"click_rates": lambda self: self.rates})
    with pytest.raises(InputError, match="Child has its own click_rates and click_rate"):
        finished(user_class=child)


def test_an_order_that_is_assigned_to_a_model_takes_effect():
    model, epochs = AdNetworkModel(epochs=9), []
    model.step_agents = lambda: epochs.append(model.epoch)
    model.run_steps(2)
    assert epochs == [1, 2]


def test_a_part_of_a_step_is_a_whole_one():
    model = AdNetworkModel(epochs=9)
    model.run_steps(2.5)
    assert (model.steps, model.epoch) == (3, 3)


@pytest.mark.parametrize("episode", [-1, 1.5])
def test_an_impossible_episode_is_named(episode):
    with pytest.raises(InputError, match="count episodes from 0"):
        AdNetworkModel(episode=episode)


def test_from_scenario_replays_any_episode():
    scenario = Scenario.load(
        ROOT / "examples/fatigue.toml", episodes=2, epochs=20, policies="ucb-uw"
    )
    results = run(scenario, workers=1)
    model = AdNetworkModel.from_scenario(scenario, "ucb-uw", episode=1, at={"users.wear": 0.1})
    model.run_model()
    assert results.episodes.iloc[-1][list(MEASURES)].tolist() == model.ledger.totals.tolist()
    assert results.study["ranked_by"] == "clicks"


@pytest.mark.parametrize("seed", ["5", np.int64(5)])
def test_a_seed_may_be_text_or_numpy(seed):
    assert finished(epochs=9, rng=seed).full_regret == finished(epochs=9, rng=5).full_regret


@pytest.mark.parametrize("user_class", [User, AllAtOnce])
def test_a_copied_model_carries_on_alike(user_class):
    model = AdNetworkModel(epochs=9, user_class=user_class, events=[{"epoch": 5, "kind": "redraw"}])
    model.step()
    copy = copy_of(model)
    model.run_model()
    copy.run_model()
    assert (copy.full_regret, copy.user(3).clicks) == (model.full_regret, model.user(3).clicks)


def test_an_abandoned_model_is_freed():
    assert AdNetworkModel(followers=2).agents.get("unique_id") == [1, 2, 3]
    model = weakref.ref(AdNetworkModel())
    gc.collect()
    assert model() is None


TIMES = []


def fade(scene, rng):
    TIMES.append(scene.epoch)
    scene.rates = scene.rates / len(TIMES)


def test_a_copy_has_its_own_memory_of_an_event():
    model = AdNetworkModel(**PAIR, epochs=3, events=[{"epoch": 1, "every": 1, "kind": fade}])
    model.step()
    for own in (copy.deepcopy(model), model):
        own.run_model()
        np.testing.assert_allclose(own.episode.rates, PAIR["clicks"] / 6)


def test_a_measure_does_not_take_a_reporters_column():
    measure = {"name": lambda state: 1, "label": "reach"}
    model = AdNetworkModel(**PAIR, measures=[measure], model_reporters={"reach": lambda model: 2})
    model.step()
    row = model.datacollector.get_model_vars_dataframe().iloc[-1]
    assert (row["reach"], row["reach_reach"]) == (2, 1)
