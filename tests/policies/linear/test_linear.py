"""The linear policies against their definitions, written with dense matrices."""

import networkx as nx
import numpy as np
import pytest
from scipy import stats
from support import simulate, totals

from adcascade.agents import AdNetworkModel
from adcascade.environments import InputError, Setting, Simulation
from adcascade.experiments import Scenario
from adcascade.policies import CLUB, DIRECT, POLICIES, GOBLin, LinTS, LinUCB, Thompson

NAMES = ["linucb", "lin-ts", "gob-lin", "club"]
USERS, ADS, RIDGE, EXPLORATION, CUT = 14, 9, 0.7, 0.4, 0.45
OWN = {"ridge": RIDGE, "exploration": EXPLORATION}


def episode_of(**features):
    rng = np.random.default_rng(0)
    return Setting.of(
        network={"kind": "scale-free", "users": USERS, "follows": 2, "influencers": 2},
        cascade={"chance": "shared"},
        clicks={"kind": "linear", "clusters": 2, "noise": 0.1, "low": 0, "high": 1},
        features={"ads": rng.normal(size=(ADS, 3)), "users": rng.normal(size=(USERS, 2))}
        | features,
    ).episode()


class Dense:
    """One regression on `context ⊗ z`. A context that marks the user gives each their own."""

    def __init__(self, world, contexts, coupling):
        self.world, self.contexts = world, contexts
        self.z = np.column_stack([np.ones(ADS), world.ad_features])
        self.prior = RIDGE * np.kron(coupling, np.eye(self.z.shape[1]))
        self.a, self.b = self.prior.copy(), np.zeros(len(self.prior))

    def observe(self, user, ad, clicked):
        x = np.kron(self.contexts[user], self.z[ad])
        self.a += np.outer(x, x)
        self.b += x * clicked

    def posterior(self, user):
        xs = np.kron(self.contexts[user], self.z)
        return xs @ np.linalg.solve(self.a, self.b), xs @ np.linalg.solve(self.a, xs.T)

    def estimates(self):
        return np.array([self.posterior(user)[0] for user in range(USERS)]).clip(0, 1)

    def scores(self, user):
        means, covariance = self.posterior(user)
        bounds = means + EXPLORATION * np.sqrt(covariance.diagonal())
        gains = 1 + self.world.chances_of(user) @ self.estimates()[self.world.followers_of(user)]
        return np.where(bounds > 0, bounds * gains, bounds)


class DenseClub(Dense):
    def __init__(self, world, graph):
        super().__init__(world, np.eye(USERS), np.eye(USERS))
        self.graph, self.views = graph, np.zeros(USERS)

    def observe(self, user, ad, clicked):
        super().observe(user, ad, clicked)
        self.views[user] += 1
        tastes = np.linalg.solve(self.a, self.b).reshape(USERS, -1)
        radii = CUT * np.sqrt((1 + np.log(1 + self.views)) / (1 + self.views))
        for one, other in list(self.graph.edges):
            if np.linalg.norm(tastes[one] - tastes[other]) > radii[one] + radii[other]:
                self.graph.remove_edge(one, other)

    def posterior(self, user):
        members = np.isin(range(USERS), list(nx.node_connected_component(self.graph, user)))
        total = np.kron(members, np.eye(self.z.shape[1]))
        a = RIDGE * np.eye(len(total)) + total @ (self.a - self.prior) @ total.T
        return self.z @ np.linalg.solve(a, total @ self.b), self.z @ np.linalg.solve(a, self.z.T)


def started(policy, world):
    """Start the policy, and return its definition."""
    policy.start(world, np.random.default_rng(1))
    if isinstance(policy, CLUB):
        links = {user: policy.graph.neighbours(user).tolist() for user in range(USERS)}
        return DenseClub(world, nx.Graph(links))
    if isinstance(policy, GOBLin):
        links = world.network.neighbours.toarray()
        return Dense(world, np.eye(USERS), np.diag(1 + links.sum(axis=1)) - links)
    if policy.shared:
        return Dense(world, np.column_stack([np.ones(USERS), world.user_features]), np.eye(3))
    return Dense(world, np.eye(USERS), np.eye(USERS))


def teach(episode, shown, learners, rng):
    policy, dense = learners
    for user, ad in shown:
        clicked = bool(rng.random() < episode.rates[user, ad])
        policy.observe(user, ad, clicked, DIRECT, int(clicked))
        dense.observe(user, ad, clicked)


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        (LinUCB, {}),
        (LinUCB, {"shared": True}),
        (GOBLin, {}),
        (CLUB, {"cut": CUT}),
        (CLUB, {"cut": CUT, "complete": True}),
    ],
)
def test_it_chooses_by_its_definition_when_outcomes_come_late_and_shuffled(kind, parameters):
    episode, policy, rng = episode_of(), kind(**OWN, **parameters), np.random.default_rng(2)
    dense = started(policy, episode.world)
    for batch in range(1, 41):
        shown = []
        for user in range(USERS):
            ad, scores = policy.choose(user, batch), dense.scores(user)
            np.testing.assert_allclose(policy.scores, scores, atol=1e-5)
            assert scores[ad] > scores.max() - 1e-5
            shown += [(user, ad), (user, rng.integers(ADS))]
        teach(episode, rng.permutation(shown).tolist(), (policy, dense), rng)
    np.testing.assert_allclose(policy.estimates(), dense.estimates(), atol=1e-9)
    if kind is CLUB:
        clusters = nx.number_connected_components(dense.graph)
        assert 1 < policy.measures()["clusters"] == clusters < USERS


