import networkx as nx
import pytest

from adcascade.environments.files import read_network
from adcascade.environments.support.errors import InputError

FILES = ["g.graphml", "g.gexf", "g.gml", "g.graphml.gz", "g.gml.gz"]


def save(graph, path):
    getattr(nx, f"write_{path.suffixes[0][1:]}")(graph, path)
    return path


@pytest.mark.parametrize("name", FILES)
def test_a_directed_graph_needs_a_direction(tmp_path, name):
    graph = nx.MultiDiGraph([("é", "007"), ("é", "007"), ("7", "007"), ("7", "7")])
    graph.add_node("alone")
    path = save(graph, tmp_path / name)
    network = read_network(path, "follows")
    assert network.ids == ["7", "007", "alone", "é"]
    assert network.followers_of(1).tolist() == [0, 3]
    assert (network.edges, network.repeats_dropped, network.self_loops_dropped) == (2, 1, 1)
    with pytest.raises(InputError, match="say what an edge"):
        read_network(path)


@pytest.mark.parametrize("name", FILES)
def test_an_undirected_graph_is_mutual(tmp_path, name):
    path = save(nx.path_graph(3), tmp_path / name)
    assert read_network(path).follower_counts.tolist() == [1, 2, 1]
    with pytest.raises(InputError, match='undirected graph says "mutual"'):
        read_network(path, "follows")


def test_gml_may_repeat_edges_and_labels(tmp_path):
    path = tmp_path / "blogs.gml"
    path.write_text(
        'Creator "me"\ngraph\n[\ndirected 1\nnode [ id 1 label "x" ]\nnode [ id 2 label "x" ]\n'
        + "edge [ source 1 target 2 ]\n" * 2
        + "]\n"
    )
    network = read_network(path, "follows")
    assert (network.ids, network.edges, network.repeats_dropped) == (["1", "2"], 1, 1)


@pytest.mark.parametrize("name", FILES[:3])
def test_a_file_cut_short_is_refused(tmp_path, name):
    path = save(nx.path_graph(3), tmp_path / name)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="not valid G"):
        read_network(path)
