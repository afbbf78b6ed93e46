import networkx as nx
import pytest

from adcascade.environments.files import read_network
from adcascade.environments.support.errors import InputError

from .forms import follows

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


BANNER = "%%MatrixMarket matrix coordinate"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.mtx", f"{BANNER} pattern general\n% note\n4 4 2\n1 2\n3 2 "),
        ("g.mtx", f"{BANNER[1:]} integer general\n4 4 3\n1 2 1\n3 2 5\n2 1 -1\n"),
        ("g.net", "% note\n*Network x\n*Vertices 4\n*Arcs\n1 2\n3 2 1 c Blue\n*Edges\n"),
        ("g.net", '*vertices 4\n1 "x y"\n2 "x y"\n*arcslist\n1 2\n*arcs :2 "likes"\n3 2\n'),
        ("g.net", "*Vertices 4\n*Matrix\n0 0.5 0 0\n0 0 0 0\n0 1 0 0\n0 0 0 0\n"),
        (
            "g.json",
            '{"nodes": [{"name": 1}, {"name": 2}, {"name": 3}, {"name": 4}], '
            '"links": [{"source": 0, "target": 1}, {"source": 2, "target": 1}]}',
        ),
        (
            "g.gml",
            "graph [ node [ id 2 ] node [ id 1 ] node [ id 3 ] node [ id 4 ] "
            "edge [ source 1 target 2 directed 1 ] edge [ source 3 target 2 directed 1 ] ]",
        ),
    ],
)
def test_dialects(read, name, text):
    network = read(text, "follows", name)
    assert (network.users, follows(network)) == (4, {("1", "2"), ("3", "2")})
    with pytest.raises(InputError, match="say what an edge"):
        read(text, None, name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.mtx", f"{BANNER} pattern symmetric\n2 2 1\n2 1\n"),
        ("g.net", "*Vertices 2\n*Arcs\n*Edges\n1 2\n"),
        (
            "g.json",
            '{"directed": false, "nodes": [{"id": 1}, {"id": 2}], '
            '"edges": [{"source": 1, "target": 2}]}',
        ),
    ],
)
def test_other_undirected_formats(read, name, text):
    network = read(text, None, name)
    assert (follows(network), network.repeats_dropped) == ({("1", "2"), ("2", "1")}, 0)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.mtx", f"{BANNER} pattern general\n2 3 1\n1 2\n", "2 by 3"),
        ("g.mtx", f"{BANNER} pattern general\n2 2 2\n1 2\n", "not valid Matrix Market"),
        ("g.mtx", f"{BANNER} pattern general\n2 2 1\n1 2\0\n", "not valid Matrix Market"),
        ("g.mtx", "1 2\n" * 100, "not valid Matrix Market"),
        ("g.net", "*Vertices 2\n*Arcs\n1 3\n", "line 3 .* does not fit the 2"),
        ("g.net", "*Vertices 2\n*Arcs\n1\n", "line 3"),
        ("g.net", "*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n", "is undirected and"),
        ("g.net", "*Vertices 2\n*Arcs\n1 2\n*Vertices 2\n", "only one network"),
        ("g.json", '{"a": ["b"]}', 'needs "nodes"'),
        ("g.json", '{"nodes": [{"id": 1}, {"id": 1}], "links": []}', "same id"),
        ("g.json", '{"nodes": [{"id": "a"}], "links": [{"source": 0, "target": 0}]}', "no node's"),
        ("g.graphml", "<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
        ("g.graphml", "<html/>", "no graph"),
    ],
)
def test_what_cannot_be_read_is_named(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "follows", name)
