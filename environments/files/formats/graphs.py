"""Read the formats that list nodes and edges.

Each parser gives a graph whose edges point as they were written. The attribute `directed`, of an
edge or else of the graph, tells whether that means anything.
"""

import json
import re
from pathlib import Path

import networkx as nx

from ...network import Direction, Network, id_order
from ...support.columns import Column
from ...support.errors import InputError
from ..direction import Claim, settle_direction
from ..opening import open_text, parsing
from .pajek import parse_pajek
from .xml_graphs import parse_xml_graph


def read_graph(path: Path, kind: str, edges: Direction | None, weight: Column | None) -> Network:
    parsers = {"GML": _parse_gml, "node-link JSON": _parse_json, "Pajek": parse_pajek}
    with parsing(kind):
        graph = parsers.get(kind, parse_xml_graph)(path)
    name_of = dict(zip(graph, _names(graph), strict=True))
    names = dict(sorted(name_of.items(), key=lambda pair: id_order(pair[1])))
    default = graph.graph.get("directed", True)
    examples = {
        _is_set(flag): (a, b) for a, b, flag in graph.edges(data="directed", default=default)
    }
    if len(examples) > 1:
        undirected, directed = ([names[end] for end in examples[flag]] for flag in (False, True))
        raise InputError(
            f"the edge {undirected} is undirected and {directed} is not; "
            "write an undirected edge as two directed ones"
        )
    is_directed = next(iter(examples), _is_set(default))
    claims = [] if is_directed else [Claim("mutual", "the undirected graph")]
    return Network.from_networkx(graph, settle_direction(edges, claims), names, weight)


def _is_set(flag: object) -> bool:
    return str(flag).lower() not in ("0", "false")


def _parse_gml(path: Path) -> nx.Graph:
    with open_text(path, cost=20) as file:
        # networkx would read 1e-05 as the number 1 and an attribute e.
        text = re.sub(
            r'"[^"\n]*"|(?<=\s)(-?\d+)(?=[eE][-+]?\d+\s)',
            lambda found: f"{found[1]}.0" if found[1] else found[0],
            file.read(),
        )

    def parse(keys: str) -> nx.Graph:
        return nx.parse_gml(re.sub(r"\bgraph\s*\[", rf"\g<0> {keys} ", text, count=1), label=None)

    graph = parse("multigraph 1")  # or else a repeated edge is refused
    is_directed = graph.is_directed()
    if not is_directed and any(flag for _, _, flag in graph.edges(data="directed")):
        graph = parse("multigraph 1 directed 1")
    graph.graph["directed"] = is_directed
    return graph


def _parse_json(path: Path) -> nx.Graph:
    with open_text(path, cost=30) as file:
        data = json.load(file)
    keys = [key for key in ("edges", "links") if isinstance(data, dict) and key in data]
    if len(keys) != 1 or "nodes" not in data:
        raise ValueError('it needs "nodes", and either "edges" or "links"')
    flags = {"directed": True, "multigraph": True, "graph": {}}
    declared = nx.node_link_graph(data | flags | {keys[0]: []}, edges=keys[0])
    if len(declared) != len(data["nodes"]):
        raise InputError("two nodes have the same id; give each its own")
    graph = nx.node_link_graph(data | flags, edges=keys[0])
    if strangers := [node for node in graph if node not in declared]:
        raise InputError(f"an edge ends at {strangers[0]!r:.60}, which is no node's id; add it")
    # D3's nodes may have no id, and its edges then count them from 0.
    labels = [None if "id" in node else node.get("name") for node in data["nodes"]]
    nx.set_node_attributes(graph, dict(zip(graph, labels, strict=True)), "label")
    graph.graph["directed"] = data.get("directed", True)
    return graph


def _names(graph: nx.Graph) -> list[str]:
    """Where ids are mere numbers, labels name the users if they tell them all apart."""
    labels = [str(label) for _, label in graph.nodes(data="label") if label is not None]
    return labels if len(set(labels)) == len(graph) else list(map(str, graph))
