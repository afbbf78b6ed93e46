"""Files that look like something they are not, and the options that settle them."""

from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

from adcascade.environments import InputError, Network, Setting
from adcascade.environments.files import read_network
from adcascade.environments.kinds.networks import NetworkFile
from adcascade.environments.support.inputs import Inputs

from .forms import follows, workbook

SAMPLES = Path(__file__).with_name("samples")


def pairs(text):
    return {tuple(pair) for pair in text.split()}


@pytest.mark.parametrize(
    ("name", "options", "users", "edges", "non_ties"),
    [
        ("time-first.txt", {"columns": [2, 3]}, 3, "12 13 23", 0),
        ("counts-first.txt", {}, 4, "01 21 31", 0),
        ("counts-first.txt", {"skip": 0, "columns": [1, 2]}, 5, "43 01 21 31", 0),
        ("title-like-a-row.txt", {"skip": 1}, 3, "12 32", 0),
        ("signed.csv", {}, 4, "12 32", 3),
        ("signed.csv", {"weight": "none"}, 4, "12 32 19 29 39", 0),
        ("zero-ties.csv", {}, 3, "12 32", 4),
        ("out.konect-dynamic", {}, 3, "13 23", 2),
        ("nested.graphml", {}, 5, "ab cd db", 0),
        ("directed-1.graphml", {}, 3, "ab cb", 0),
        ("gephi-namespace.gexf", {}, 3, "ab cb", 0),
        ("list-attribute.gexf", {}, 3, "ab cb", 0),
        ("directed-edges.gexf", {}, 3, "ab cb", 0),
        ("contacts.dat", {}, 3, "12 32", 0),
    ],
)
def test_a_sample_gives_its_graph(name, options, users, edges, non_ties):
    network = read_network(SAMPLES / name, "follows", **options)
    assert (network.users, follows(network)) == (users, pairs(edges))
    assert network.non_ties_dropped == non_ties


def test_nodexl():
    network = read_network(SAMPLES / "nodexl.csv", "follows")
    assert follows(network) == {("ann", "bob"), ("cy", "bob")}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("labelled-matrix.csv", "adjacency matrix"),
        ("weighted-matrix.csv", "adjacency matrix"),
        ("adjacency-list.csv", "which two columns"),
        ("time-first.txt", "which two columns"),
        ("title-like-a-row.txt", "line 1 .* skip = 1"),
        ("float-ids.csv", "rounded as a float"),
        ("two-graphs.graphml", "more than one graph"),
        ("type-mutual.csv", "line 2 is undirected and line 3 is not"),
        ("mixed.gml", r"\['b', 'c'\] is undirected"),
    ],
)
def test_a_sample_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        read_network(SAMPLES / name, "follows")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n0,1,0\n0,0,1\n1,1,0\n", "which two"),
        ("0,1,2\n0,1,0\n0,0,1\n1,1,0\n", "adjacency matrix"),
        ("1,0,1,0\n2,0,0,1\n3,1,1,0\n", "adjacency matrix"),
        (",a,b\na,0,1\nb,1,0\n", "adjacency matrix"),
        ("1 2 3\n2 4 5\n3 6 7\n4 1 2\n5 1 3\n", "which two"),
        ("user,friend1,friend2\nann,bob,cy\n", "which two"),
        ("ann: bob\nbob: cy\nann: cy\n", "adjacency list"),
        ('user,follows\nann,"bob,cy"\nbob,cy\ncy,ann\n', "line 2: 'bob,cy' .* adjacency list"),
        ("20 7 8\n20 8 9\n40 9 7\n40 7 9\n60 8 7\n", "which two"),
        ("2024-01-01,ann,bob\n2024-01-02,bob,cy\n", "columns"),
        ("ann follows bob\nbob follows cy\n", "which two"),
        ("4 3\n1 2\n3 2\n4 2\n", "counts of users and edges"),
        ("4 4 3\n1 2 1\n3 2 1\n4 2 1\n", "counts of users and edges"),
        ("4 3\n0 1 0.1\n2 1 0.2\n3 1 0.1\n", "skip = 1"),
        ("Export 2\n1 2\n3 2\n", "a title"),
        (",1,2\n,2,3\n,3,4\n,4,1\n,4,2\n", "an id is missing"),
        ("u,v\na,b\nb,c\n", "a header"),
        ("from,to\n1,2\n2.0,3\n", "line 3: '2.0'"),
        ("from,to,retweets\n1,2,0\n", "line 2: 'retweets' is 0, which may mean no tie"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 1\n1 2 1\n", r"\.mtx"),
    ],
)
def test_others_of_their_kinds_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "follows")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("who,whom\na,b\nc,b\n", {"columns": ["Who", "WHOM"]}),
        ("Report\ntopic;whom;who\nx;b;a\ny;b;c\n", {"columns": ["who", "whom"]}),
        ("# who whom\na b\nc b\n", {"columns": ["who", "whom"]}),
        ("target,source\na,b\nc,b\n", {"columns": [1, 2]}),
        ("b,likes,a\nb,likes,c\n", {"columns": [3, 1]}),
        (",a,b\n,c,b\n", {"columns": [2, 3]}),
        ("a:b\nc:b\n", {"separator": ":"}),
        ("a^b\n# note\nc^b\n", {"separator": "^"}),
        ("from\tto\tnote\na\tb\tx,y\nc\tb\tx,y\n", {"separator": "Tab"}),
        ('x,y\n"an open quote\na,b\nc,b\n', {"skip": 2}),
        ("from,to,retweets\na,b,1\nc,b,2\nb,a,0\n", {"weight": "retweets"}),
    ],
)
def test_options_settle_what_is_unclear(read, text, options):
    assert follows(read(text, "follows", **options)) == pairs("ab cb")


