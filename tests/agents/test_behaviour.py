"""Users who share selectively, follow, unfollow and leave, in Python and as machine code."""

import copy

import networkx as nx
import numpy as np
import pytest
from scipy import stats
from support import WEB, Spy, graph_of, in_python

from adcascade.agents import AdNetworkModel, User, compiled
from adcascade.environments import InputError, PolicyError
from adcascade.policies import UCBN

CHAIN = {"network": graph_of(["ab", "bc"], ["a"], "abc"), "clicks": np.ones((3, 1))}
RANDOM = {"generator": "gnp_random_graph", "args": [12, 0.3], "influencers": 2}


def model_of(**arguments):
    return AdNetworkModel(**{"rng": 1, "policy": Spy(), "epochs": 10} | arguments)


def in_one_step(model, measure):
    before = getattr(model, measure)
    model.step()
    return getattr(model, measure) - before


@compiled
class Restless(User):
    """Does all that a user can."""

    def __init__(self, model, wear=0.1):
        super().__init__(model)
        self.wear, self.annoyance = wear, 0
        self.interest = np.ones(len(model.ads))

    def click_rates(self):
        return self.rates * self.interest

    def shares(self, ad):
        return self.interest[ad] / (1 + ad)

    def on_impression(self, ad, clicked, source):
        self.interest[ad] *= 1 - self.wear
        self.annoyance += not clicked
        if source is not None and source.annoyance > 4 and self.rng.random() < 0.2:
            self.unfollow(source)
        if self.annoyance > 14 + self.number:
            self.remove()

    def step(self):
        other = self.model.users[self.rng.integers(0, len(self.model.users))]
        if other.number != self.number and len(self.following) < 3 and self.model.epoch % 4 == 0:
            self.follow(other)


class Half(User):
    def shares(self, ad):
        return 0.5 if self.id == "a" else 0.25


@pytest.mark.parametrize(("hops", "worth"), [(1, 1.5 + 1.25 + 1), (2, 1.625 + 1.25 + 1)])
def test_values_follow_what_users_share(hops, worth):
    model = model_of(user_class=Half, cascade={"hops": hops}, **CHAIN)
    assert sum(map(model.simulation.audience.values_of, range(3))) == worth


def test_sampled_values_follow_what_users_share():
    world = {"network": graph_of(["ab", "bc", "cd"], ["a"], "abcd"), "clicks": np.ones((4, 1))}
    model = model_of(user_class=Half, cascade={"hops": 3}, **world)
    gain = 1 + 0.5 * (1 + 0.25 * (1 + 0.25))
    assert model.simulation.audience.values_of(0) == pytest.approx(gain, abs=0.005)
    assert 0 < model.value_error < 0.01


@pytest.mark.parametrize("share", [2, None, np.ones(2)])
def test_an_impossible_share_is_named(share):
    keen = type("Keen", (User,), {"shares": lambda self, ad: share})
    with pytest.raises(
        InputError, match=r"Keen 'b' gave (2.0|something .*) as the chance of sharing"
    ):
        model_of(user_class=keen, **CHAIN).step()


@pytest.mark.parametrize("record", [False, True])
def test_follows_reach_cascades_values_and_the_grid_but_not_the_policy(record):
    model = model_of(record=record, policy="ucb-uw", **CHAIN)
    a, b, c = model.users
    assert list(a.cell.neighborhood.agents) == [b]
    assert len(a.cell.get_neighborhood(2)) == 2
    graph = model.grid.G
    c.follow(a)
    assert (in_one_step(model, "clicks"), model.oracle_clicks) == (6, 6)
    assert (a.followers, c.following, list(a.cell.neighborhood.agents)) == ([b, c], [a, b], [b, c])
    b.unfollow(a)
    c.unfollow(a)
    c.unfollow(a)
    assert (in_one_step(model, "clicks"), model.oracle_clicks) == (4, 10)
    assert (list(graph.edges), len(a.cell.get_neighborhood(2))) == ([(1, 2)], 0)
    assert (model.network.edges, model.simulation.world.network.edges) == (1, 2)


def test_a_follow_in_mid_epoch_waits_for_the_next():
    class Eager(User):
        def on_impression(self, ad, clicked, source):
            if self.id == "c":
                self.follow(self.model.user("a"))

    model = model_of(user_class=Eager, **CHAIN)
    assert [in_one_step(model, "clicks") for _ in range(2)] == [5, 6]


