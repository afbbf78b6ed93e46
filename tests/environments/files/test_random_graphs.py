"""Random graphs come back right from every documented form, and never wrong from the others."""

import bz2
import gzip
import io
import json
from contextlib import suppress

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import mmwrite

from adcascade.environments import InputError
from adcascade.environments.files import read_network

from .forms import follows, workbook, zipped

NAMINGS = [
    [str(n) for n in range(101, 109)],
    [f"user{n}" for n in range(11, 19)],
    ["ann", "bob", "cy", "José", "李", "NA", "007", "di"],
]


@st.composite
def graphs(draw):
    """A chain through all users, so that the first row's names come again, and some more edges."""
    names = draw(st.permutations(draw(st.sampled_from(NAMINGS))))[: draw(st.integers(4, 8))]
    graph = nx.path_graph(names, nx.DiGraph)
    graph.add_edges_from(e[:2] for e in draw(st.lists(st.permutations(names), max_size=12)))
    for _, _, data in graph.edges(data=True):
        data["weight"] = draw(st.integers(1, 99)) / 100
    return graph


def text(rows, separator=",", top=""):
    return top + "".join(separator.join(map(str, row)) + "\n" for row in rows)


def weighted(graph):
    return list(graph.edges(data="weight"))


def headed(graph):
    return [("source", "target", "weight"), *weighted(graph)]


def written(write, thing):
    content = io.BytesIO()
    write(thing, content)
    return content.getvalue()


def matrix(graph, weight=None):
    return nx.to_pandas_adjacency(graph, weight=weight, dtype=float if weight else int)


def signed(graph):
    others = [(a, b, -(n % 2)) for n, (a, b) in enumerate(nx.non_edges(graph))]
    return [(a, b, 1) for a, b in graph.edges] + sorted(others)


def stamped(rows):
    return [(*row, 1_700_000_000 + 20 * n) for n, row in enumerate(rows)]


def removals(graph):
    gone = sorted(nx.non_edges(graph))
    return [(*e, "+1") for e in [*graph.edges, *gone]] + [(*e, "-1") for e in gone]


