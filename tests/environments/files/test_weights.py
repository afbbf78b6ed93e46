import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from adcascade.environments import InputError, Network, Setting

NODES = "node [ id 1 ] node [ id 2 ] node [ id 3 ]"
GML = f"graph [ directed 1 {NODES} edge [ source 1 target 2 value 25e-2 ] ]"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("3 2 0,5\n1 2 0,25\n1 2 0,25\n2 2 x\n", {}),
        ("from,to,Edge Weight (%)\n3,2,50\n1,2,25\n", {}),
        ("from,to,year,messages\n3,2,2020,0.5\n1,2,2021,0.25\n", {}),
        ("from,to,probability,weight\n3,2,1,0.5\n1,2,1,0.25\n", {}),
        ("from,to,weight,share\n3,2,0,50%\n1,2,x,25%\n", {"weight": "Share"}),
        ("3 2 1700000000 0.5\n1 2 1700000001 0.25\n", {}),
        ("3 2 7 0.5\n1 2 7 0.25\n", {"weight": 4}),
        ("3 2 {'a': 'x, y', 'p': np.float64(0.5)}\n# note\n1 2 {'p': 0.25, 'a': 1}\n", {}),
        ('3 2 {"size": 0.5}\n1 2 {"size": 0.25}\n', {"weight": "size"}),
        ("from,to,weight\n3,2,0.5,,\n1,2,0.25\n", {}),
    ],
)
def test_where_a_table_has_its_weights(read, text, options):
    network = read(text, "follows", **options)
    assert network.weights.tolist() == network.weights_as_chances.tolist() == [0.25, 0.5]


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n",
        "1 2 1700000040\n3 2 1700000020\n",
        "1 2 1700000040123\n3 2 1700000020123\n",
        "1 2 20240131\n3 2 20230131\n",
        "1 2 2011\n3 2 2004\n",
        "1 2 0\n3 2 2797\n",
        "from,to,created_at\n1,2,5\n",
        "no,from,to\n0,1,2\n1,3,2\n",
        "from,to,id\n1,2,5\n",
        "from,to,sign\n1,2,1\n",
        "from,to,kind\n1,2,friend\n",
    ],
)
def test_times_ids_and_signs_are_no_weights(read, text):
    network = read(text, "follows")
    assert not network.has_weights
    with pytest.raises(InputError, match="has no weights"):
        _ = network.weights


def test_a_date_or_an_index_in_parquet_is_no_weight(read):
    frame = pd.DataFrame({"from": [1], "to": [2], "x": pd.to_datetime(["2024-01-31"])}, index=[0])
    assert not read(frame.to_parquet(index=True), "follows", "e.parquet").has_weights


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,b,0.5\n\nc,b,\n", "line 4: .* missing"),
        ("a,a,x\na,b,0.5\nc,b,NaN\n", "line 4: .* unreadable"),
        ('a,b,5\nc,b,"1,200"\n', "line 3: .* unreadable"),
        ("a,b,0.5\nc,b,1\nb,a,0.25\n", "line 2 has the weight 0.5, but line 4 .* 0.25"),
    ],
)
def test_a_fault_waits_until_the_weights_are_used(read, rows, message):
    network = pickle.loads(pickle.dumps(read("from,to,weight\n" + rows, "mutual")))
    assert network.has_weights
    assert [data for _, _, data in network.to_networkx().edges(data=True)] == [{}] * 4
    for name in ("weights", "weights_as_chances"):
        with pytest.raises(InputError, match=rf"edges\.csv: {message}"):
            getattr(network, name)


def test_a_weight_above_one_is_no_chance(read):
    network = read("from,to,weight\nc,b,1\na,b,3\n", "follows")
    assert network.weights.tolist() == [3, 1]
    with pytest.raises(InputError, match=r"edges\.csv: line 3: the weight 3.0 .* not a chance"):
        _ = network.weights_as_chances


def test_the_value_of_gml_counts_only_if_named(read):
    assert not read(GML, "follows", "g.gml").has_weights
    assert read(GML, "follows", "g.gml", weight="value").weights.tolist() == [0.25]
    with pytest.raises(InputError, match="no column or attribute 'valeu'; did you mean 'value'"):
        read(GML, "follows", "g.gml", weight="valeu")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.net", "*Vertices 3\n*Arcs\n1 2 0,5\n3 2\n"),
        (
            "g.gexf",
            '<gexf><graph defaultedgetype="directed"><edges><edge source="1" target="2" '
            'weight="0.5"/><edge source="3" target="2"/></edges></graph></gexf>',
        ),
        (
            "g.graphml",
            '<graphml><key id="d" for="edge" attr.name="weight"><default>1</default></key>'
            '<graph edgedefault="directed"><edge source="1" target="2"><data key="d">50%</data>'
            '</edge><edge source="3" target="2"/></graph></graphml>',
        ),
    ],
)
def test_a_format_may_have_a_default_weight(read, name, text):
    assert read(text, "follows", name).weights.tolist() == [0.5, 1]


@pytest.mark.parametrize(
    "table",
    [
        {"graph": nx.karate_club_graph()},
        {"generator": "karate_club_graph"},
        {"kind": lambda rng: nx.karate_club_graph()},
    ],
)
def test_a_graph_keeps_its_weights_both_ways(table):
    network = Setting.of(network=table).network.sample
    expected = nx.to_scipy_sparse_array(nx.karate_club_graph())
    expected.sort_indices()
    assert network.weights.tolist() == expected.data.tolist()
    assert not Setting.of(network=table | {"weight": "none"}).network.sample.has_weights


def test_a_fault_in_a_graph_names_the_edge():
    network = Network.from_networkx(nx.Graph([("a", "b", {"weight": 1}), ("b", "c")]))
    with pytest.raises(InputError, match=r"the edge from 'b' to 'c': .* missing"):
        _ = network.weights


def test_weights_travel_and_change_the_digest():
    def build(weights):
        return Network.from_edges("abc", np.array([2, 0]), np.array([1, 1]), "follows", weights)

    network = pickle.loads(pickle.dumps(build(np.array([1, 2])).with_influencers(1)))
    assert (network.weights.dtype, network.weights.tolist()) == (np.float64, [2, 1])
    assert len({build(w).digest for w in (None, [1, 2], [1.0, 2.0], [2, 1], [1, np.nan])}) == 4
    assert build([0, 0]).weights.size == 0
    with pytest.raises(InputError, match="one for each edge"):
        build([1])
