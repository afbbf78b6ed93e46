"""The ads paper's algorithms, audited choice by choice against their definitions."""

import math
from collections import defaultdict

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from support import graph_of, simulate, totals

from adcascade.environments import DIRECT, InputError, Setting
from adcascade.experiments import Scenario, run
from adcascade.policies import (
    EpsilonGreedyLP,
    UCBCentGreedyInf,
    UCBCentUCBInf,
    UCBUserWise,
)
from adcascade.policies.ads_paper.epsilon_greedy import exploration_cover
from adcascade.policies.toolkit import covering
from adcascade.policies.toolkit.estimates import Means, UpperBounds

ADS = 10
# C is an influencer whom nobody follows, and z and w follow no influencer.
EDGES = ["AB", "Ax", "Ay", "By", "yz"]
USERS = "ABCxyzw"
WORLD = {"ads": ADS, "epochs": 150, "network": graph_of(EDGES, list("ABC"), USERS)}


class Tally:
    def __init__(self):
        self.count, self.total, self.plays = np.zeros(ADS), np.zeros(ADS), 1

    def add(self, ad, reward):
        self.count[ad] += 1
        self.total[ad] += reward

    @property
    def mean(self):
        return self.total / np.maximum(self.count, 1)

    def bonus(self, t):
        return np.array([math.sqrt(math.log(t) / n) if n else np.inf for n in self.count])


def audit(policy_class, scores, learn, **parameters):
    """Run the policy, and check that each choice has the greatest of `scores(name, epoch)`."""
    checked = []

    class Audited(policy_class):
        def choose(self, user, epoch):
            ad, expected = super().choose(user, epoch), scores(USERS[user], epoch)
            checked.append(expected[ad] >= expected.max() * (1 - 1e-6))
            return ad

        def observe(self, user, ad, clicked, how, reward):
            super().observe(user, ad, clicked, how, reward)
            learn(USERS[user], ad, clicked, how, reward)

    simulate(Audited(**parameters), **WORLD)
    assert checked == [True] * 150 * len(USERS)


@pytest.mark.parametrize("kind", ["cascade", "click"])
def test_algorithm_1(kind):
    tallies = defaultdict(Tally)

    def learn(user, ad, clicked, how, reward):
        if kind == "click" or user not in "ABy":
            tallies[user].add(ad, clicked)
        elif how == DIRECT:
            tallies[user].add(ad, reward)

    audit(UCBUserWise, lambda u, t: tallies[u].mean + tallies[u].bonus(t), learn, reward=kind)


@pytest.mark.parametrize("policy", [UCBCentGreedyInf, UCBCentUCBInf])
def test_algorithm_2(policy):
    pools = defaultdict(Tally)
    feeds = {"A": "", "B": "A", "C": "C", "x": "A", "y": "AB", "z": "-", "w": "-"}
    followers = {"A": 3, "B": 1, "C": 0}

    def learn(user, ad, clicked, how, reward):
        for pool in feeds[user]:
            pools[pool].add(ad, clicked)
            pools[pool].plays += how == DIRECT

    def scores(user, epoch):
        pool = pools[user if user in followers else feeds[user][0]]
        if user in followers and policy is UCBCentGreedyInf:
            return pool.mean
        return pool.mean + followers.get(user, 0) * pool.mean**2 + pool.bonus(pool.plays)

    audit(policy, scores, learn)


def test_algorithm_3_is_greedy_when_it_does_not_explore():
    tallies = defaultdict(Tally)

    def learn(user, ad, clicked, how, reward):
        tallies[user].add(ad, clicked)

    audit(EpsilonGreedyLP, lambda user, epoch: tallies[user].mean, learn, c=1e-12)