@pytest.mark.parametrize("shared", [False, True])
def test_lin_ts_draws_from_the_posterior(shared):
    episode, policy, rng = episode_of(), LinTS(**OWN, shared=shared), np.random.default_rng(2)
    dense = started(policy, episode.world)
    teach(episode, rng.integers([USERS, ADS], size=(100, 2)).tolist(), (policy, dense), rng)
    np.testing.assert_allclose(policy.estimates(), dense.estimates(), atol=1e-9)
    user = int(episode.world.follower_counts.argmin())
    draws = np.array([(policy.choose(user, 1), *policy.scores) for _ in range(5000)])
    np.testing.assert_array_equal(draws[:, 0], draws[:, 1:].argmax(axis=1))
    means, covariance = dense.posterior(user)
    scale = EXPLORATION * np.sqrt(covariance.diagonal())
    np.testing.assert_allclose((draws[:, 1:].mean(axis=0) - means) / scale, 0, atol=0.06)
    errors = np.cov(draws[:, 1:].T) - EXPLORATION**2 * covariance
    np.testing.assert_allclose(errors / np.outer(scale, scale), 0, atol=0.08)


def test_linucb_keeps_its_widths_among_features_of_any_scale():
    features = np.random.default_rng(0).normal(size=(ADS, 3)) * [1e9, 1, 1e4]
    episode, policy = episode_of(ads=features), LinUCB(**OWN)
    dense, rng = started(policy, episode.world), np.random.default_rng(2)
    teach(episode, [(0, turn % ADS) for turn in range(500)], (policy, dense), rng)
    means, covariance = dense.posterior(0)
    np.testing.assert_allclose(policy.kept[0], [means, covariance.diagonal()], atol=1e-6)


def test_the_random_graph_of_club_has_its_density():
    policy, users = CLUB(), 500
    world = Setting.of(ads=2, clicks="linear", network={"followers": users - 1}).sample_world()
    policy.start(world, np.random.default_rng(0))
    assert len(policy.graph.others) / users == pytest.approx(3 * np.log(users), rel=0.05)


@pytest.mark.parametrize("name", NAMES)
def test_ads_that_differ_only_by_rounding_are_tied(name):
    angles = np.arange(7) * 2 * np.pi / 7
    features = {"ads": np.column_stack([np.cos(angles), np.sin(angles)])}
    world = Setting.of(features=features, network={"followers": 1}).sample_world()
    policy = POLICIES[name]()
    policy.start(world, np.random.default_rng(0))
    shown = np.bincount([policy.choose(1, 1) for _ in range(700)], minlength=7)
    assert stats.chisquare(shown).pvalue > 1e-3


@pytest.mark.parametrize("name", NAMES)
def test_features_pay_where_ads_are_many(name):
    world = {"ads": 100, "epochs": 500, "clicks": "linear"}
    regret, blind = (totals(simulate(p, **world)) for p in (POLICIES[name](), Thompson()))
    assert regret["full_regret"] < 0.6 * blind["full_regret"]


@pytest.mark.parametrize("kind", [LinUCB, LinTS])
def test_a_shared_regression_runs_compiled_and_learns_from_user_features(kind):
    sides = np.tile([[1.0], [-1.0]], (100, 1))
    features = {"ads": [[1.0], [-1.0]], "users": sides}
    setting = Setting.of(
        epochs=5, network={"followers": 199}, features=features, clicks=0.5 + sides * [0.4, -0.4]
    )
    simulation = Simulation(setting.episode(), kind(shared=True))
    simulation.advance()
    assert (simulation.policy.estimates().argmax(axis=1) == (sides[:, 0] < 0)).all()


@pytest.mark.parametrize("name", NAMES)
def test_it_does_not_apply_without_features_of_ads(name):
    with pytest.raises(InputError, match=f"{name} cannot apply: it needs features of the ads"):
        Scenario(policies=[name], features={"users": np.ones((11, 2))})


def test_gob_lin_objects_past_its_size():
    fits, too_many = (Setting.of(clicks="linear", network={"followers": n}) for n in (999, 1000))
    assert GOBLin().objection(fits.sample_world()) is None
    assert "at most 6,000 unknowns" in GOBLin().objection(too_many.sample_world())


def test_regressions_too_large_for_memory_are_refused_at_once():
    features = {"ads": np.ones((2, 3000)), "users": np.ones((11, 3000))}
    policy = {"name": "linucb", "shared": True}
    with pytest.raises(InputError, match="GB of memory"):
        Scenario(features=features, policies=[policy])
    with pytest.raises(InputError, match="GB of memory"):
        AdNetworkModel(features=features, policy=policy)
