import networkx as nx
import numpy as np
import pytest
from reference import Reference
from scipy import stats
from support import WEB, Spy, graph_of, in_python, simulate, totals

from adcascade.agents import AdNetworkModel, User
from adcascade.environments import InputError, Setting
from adcascade.environments.engine.audience import RateAudience
from adcascade.experiments import Scenario
from adcascade.policies import UCBN, Policy, UCBUserWise, compiled


def values(setting, episode=0):
    audience = RateAudience(setting.episode(episode))
    return np.array([audience.values_of(user) for user in range(len(audience.rates))])


@pytest.mark.parametrize(
    ("hops", "first", "oracle", "regret_of_random"),
    [
        (1, [1.04, 0.996], 6.2, 1.803),
        (2, [1.390482, 1.070102], 7.522112, 2.379012),
        (3, [1.613744, 1.076260], 7.798164, 2.512063),
        ("all", [1.617554, 1.076320], 7.815038, 2.520366),
    ],
)
def test_values_known_by_enumeration(hops, first, oracle, regret_of_random):
    setting = Setting.of(**WEB, epochs=1, cascade={"hops": hops, "chance": "weights"})
    naive = np.array(list(map(Reference(setting).values, range(5))))
    for table, error in ((naive, 1e-6), (values(setting), 1e-6 if hops in (1, 2) else 0.01)):
        best = table.max(axis=1).sum()
        found = [*table[0], best, best - table.mean(axis=1).sum()]
        assert found == pytest.approx([*first, oracle, regret_of_random], rel=error)


def test_sampled_values_are_unbiased_and_state_their_error():
    setting = Setting.of(**WEB, cascade={"hops": "all", "chance": "weights", "samples": 64})
    exact = np.array(list(map(Reference(setting).values, range(5))))
    sampled = np.array([values(setting, episode) for episode in range(300)])
    assert (abs(sampled.mean(axis=0) - exact) <= 4 * stats.sem(sampled) + 1e-12).all()
    stated = np.mean([RateAudience(setting.episode(n)).valuation.error for n in range(50)])
    assert stated == pytest.approx(sampled[..., 0].std(axis=0).sum() / exact[:, 0].sum(), rel=0.15)


def test_samples_are_refused_unless_some_point_uses_them():
    with pytest.raises(InputError, match="samples means nothing up to two hops"):
        Scenario(cascade={"samples": 64}, sweep={"cascade.hops": [1, 2]})
    assert len(Scenario(cascade={"samples": 64}, sweep={"cascade.hops": [1, 3]}).points) == 2


def test_ads_past_one_word_share_the_samples():
    world = WEB | {"clicks": np.tile(WEB["clicks"], 70)}
    table = values(Setting.of(**world, cascade={"hops": 4, "chance": "shared", "samples": 64}))
    np.testing.assert_array_equal(table, np.tile(table[:, :2], 70))


def test_a_long_chain_is_followed_to_its_end():
    network = graph_of([(n, n + 1) for n in range(49)], [0])
    world = {"network": network, "clicks": np.ones((50, 1)), "cascade": {"hops": "all"}}
    simulation = simulate(Spy(), epochs=1, **world)
    assert totals(simulation)["clicks"] == totals(simulation)["oracle_clicks"] == 50 * 51 / 2
    assert simulation.ledger.by_depth()[:, 0].tolist() == [*range(49, 30, -1), 30 * 31 / 2]


def test_edges_are_tried_independently():
    world = {"network": {"followers": 70}, "clicks": np.ones((71, 1)), "cascade": {"chance": 0.3}}
    simulate(spy := Spy(), epochs=3000, schedule={"audience_share": 0}, **world)
    reached, epoch = np.zeros((3000, 71)), 0
    for user, *_ in spy.seen:
        reached[epoch, user] = 1
        epoch += user == 0
    np.testing.assert_allclose(reached[:, 1:].mean(axis=0), 0.3, atol=0.035)
    np.testing.assert_allclose(np.corrcoef(reached[:, 1:].T), np.eye(70), atol=0.08)
    assert reached.sum(axis=1).var() == pytest.approx(70 * 0.3 * 0.7, rel=0.1)


