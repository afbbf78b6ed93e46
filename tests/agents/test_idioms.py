"""What a Mesa modeller would do either takes effect, or raises at once with the way to do it."""

import runpy
import threading
from copy import copy as shallow_copy

import mesa
import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure
from mesa.discrete_space import CellAgent
from support import ROOT, Spy, copy_of, study

from adcascade.agents import AdNetworkModel, User
from adcascade.environments import InputError
from adcascade.experiments import Scenario

SMALL = {"followers": 2, "ads": 3, "epochs": 5, "rng": 1}


@pytest.mark.parametrize(
    ("idiom", "way"),
    [
        ("user.rates = user.rates / 2", "override click_rates"),
        ("user.clicks += 1", "your own count"),
        ("user.followers = []", "follow"),
        ("user.is_paused = True", "event"),
        ("user.cell = model.grid[0]", "follow"),
        ("model.policy = 'random'", "new model"),
        ("model.epoch = 0", "step"),
        ("model.users = []", "remove"),
        ("model.grid = None", "other names"),
        ("model.grid.add_connection(model.grid[1], model.grid[2])", "follow"),
        ("model.grid.remove_cell(user.cell)", "remove"),
        ("model.grid[0].disconnect(user.cell)", "unfollow"),
        ("model.grid.G.add_edge(1, 2)", "follow"),
        ("model.grid.G[0][1]['weight'] = 0.5", r"follow\(other, weight\)"),
        ("model.grid.G.pred[1][0].update(weight=0.5)", r"follow\(other, weight\)"),
        ("model.grid.G.nodes[1]['influencer'] = True", "when you build it"),
        ("model.episode.rates[0] = 1", "read-only"),
        ("model.episode.active[0] = False", "read-only"),
        ("model.episode.world.audience_share = 0.5", "read-only"),
        ("model.policy.reward = 'click'", "read-only"),
        ("model.episode.rates = model.episode.rates / 2", "event"),
        ("user.shares = 0.3", "subclass"),
        ("model.agents.set('click_rate', lambda ad: 0.5)", "subclass"),
        ("User(model)", "user_class"),
        ("User.create_agents(model, 2)", "pause and resume"),
        ("type(model)(setting=model.setting, epochs=1000)", "change it there"),
        ("type(model)(cascade={'hops': 2, 'samples': 64})", "raise hops, or remove it"),
    ],
)
def test_what_cannot_take_effect_raises(idiom, way):
    model = AdNetworkModel(**SMALL)
    with pytest.raises((AttributeError, ValueError), match=way):
        exec(idiom, {"model": model, "user": model.users[1], "User": User})
    assert len(model.agents) == 3


def test_a_value_cannot_hide_a_hook_of_the_users_own():
    class Confused(User):
        def __init__(self, model):
            super().__init__(model)
            self.shares = 0.3

        def shares(self, ad):
            return 0.5

    with pytest.raises(InputError, match="hides the method shares"):
        AdNetworkModel(user_class=Confused, **SMALL)


def test_the_grids_graph_takes_other_attributes_and_is_copied_freely():
    graph = AdNetworkModel(graph=nx.karate_club_graph()).grid.G
    nx.set_edge_attributes(graph, "red", "colour")
    assert copy_of(graph).edges[0, 1] == {"weight": 4, "colour": "red"}
    for copy in (graph.copy(), graph.to_undirected()):
        copy[0][1]["weight"] = 9
    assert graph[0][1]["weight"] == 4


def test_users_can_look_around_while_they_are_built():
    class Curious(User):
        def __init__(self, model):
            super().__init__(model)
            assert self.clicks == model.epoch == 0
            self.fans, self.neighbours = self.followers, list(self.cell.neighborhood.agents)

    hub, *others = AdNetworkModel(user_class=Curious, **SMALL).users
    assert hub.fans == hub.neighbours == others


def test_other_agents_step_and_move_among_stock_users():
    class Moderator(CellAgent):
        def step(self):
            self.cell = self.model.grid[self.model.epoch]
            self.cell.agents[0].remove()
            if self.model.epoch == 2:
                self.remove()

    model = AdNetworkModel(**SMALL)
    Moderator(model)
    model.run_model()
    assert (model.impressions, list(model.agents)) == (2 + 4, [model.users[0]])


def test_mesas_own_events_happen_on_time():
    model = AdNetworkModel(**SMALL | {"epochs": 20})
    model.run_steps(4)
    model.schedule_event(model.users[1].remove, at=7.5)
    model.run_for(2)
    model.run_model()
    assert (model.users[1].impressions, model.time) == (7, 20)
    assert len(model.datacollector.get_model_vars_dataframe()) == 21


def test_an_interrupted_epoch_is_never_continued():
    def pick(user, epoch):
        if (user, epoch) == (0, 2):
            raise KeyboardInterrupt
        return 0

    model = AdNetworkModel(policy=Spy(pick), **SMALL)
    with pytest.raises(KeyboardInterrupt):
        model.run_model()
    for go_on in (model.step, model.simulation.advance):
        with pytest.raises(RuntimeError, match="KeyboardInterrupt left the epoch after 1 half"):
            go_on()