def test_columns_keep_the_direction_of_their_names(read):
    for columns in (["fan", "leader"], ["leader", "fan"]):
        assert follows(read("leader,fan\nb,a\n", columns=columns)) == pairs("ab")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("e.csv", {"columns": ["form", "to"]}, "no column .*'form'; did you mean 'from'"),
        ("e.csv", {"columns": [0, 1]}, "position from 1 to 3"),
        ("e.csv", {"columns": [1, "from"]}, "column 1 twice"),
        ("e.csv", {"columns": [1, 2, 3]}, "more than the two"),
        ("e.csv", {"columns": "from,to"}, "list two or more"),
        ("e.csv", {"separator": "::"}, "one sign"),
        ("e.csv", {"separator": ";"}, "only one value"),
        ("e.csv", {"skip": -1}, "number of lines"),
        ("e.csv", {"skip": 10**15}, "no rows"),
        ("e.csv", {"weight": "to"}, "column of users"),
        ("e.csv", {"weight": "size"}, "no column or attribute 'size'"),
        ("e.parquet", {"skip": 0}, "skip does not apply to Parquet"),
        ("e.xlsx", {"separator": ","}, "separator does not apply to a workbook"),
        ("e.gml", {"columns": [1, 2]}, "columns does not apply to GML"),
        ("e.mtx", {"skip": 1}, "skip does not apply to Matrix Market"),
    ],
)
def test_an_option_that_cannot_apply_is_an_error(read, name, options, message):
    with pytest.raises(InputError, match=message):
        read("from,to,x\n1,2,3\n", "follows", name, **options)


def test_each_choice_of_options_is_read_for_itself(tmp_path):
    (tmp_path / "e.csv").write_text("1,2,3\n4,5,6\n7,8,9\n")
    inputs = Inputs(tmp_path)
    read = [
        follows(NetworkFile.model_validate(table, context=inputs).sample)
        for options in ({"columns": [1, 2]}, {"columns": [1, 3]}, {"columns": [1, 3], "skip": 1})
        for table in [{"path": "e.csv", "edges": "follows", **options}]
    ]
    assert read == [pairs("12 45 78"), pairs("13 46 79"), pairs("46 79")]


@pytest.mark.parametrize(
    "text",
    [
        "a b 1\nc b 0,5\nb a -2\na c 0\n",
        "a b {'weight': 1}\nc b {}\nb a {'weight': np.float64(-2.0)}\na c {'sign': -1}\n",
        "from,to,weight,sign\na,b,1,+\nc,b,2,+\nb,a,3,-\na,c,0,+\n",
        "from,to,sign,date\na,b,1,2024-03-01\na,b,-1,2024-02-01\na,b,1,2024-01-01\nc,b,1,2024-01-01\n",
        "% asym dynamic\na b +1\na b -1\na b +1\nc b +1\n",
        "from,to,sign\nb,a,-1\nb,a,1\na,b,1\nc,b,1\n",
    ],
)
def test_non_ties_and_what_they_remove_are_dropped(read, text):
    network = read(text, "follows")
    assert (follows(network), network.non_ties_dropped) == (pairs("ab cb"), 2)


@pytest.mark.parametrize("text", ["from,to,key\na,b,0\nc,b,0\n", "a b 0\nc b 2797\n"])
def test_a_key_or_a_time_of_zero_is_a_tie(read, text):
    assert follows(read(text, "follows")) == pairs("ab cb")


@pytest.mark.parametrize("attribute", ["weight", "sign"])
@pytest.mark.parametrize("suffix", ["graphml", "gexf", "gml", None])
def test_graphs_drop_non_ties_too(tmp_path, suffix, attribute):
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("a", "b", 1), ("b", "c", 0), ("c", "a", -1)], attribute)
    table = {"graph": graph}
    if suffix:
        table = {"path": tmp_path / f"g.{suffix}"}
        getattr(nx, f"write_{suffix}")(graph, table["path"])
    network = Setting.of(network=table | {"edges": "follows"}).network.sample
    assert (network.users, follows(network), network.non_ties_dropped) == (3, pairs("ab"), 2)


def test_a_value_of_zero_in_a_graph_needs_a_word():
    graph = nx.Graph([("a", "b", {"value": 0}), ("b", "c", {"value": 1})])
    with pytest.raises(InputError, match="the edge from 'a' to 'b': 'value' is 0"):
        Network.from_networkx(graph)
    assert [Network.from_networkx(graph, weight=w).edges for w in ("value", "none")] == [2, 4]


def test_columns_in_parquet_and_workbooks(read):
    frame = pd.DataFrame({"x": ["b", "b"], "tags": [[1], [2]], "y": ["a", "c"]})
    book = workbook(Data=[["my", "own", "title"], ["b", "z", "a"], ["b", "z", "c"]])
    assert follows(read(frame.to_parquet(), "follows", "e.pq", columns=["y", 1])) == pairs("ab cb")
    assert follows(read(book, "follows", "e.xlsx", columns=[3, 1], skip=1)) == pairs("ab cb")