class Tiring(User):
    def click_rates(self):
        return self.rates / (1 + 0.01 * self.cascaded_views)


EVENTS = [{"epoch": 9, "kind": "redraw"}, {"epoch": 15, "kind": "pause", "users": {"share": 0.3}}]
BUDGET = {"budget": 7, "cost_per_follower": 0.3, "budget_covers": "everyone"}
SAMPLED = {"hops": 3, "chance": 0.4, "samples": 32}


@pytest.mark.parametrize(
    "world",
    [
        {"cascade": {"hops": 2, "chance": 0.5}, "events": EVENTS},
        {
            "cascade": {"hops": "all", "chance": "shared", "samples": 32},
            "clicks": {"likeness": [0, 1]},
        },
        {"cascade": SAMPLED, "schedule": BUDGET, "events": EVENTS},
        {"schedule": {"budget": 3, "audience_share": 0.5}, "feedback": {"r": 0.3}},
        {"cascade": SAMPLED, "schedule": BUDGET, "user_class": Tiring},
    ],
)
def test_mean_clicks_are_oracle_clicks_minus_regret(world):
    network = {"generator": "gnp_random_graph", "args": [12, 0.3], "influencers": 2}
    gaps, policy = [], in_python(UCBN)
    for episode in range(60):
        model = AdNetworkModel(None, 3, 25, policy, 1, episode=episode, network=network, **world)
        model.run_model()
        gaps.append(model.clicks - (model.oracle_clicks - model.full_regret))
    assert stats.ttest_1samp(gaps, 0).pvalue > 0.01
    assert stats.sem(gaps) < 0.02 * model.oracle_clicks


def test_a_valuation_far_longer_than_its_study_is_refused():
    network = {"graph": nx.random_regular_graph(10, 5000, seed=1)}
    with pytest.raises(InputError, match=r"valuing the cascades would take about \d+ hours"):
        Scenario(network=network, cascade={"hops": "all"}, epochs=5, ads=2)
    assert Scenario(network=network, cascade={"hops": "all", "chance": 0.05}, epochs=500, ads=2)


@compiled
class Weighing(Policy):
    def start(self, world, rng):
        self.world, self.sums = world, np.zeros((2, world.users))

    def choose(self, user, epoch):
        self.sums[0, user] = self.world.weights_of(user).sum()
        self.sums[1, user] = self.world.chances_of(user).sum() * self.world.hops
        return 0


def test_a_policy_reads_weights_and_chances():
    sums = simulate(
        Weighing(), **WEB, epochs=1, cascade={"hops": 2, "chance": "shared"}
    ).policy.sums
    np.testing.assert_allclose(sums, [[1.5, 1.3, 1.1, 1.3, 0], [2, 2, 3, 3, 0]])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,b,0.5\na,c,1.5", "line 3: the weight 1.5"),
        ("a,b,0.5\na,c,-0.5", "line 3: the weight -0.5"),
        ("a,b,0.5\na,c,", "line 3: the weight .* is missing"),
        ("a,b,0.5\na,c,0.5\na,b,0.25", "line 2 has the weight 0.5, but line 4"),
    ],
)
def test_faulty_weights_are_named_when_they_are_used(rows, message, tmp_path):
    (tmp_path / "net.csv").write_text(f"source,target,weight\n{rows}")
    world = {"network": {"path": tmp_path / "net.csv", "edges": "influences"}, "epochs": 1}
    assert totals(simulate(UCBUserWise(), **world))["impressions"] == 3
    for use in ({"cascade": {"chance": "weights"}}, {"clicks": {"likeness": "weights"}}):
        with pytest.raises(InputError, match=message):
            Scenario(**world, **use)
    if "1.5" not in rows and "-" not in rows:
        with pytest.raises(InputError, match=message):
            simulate(Weighing(), **world)