def test_steps_from_two_threads_take_turns():
    inside, release = threading.Event(), threading.Event()

    def pick(user, epoch):
        inside.set()
        release.wait()
        return 0

    model = AdNetworkModel(policy=Spy(pick), **SMALL)
    threads = [threading.Thread(target=model.step) for _ in range(2)]
    threads[0].start()
    inside.wait()
    threads[1].start()
    release.set()
    for thread in threads:
        thread.join()
    assert [epoch for epoch, _ in model.policy.turns] == [1, 1, 1, 2, 2, 2]


class Budgeted(AdNetworkModel):
    def __init__(self, enough=10, **kwargs):
        super().__init__(**kwargs)
        self.enough = enough

    def step(self):
        super().step()
        self.running = self.clicks < self.enough
        self.datacollector.collect(self)


def test_a_scenarios_model_can_stop_early_and_its_curves_stay_level():
    tables = {"model": {"class": Budgeted}, "sweep": {"model.enough": [30, 10**6]}, "episodes": 1}
    results = study(**tables)
    early, whole = (curve.clicks.tolist() for _, curve in results.curves.groupby("model.enough"))
    stop = next(epoch for epoch, clicks in enumerate(whole) if clicks >= 30)
    assert early == whole[:stop] + [whole[stop]] * (20 - stop)
    assert results.study["ranked_by"] == "clicks"
    assert stop < 17
    assert results.influencers.settled_ad.notna().all()
    model = AdNetworkModel.from_scenario(Scenario(epochs=20, ads=3, policies="random", **tables))
    model.run_model()
    assert (type(model), model.clicks) == (Budgeted, early[-1])


def test_a_scenario_names_the_model_and_a_class_for_each_role(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from adcascade.agents import AdNetworkModel, User\n"
        "class Shy(User):\n"
        "    def __init__(self, model, zeal): super().__init__(model); self.zeal = zeal\n"
        "    def shares(self, ad): return self.zeal\n"
        "class Mine(AdNetworkModel):\n"
        "    def step(self): assert type(self.users[0]) is Shy; super().step()\n"
    )
    tables = {"model": "mine.py:Mine", "users": {"influencers": {"class": "mine.py:Shy"}}}
    tables["sweep"] = {"users.influencers.zeal": [0, 1]}
    silent, keen = study(folder=tmp_path, **tables).summary.cascade_clicks
    assert (silent, keen) == (0, study().summary.cascade_clicks[0])
    AdNetworkModel.from_scenario(Scenario(tmp_path, **tables)).step()


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"model": {"class": User}}, "is not a model"),
        ({"model": {"enough": 1}}, "model class is missing"),
        ({"model": {"class": Budgeted, "enuogh": 1}}, "did you mean 'enough'"),
        ({"model": {"class": Budgeted, "epochs": 1}}, "no parameter 'epochs' of its own"),
        ({"users": {"influencers": 3}}, r"name them in \[network\]"),
    ],
)
def test_a_mistake_in_those_tables_is_named(tables, message):
    with pytest.raises(InputError, match=message):
        Scenario(**tables)


@pytest.mark.parametrize("is_replaced", [False, True])
def test_collecting_in_an_overridden_step_doubles_no_row(is_replaced):
    reporters = {"goal": "enough", "clicks": "clicks"}
    model = Budgeted(100, model_reporters=reporters, **SMALL)
    if is_replaced:
        model.datacollector = mesa.DataCollector(reporters)
    for _ in range(7):
        model.step()
    frame = model.datacollector.get_model_vars_dataframe()
    assert (frame.goal.tolist(), frame.clicks.iloc[-1], model.steps) == ([100] * 6, model.clicks, 5)


def test_an_event_leaves_recorded_rates_alone():
    model = AdNetworkModel(events=[{"epoch": 2, "kind": "scale", "factor": 0}], **SMALL)
    model.datacollector = mesa.DataCollector(agent_reporters={"rates": "rates"})
    model.run_model()
    rates = model.datacollector.get_agent_vars_dataframe().rates
    assert rates.map(np.max).groupby("Step").max().gt(0).tolist() == [True] * 2 + [False] * 4


def test_a_reporter_of_an_attribute_that_no_agent_has_is_refused():
    with pytest.raises(InputError, match="no agent has 'clikcs'"):
        AdNetworkModel(agent_reporters={"clicks": "clikcs"}, **SMALL)


def test_a_copy_of_a_model_has_a_grid_of_its_own():
    model = AdNetworkModel(agent_reporters={"clicks": "clicks"}, **SMALL)
    assert model.grid["1"] is model.grid[1] is model.user(1).cell
    copy = copy_of(model)
    copy.user(2).unfollow(copy.user(0))
    copy.step()
    assert [len(m.user(0).cell.neighborhood) for m in (model, copy)] == [2, 1]


