import networkx as nx
import numpy as np
import pytest

from adcascade.environments import InputError, Network, Setting


def build(episode=0, **network):
    return Setting.of(network=network).episode(episode).network


@pytest.mark.parametrize(
    ("edges", "flow"),
    [("follows", {("b", "a")}), ("influences", {("a", "b")}), ("mutual", {("a", "b"), ("b", "a")})],
)
def test_direction_loops_and_repeats(edges, flow):
    network = Network.from_networkx(nx.MultiDiGraph(["ab", "ab", "aa"]), edges)
    assert set(network.to_networkx().edges) == flow
    assert (network.self_loops_dropped, network.repeats_dropped) == (1, 1)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ({"graph": nx.DiGraph(["ab"])}, "say what an edge"),
        ({"graph": nx.Graph(["ab"]), "edges": "follows"}, "undirected"),
        ({"graph": nx.Graph()}, "no users"),
        ({"graph": nx.Graph([(1, "1")])}, "both written '1'"),
        ({"graph": nx.Graph(["ab"]), "influencers": 3}, "from 0 to 2"),
        ({"graph": nx.Graph(["ab"]), "influencers": ["c"]}, "no user 'c'"),
        ({"generator": "gn_graph", "args": [5]}, "say what an edge"),
        ({"generator": "karate_club"}, "did you mean 'karate_club_graph'"),
        ({"generator": "write_gml"}, "no generator"),
        ({"generator": "path_graph", "args": {"size": 1}}, "refused args"),
    ],
)
def test_unusable_graphs_are_refused(network, message):
    with pytest.raises(InputError, match=message):
        build(**network)


def test_influencers_are_the_most_followed_with_ties_by_id():
    graph = nx.DiGraph([("10", "x"), ("9", "x"), ("b", "x"), ("b", "y")])
    network = build(graph=graph, edges="influences", influencers=2)
    assert [network.ids[user] for user in network.influencers] == ["b", "9"]
    assert network.share_reached == 4 / 5


def test_communities_have_the_stated_overlap():
    network = build(kind="communities", influencers=4, followers=100, overlap=0.3)
    follows = np.bincount(network.followers, minlength=network.users)
    assert np.bincount(follows).tolist() == [4, 70, 30]
    assert sorted(network.influencers) == [0, 1, 2, 3]


def test_a_scale_free_graph_has_hubs():
    network = build(kind="scale-free", users=2000, follows=3, influencers=5)
    assert np.bincount(network.followers)[3:].tolist() == [3] * 1997
    assert network.follower_counts.max() > 60
    assert np.median(network.follower_counts) <= 2


@pytest.mark.parametrize(
    "network",
    [
        {"kind": "communities"},
        {"kind": "scale-free", "users": 50},
        {"generator": "gnm_random_graph", "args": {"n": 20, "m": 40}},
        {"kind": lambda rng, n: nx.gnm_random_graph(n, 40, seed=rng), "n": 20},
    ],
)
def test_each_episode_draws_its_graph_unless_the_network_has_a_seed(network):
    assert build(0, **network).digest == build(0, **network).digest != build(1, **network).digest
    assert build(0, **network, seed=3).digest == build(1, **network, seed=3).digest