WEIGHTED = {
    "header.csv": lambda g: text(headed(g)),
    "title.csv": lambda g: text(headed(g), ";", "\ufeffMy export\n\n").replace(".", ","),
    "percent.psv": lambda g: text(
        ((f"{w:.0%}", b, a) for a, b, w in weighted(g)), "|", "Probability|TO|FROM\n"
    ),
    "third.txt": lambda g: text(weighted(g), " "),
    "out.konect": lambda g: text(stamped(weighted(g)), " ", "% asym posweighted\n"),
    "gephi.csv": lambda g: text(
        ((a, b, "Directed", n, w) for n, (a, b, w) in enumerate(weighted(g))),
        top="Source,Target,Type,Id,Weight\n",
    ),
    "pandas.csv": lambda g: nx.to_pandas_edgelist(g).to_csv(),
    "networkx.edgelist": lambda g: written(nx.write_edgelist, g),
    "e.csv.gz": lambda g: gzip.compress(text(headed(g)).encode()),
    "e.csv.bz2": lambda g: bz2.compress(text(headed(g)).encode()),
    "e.zip": lambda g: zipped({"d/e.gml": written(nx.write_gml, g), "d/README.txt": "x"}),
    "e.xlsx": lambda g: workbook(Data=[["A title"], [], *headed(g)]),
    "e.parquet": lambda g: nx.to_pandas_edgelist(g).to_parquet(),
    "g.graphml": lambda g: written(nx.write_graphml, g),
    "g.gexf": lambda g: written(nx.write_gexf, g),
    "g.gml": lambda g: written(nx.write_gml, g),
    "g.net": lambda g: written(nx.write_pajek, g),
    "g.json": lambda g: json.dumps(nx.node_link_data(g, edges="edges")),
    "d3.json": lambda g: json.dumps(nx.node_link_data(g, edges="links")),
    "g.mtx": lambda g: written(lambda m, f: mmwrite(f, m, symmetry="general"), sparse(g)),
}
UNWEIGHTED = {
    "plain.txt": lambda g: text(g.edges, " "),
    "windows.csv": lambda g: text(g.edges).replace("\n", "\r\n\r\n"),
    "snap.txt": lambda g: text(g.edges, "\t", "# Directed graph\n# FromNodeId\tToNodeId\n"),
    "stamped.txt": lambda g: text(stamped(g.edges), " "),
    "dated.csv": lambda g: text((("2024-01-31", *e) for e in g.edges), top="date,from,to\n"),
    "signed.csv": lambda g: text(signed(g), top="source,target,sign\n"),
    "out.dynamic": lambda g: text(stamped(removals(g)), " ", "% asym dynamic\n"),
}
OTHERS = {
    "matrix.csv": lambda g: matrix(g).to_csv(header=False, index=False),
    "weighted-matrix.csv": lambda g: matrix(g, "weight").to_csv(header=False, index=False),
    "labelled-matrix.csv": lambda g: matrix(g).to_csv(),
    "top-labels.csv": lambda g: matrix(g).to_csv(index=False),
    "left-labels.csv": lambda g: matrix(g).to_csv(header=False),
    "matrix.parquet": lambda g: matrix(g).to_parquet(),
    "lists.txt": lambda g: "\n".join(nx.generate_adjlist(g)),
    "full-lists.txt": lambda g: text(([a, *g[a]] for a in g if g[a]), " "),
    "padded-lists.csv": lambda g: text([a, *g[a], *[""] * 8][: len(g)] for a in g if g[a]),
    "colon-lists.txt": lambda g: text(([f"{a}:", *g[a]] for a in g if g[a]), " "),
    "cell-lists.csv": lambda g: text(([a, ";".join(g[a])] for a in g if g[a]), top="from,to\n"),
    "signed.txt": lambda g: text(signed(g), " "),
    "signed-stamped.csv": lambda g: text(stamped(removals(g))),
    "time-first.txt": lambda g: text(((t, a, b) for a, b, t in stamped(g.edges)), "\t"),
    "weight-first.txt": lambda g: text(((w, a, b) for a, b, w in weighted(g)), " "),
    "numbered.csv": lambda g: text((n, *e) for n, e in enumerate(g.edges)),
    "titled.txt": lambda g: text(g.edges, " ", "Export 2024\n"),
}


def sparse(graph):
    return nx.to_scipy_sparse_array(graph, format="coo")


def round_trip(folder, name, write, graph):
    """The network that was read, and the graph under the ids that it should have."""
    content = write(graph)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    if name.endswith(".mtx"):
        graph = nx.relabel_nodes(graph, {node: str(n) for n, node in enumerate(graph, 1)})
    return read_network(folder / name, "follows"), graph


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("forms")


@pytest.mark.parametrize("name", WEIGHTED | UNWEIGHTED)
@settings(max_examples=12)
@given(graphs())
def test_a_documented_form_comes_back_right(folder, name, graph):
    network, graph = round_trip(folder, name, (WEIGHTED | UNWEIGHTED)[name], graph)
    assert (set(network.ids), follows(network)) == (set(graph), set(graph.edges))
    expected = {(b, a, w if name in WEIGHTED else None) for a, b, w in weighted(graph)}
    assert set(weighted(network.to_networkx())) == expected
    assert network.has_weights == (name in WEIGHTED)


@pytest.mark.parametrize("name", OTHERS)
@settings(max_examples=20)
@given(graphs())
def test_another_form_comes_back_right_or_is_refused(folder, name, graph):
    with suppress(InputError):
        network, graph = round_trip(folder, name, OTHERS[name], graph)
        assert (set(network.ids), follows(network)) == (set(graph), set(graph.edges))