@pytest.mark.filterwarnings("ignore:.*found despite early return")
@pytest.mark.parametrize("names", [["ann", "bob", "cy"], [7, 2, 0]])
def test_the_space_renderer_puts_each_user_on_their_node(names):
    from mesa.visualization import SpaceRenderer
    from mesa.visualization.components import AgentPortrayalStyle

    model = AdNetworkModel(graph=nx.path_graph(names))
    renderer = SpaceRenderer(model)
    renderer.backend_renderer.initialize_canvas(Figure().subplots())

    def portrayal(user):
        return AgentPortrayalStyle(size=1 + user.number)

    if hasattr(renderer, "setup_agents"):
        renderer.setup_agents(portrayal).render()
    else:
        renderer.render(portrayal)
    dots = renderer.canvas.collections[-1]
    places = dict(zip(dots.get_sizes() - 1, dots.get_offsets().tolist(), strict=True))
    assert places == {node: xy.tolist() for node, xy in renderer.space_drawer.pos.items()}


@pytest.mark.filterwarnings("ignore:.*found despite early return")
def test_the_example_app_steps_and_resets():
    import ipyvuetify
    import solara

    app = runpy.run_path(ROOT / "examples/app.py")
    _, page = solara.render(solara.AppLayout(children=[app["page"]]), handle_error=False)
    page.find(ipyvuetify.Btn, children=["Step"]).widget.click()
    assert app["model"].epoch == 1
    page.find(ipyvuetify.Btn, children=["Reset"]).widget.click()
    page.find(ipyvuetify.Btn, children=["Step"]).widget.click()
    assert app["model"].epoch == 1
    page.close()


def test_an_own_collector_that_is_called_before_the_epoch_is_not_behind():
    class Early(AdNetworkModel):
        def step(self):
            self.datacollector.collect(self)
            super().step()

    model = Early(**SMALL)
    model.datacollector = mesa.DataCollector({"epoch": "epoch"}, {"seen": "impressions"})
    model.run_model()
    assert model.datacollector.model_vars["epoch"] == [0, 1, 2, 3, 4, 5]
    seen = model.datacollector.get_agent_vars_dataframe().seen.groupby(level=0).max()
    assert seen.tolist() == [0, 1, 2, 3, 4, 5]


def test_a_step_that_never_runs_an_epoch_does_not_hang():
    class Idle(AdNetworkModel):
        def step(self):
            pass

    with pytest.raises(InputError, match=r"call super\(\).step\(\) in Idle.step"):
        Idle(**SMALL, collect=False).run_model()


def test_changes_that_would_go_unnoticed_are_refused():
    model = AdNetworkModel(**SMALL)
    with pytest.raises(AttributeError, match="epochs is read-only; pass it to a new model"):
        model.epochs = 40
    with pytest.raises(TypeError, match="deepcopy"):
        shallow_copy(model)
    model.agents.remove(model.user(1))
    with pytest.raises(InputError, match="user '1' is missing from model"):
        model.step()
    own = type("Own", (AdNetworkModel,), {})(**SMALL)
    own.events = ["mine"]
    assert (own.events, hasattr(own, "epochs")) == (["mine"], False)


def test_a_reporter_keeps_nested_values_as_they_were():
    class Noting(User):
        def __init__(self, model):
            super().__init__(model)
            self.notes = {"epochs": []}

        def step(self):
            self.notes["epochs"].append(self.model.epoch)

    model = AdNetworkModel(**SMALL, user_class=Noting, agent_reporters={"notes": "notes"})
    model.run_steps(2)
    notes = model.datacollector.get_agent_vars_dataframe().notes.groupby(level=0).first()
    assert [note["epochs"] for note in notes] == [[], [1], [1, 2]]


def test_users_code_may_import_lazily_and_annotate_with_what_is_not_imported(tmp_path):
    (tmp_path / "mine.py").write_text(
        "lazy import math\n"
        "from adcascade.agents import AdNetworkModel, User, compiled\n"
        "@compiled\n"
        "class Shy(User):\n"
        "    def __init__(self, model: Unknown): super().__init__(model)\n"
        "    def shares(self, ad: Unknown): return math.sin(0.0)\n"
        "class Mine(AdNetworkModel):\n"
        "    def __init__(self, goal: Unknown = 1, **keys): super().__init__(**keys)\n"
    )
    tables = {"model": "mine.py:Mine", "users": {"class": "mine.py:Shy"}, "policies": ["ucb-uw"]}
    assert study(folder=tmp_path, **tables).summary.cascade_clicks.tolist() == [0]


def test_a_reporter_gives_agents_and_cells_themselves():
    reporters = {"followers": "followers", "cell": "cell", "star": lambda user: user.model.users[0]}
    model = AdNetworkModel(**SMALL, agent_reporters=reporters)
    model.step()
    star, last = model.users[0], model.datacollector.get_agent_vars_dataframe().loc[1].iloc[0]
    assert last.tolist() == [star.followers, star.cell, star]