def test_a_new_edge_needs_a_weight_where_weights_are_chances():
    model = model_of(cascade={"chance": "weights"}, **WEB)
    a, e = model.user("a"), model.user("e")
    with pytest.raises(InputError, match=r"follow\(other, weight\)"):
        e.follow(a)
    for other in ("a", e):
        with pytest.raises(InputError, match="another user's agent"):
            e.follow(other, 0.5)
    e.follow(a, weight=0.5)
    model.step()
    assert model.simulation.audience.values_of(0)[0] == pytest.approx(1.04 + 0.5 * 0.5 * 0.7)
    assert model.grid.G[0][4]["weight"] == 0.5
    e.follow(a, weight=0)
    model.step()
    assert e not in a.followers


def test_events_and_costs_go_by_the_network_in_force():
    events = [{"epoch": 2, "kind": "pause", "users": {"followers_of": "a"}}]
    schedule = {"budget": 9, "cost_per_follower": 1, "budget_covers": "everyone"}
    model = model_of(events=events, schedule=schedule, **CHAIN)
    model.user("c").follow(model.user("a"))
    assert [in_one_step(model, "spent") for _ in range(2)] == [3 + 2 + 1, 3]


@pytest.mark.parametrize("record", [False, True])
def test_a_user_who_is_removed_is_gone_for_good(record):
    model = model_of(events=[{"epoch": 2, "kind": "resume"}], record=record, **CHAIN)
    a, b, c = model.users
    cell = b.cell
    b.remove()
    b.remove()
    model.run_model()
    assert (model.clicks, model.oracle_clicks, b.impressions, b.cascaded_views) == (20, 20, 0, 0)
    assert (list(model.agents), a.followers, cell.agents, b.has_left) == ([a, c], [], [], True)
    model = model_of(record=record, **CHAIN)
    model.remove_all_agents()
    model.run_model()
    assert model.impressions == 0


def test_leaving_counts_at_once_even_in_mid_epoch():
    class Leaver(User):
        def on_impression(self, ad, clicked, source):
            if self.id == "c":
                self.remove()

    for episode in range(4):  # In some, the cascade from b comes before c's own turn.
        model = model_of(user_class=Leaver, episode=episode, **CHAIN)
        model.step()
        assert model.user("c").clicks == 1
        assert model.clicks == model.oracle_clicks


@pytest.mark.parametrize(
    "world",
    [{}, {"cascade": {"hops": 3, "chance": "shared", "samples": 32}, "schedule": {"budget": 6}}],
)
def test_mean_clicks_are_oracle_clicks_minus_regret(world):
    gaps, left, changed = [], 0, 0
    for episode in range(60):
        arguments = {"episode": episode, "user_class": in_python(Restless), "network": RANDOM}
        model = AdNetworkModel(None, 3, 20, in_python(UCBN), 1, **arguments, **world)
        model.run_model()
        gaps.append(model.clicks - (model.oracle_clicks - model.full_regret))
        left += 12 - len(model.agents)
        changed += model.network.digest != model.simulation.world.network.digest
    assert (left > 5, changed) == (True, 60)
    assert stats.ttest_1samp(gaps, 0).pvalue > 0.01
    assert stats.sem(gaps) < 0.02 * model.oracle_clicks


def story_of(user_class, **more):
    """All that can be seen of a run in which Python also has its say between the steps."""
    events = [{"epoch": 9, "kind": "redraw"}]
    world = {"network": RANDOM, "ads": 3, "epochs": 30, "events": events, "policy": "ucb-uw"}
    reporters = {"annoyance": "annoyance", "interest": "interest"}
    model = model_of(user_class=user_class, agent_reporters=reporters, record=True, **world, **more)
    while model.running:
        model.step()
        if model.epoch == 5:
            model.users[3].wear, model.users[4].interest = 0, np.full(3, 0.5)
        if model.epoch in (10, 20):
            model.agents.shuffle(inplace=True)
        if model.epoch == 16:
            model.agents.sort("number", ascending=True, inplace=True)
        if model.epoch == 12:
            model = copy.deepcopy(model)
    frame = model.datacollector.get_agent_vars_dataframe()
    assert 0 < len(model.agents) < 12
    return model.log, frame.annoyance.tolist(), np.stack(frame.interest).tolist()


def test_compiled_agents_give_the_numbers_of_plain_ones():
    assert story_of(Restless) == story_of(in_python(Restless))