def test_algorithm_3_explores_at_the_papers_rate():
    world = {"epochs": 3000, "network": {"followers": 0}, "clicks": np.array([[1.0, 0.0]])}
    regret = np.mean(
        [totals(simulate(EpsilonGreedyLP(c=10), n, **world))["full_regret"] for n in range(30)]
    )
    assert regret == pytest.approx(sum(min(1, 80 / t) / 2 for t in range(1, 3001)), rel=0.04)


def cover(network, influencer_cost=1.0):
    built = Setting.of(network=network).network.sample
    return dict(zip(built.ids, exploration_cover(built, influencer_cost).z.round(6), strict=True))


def test_the_lp_worked_by_hand():
    assert list(cover({"followers": 3}).values()) == [1, 0, 0, 0]
    # A and B follow nobody, so they must explore, which covers x and y. Then y or z covers z.
    z = cover(graph_of(["Ax", "Ay", "By", "yz", "yw"], ["A", "B"]))
    assert z == {"A": 1, "B": 1, "x": 0, "y": 1, "z": 0, "w": 0}
    assert set(cover(graph_of(["ab", "bc", "ca"], 0)).values()) == {0.5}


def test_a_costly_influencer_is_spared():
    hub = {"graph": nx.star_graph(3)}
    assert list(cover(hub).values()) == [1, 0, 0, 0]
    assert list(cover(hub, influencer_cost=10).values()) == [0, 1, 1, 1]


def test_the_lp_does_not_depend_on_the_order_of_users():
    edges = list(nx.gnm_random_graph(60, 90, seed=1, directed=True).edges)
    assert cover(graph_of(edges, 2, range(60))) == cover(graph_of(edges, 2, range(59, -1, -1)))


def test_a_large_lp_is_feasible_and_within_its_stated_gap(monkeypatch):
    graph = nx.gnm_random_graph(500, 2500, seed=2, directed=True)
    covers, cost = (nx.to_scipy_sparse_array(graph) + sparse.eye_array(500)).tocsr(), np.ones(500)
    exact = covering.solve_cover(covers, cost)
    monkeypatch.setattr(covering, "LARGEST_SOLVED_EXACTLY", 100)
    rough = covering.solve_cover(covers, cost)
    assert (covers @ rough.z).min() >= 1 - 1e-6
    assert exact.gap == 0 < rough.z.sum() / exact.z.sum() - 1 <= rough.gap < 0.06


@pytest.mark.parametrize("weight", [1, 2.5, 2**16 - 1, 2**16])
def test_a_width_is_the_same_from_the_table_and_beyond_it(weight):
    bounds = UpperBounds(2, np.arange(3), float)
    bounds.add_weighted(1, 2, weight, 0.5)
    assert bounds.width[1, 2] == 1 / np.sqrt(np.float32(weight))
    assert bounds.mean[1, 2] == np.float32(0.5) / np.float32(weight)


def test_counts_stay_exact_past_single_precision():
    means, bounds = Means(1, 1), UpperBounds(1, np.arange(1))
    means.sums[0] = bounds.sums[:2] = 2**24
    for _ in range(3):
        means.add(0, 0, 0)
        bounds.add(0, 0, 0)
    assert means.count(0, 0) == bounds.count(0, 0) == 2**24 + 3
    assert means.mean[0, 0] == bounds.mean[0, 0] < 1


def test_an_impossible_parameter_is_named():
    with pytest.raises(InputError, match="d = 2 is impossible"):
        EpsilonGreedyLP(d=2)


def test_regret_agrees_with_an_independent_implementation():
    summary = run(
        Scenario.load("ads-paper", episodes=250, **{"network.followers": 10}), workers=1
    ).summary
    independent = [[19110, 2345], [9377, 462], [9397, 477], [12305, 11355]]
    measured = summary[["full_regret", "influencer_regret"]].to_numpy()
    errors = summary[["full_regret_ci95", "influencer_regret_ci95"]].to_numpy() / 2
    assert (abs(measured - independent) < 3.5 * errors).all()
    assert summary["published_full_regret"].tolist() == [19064, 9578, 9664, 18841]