def test_a_compiled_agents_method_cannot_be_replaced():
    model = model_of(user_class=Restless, network=RANDOM, ads=3, policy="ucb-uw", record=True)
    model.step()
    model.users[5].shares = lambda ad: 0.0
    with pytest.raises(InputError, match="Restless '5' hides the method shares"):
        model.step()
    del model.users[5].shares
    model.users[5].colour = "red"
    model.step()
    assert (model.epoch, model.steps) == (2, 2)


def test_a_new_network_or_a_copy_needs_no_new_machine_code():
    model = model_of(user_class=Restless, network=RANDOM, ads=3, policy="ucb-uw", record=True)
    version, edges = model.simulation.prepare().version, model.network.edges
    model.run_model()
    assert model.network.edges != edges
    assert model.simulation.prepare().version == version
    assert copy.deepcopy(model).simulation.prepare().version == version


@pytest.mark.parametrize("user_class", [User, Restless])
def test_running_on_in_machine_code_leaves_what_single_steps_do(user_class):
    events = [{"epoch": 4, "every": 550, "kind": "redraw"}]
    world = {"network": RANDOM, "ads": 3, "epochs": 600, "events": events, "policy": "ucb-uw"}
    at_once, by_step = (model_of(user_class=user_class, record=True, **world) for _ in range(2))
    at_once.run_steps(7)
    assert (at_once.epoch, at_once.steps) == (7, 7)
    at_once.step()
    at_once.run_model()
    while by_step.running:
        by_step.step()
    frames = [model.datacollector.get_model_vars_dataframe() for model in (at_once, by_step)]
    assert frames[0].equals(frames[1])
    assert at_once.log == by_step.log
    assert (at_once.steps, getattr(at_once, "time", 600), len(frames[0])) == (600, 600, 601)


@compiled
class Fan(User):
    loyalty = 0.0

    def __init__(self, model):
        super().__init__(model)
        self.idol = self.following[0]

    def on_impression(self, ad, clicked, source):
        if source and source is self.idol and source != self:
            self.loyalty += clicked * self.idol.charm
            self.model.echoes += 1


@compiled
class Star(User):
    def __init__(self, model, charm):
        super().__init__(model)
        self.charm = charm

    def shares(self, ad):
        return self.charm > 0.5

    def step(self):
        self.charm *= 0.9
        self.model.running = self.charm > 0.3


class Counting(AdNetworkModel):
    echoes = 0


def test_each_role_has_its_class_and_compiled_ones_share_the_models_numbers():
    def run(fan, star):
        network = graph_of(["ab", "ac", "de"], ["a", "d"], "abcde")
        roles = {"user_class": fan, "influencer_class": star, "influencer_params": {"charm": 1.0}}
        model = Counting(network=network, ads=2, rng=1, **roles)
        model.run_model()
        assert [type(user) for user in model.users] == [star, fan, fan, star, fan]
        return model.epoch, model.echoes, model.agents_by_type[fan].get("loyalty")

    epochs, echoes, loyalties = run(Fan, Star)
    assert (epochs, echoes, loyalties) == run(in_python(Fan), in_python(Star))
    assert (epochs, echoes > 0, all(loyalties)) == (12, True, True)
    with pytest.raises(InputError, match="decorate both, or neither"):
        run(Fan, in_python(Star))


@compiled
class Faulty(User):
    def __init__(self, model, fault):
        super().__init__(model)
        self.fault, self.bytes = fault, np.full(2, 200, np.uint8)
        self.total = 0

    def step(self):
        if self.fault == 1 and self.model.epoch:
            self.bytes[2] = 0
        if self.fault == 2:
            self.total = int((self.bytes + self.bytes * 2)[0])


@compiled
class Unseeded(User):
    def step(self):
        self.random.random()


def test_compiled_agents_name_the_place_of_a_fault(monkeypatch):
    def step(user_class, **parameters):
        monkeypatch.setattr("adcascade.environments.engine.trial._VERDICTS", {})
        AdNetworkModel(graph=nx.path_graph(2), user_class=user_class, user_params=parameters).step()

    line = Faulty.step.__code__.co_firstlineno
    with pytest.raises(IndexError, match=f"test_behaviour.py, line {line + 2}"):
        step(Faulty, fault=1)
    with pytest.raises(PolicyError, match=rf"Faulty.step\(\) leaves .*total.* line {line}"):
        step(Faulty, fault=2)
    with pytest.raises(PolicyError, match=r"Unseeded.random: draw from self.rng.*behaviour.py"):
        step(Unseeded)
