"""Read the nodes and edges of GraphML and GEXF.

networkx's readers pass over nested graphs and an edge's own direction, and fail on attributes and
namespaces that play no part here.
"""

from pathlib import Path

import networkx as nx

from ...support.errors import InputError
from ..opening import open_bytes
from .xml_stream import walk_xml

_UNDIRECTED = {"undirected", "mutual", "false", "0"}


def parse_xml_graph(path: Path) -> nx.MultiDiGraph:
    builder = _Builder()
    with open_bytes(path, cost=15) as file:
        walk_xml(file, builder.on_element, builder.on_text)
    if not builder.directed_at:
        raise ValueError("it has no graph")
    edges = [data for _, _, data in builder.graph.edges(data=True)]
    defaults = {name: "".join(parts) for name, parts in builder.defaults.items()}
    for data in edges:
        data.update(defaults | {n: "".join(v) if type(v) is list else v for n, v in data.items()})
    if builder.is_gexf and any("weight" in data for data in edges):
        for data in edges:
            data.setdefault("weight", 1)  # GEXF's default, which Gephi leaves out
    return builder.graph


class _Builder:
    def __init__(self) -> None:
        self.graph: nx.MultiDiGraph = nx.MultiDiGraph()
        self.is_gexf = False
        self.directed_at: dict[int, bool] = {}  # the default of the graph at each depth
        self.names: dict[str, str] = {}  # of the edges' attributes, by their ids
        self.defaults: dict[str, list[str]] = {}
        self.declares_edges = False
        self.declared: str | None = None
        self.edge: dict = {}
        self.text: list[str] = []  # the parts of the value that is being read

    def on_element(self, inside: list[str], tag: dict[str, str]) -> None:
        match inside[-3:]:
            case ["gexf"]:
                self.is_gexf = True
            case [*_, "graphml" | "gexf" | "node" | "edge", "graph"]:
                self._open_graph(len(inside), tag)
            case [*_, "graph" | "nodes", "node"]:
                self.graph.add_node(tag["id"])
            case [*_, "graph" | "edges", "edge"]:
                self._add_edge(2 if self.is_gexf else len(inside) - 1, tag)
            case [*_, "graph", "hyperedge"]:
                raise InputError("it has hyperedges; give each edge two ends")
            case [*_, "attributes"]:
                self.declares_edges = tag.get("class") == "edge"
            case [*_, "attributes", "attribute"]:
                self._declare(self.declares_edges, tag["id"], tag.get("title"))
            case ["graphml", "key"]:
                for_edges = tag.get("for", "all") in ("edge", "all")
                self._declare(for_edges, tag["id"], tag.get("attr.name"))
            case [*_, "key" | "attribute", "default"]:
                self.text = self.defaults.setdefault(self.declared, []) if self.declared else []
            case [*_, "edge", "data"]:
                self.text = self._value(tag["key"])
            case ["edge", "attvalues", "attvalue"]:
                self._value(tag.get("for") or tag["id"]).append(tag.get("value", ""))

    def on_text(self, inside: list[str], text: str) -> None:
        if inside[-2:] in (["edge", "data"], ["key", "default"], ["attribute", "default"]):
            self.text.append(text)

    def _open_graph(self, depth: int, tag: dict[str, str]) -> None:
        if depth == 2 and self.directed_at:
            raise InputError("it holds more than one graph; keep one")
        kind = tag.get("defaultedgetype", "undirected") if self.is_gexf else tag.get("edgedefault")
        self.directed_at[depth] = str(kind).lower() not in _UNDIRECTED
        self.graph.graph.setdefault("directed", self.directed_at[depth])

    def _add_edge(self, depth: int, tag: dict[str, str]) -> None:
        kind = tag.get("type" if self.is_gexf else "directed")
        directed = kind.lower() not in _UNDIRECTED if kind else self.directed_at[depth]
        ends = tag["source"], tag["target"]
        self.edge = self.graph.edges[*ends, self.graph.add_edge(*ends, directed=directed)]
        if "weight" in tag:
            self.edge["weight"] = tag["weight"]

    def _declare(self, for_edges: bool, key: str, name: str | None) -> None:
        self.declared = (name or key) if for_edges else None
        if self.declared:
            self.names[key] = self.declared

    def _value(self, key: str) -> list[str]:
        """Where the text of an attribute goes. Values that change over time make no number."""
        name = self.names.get(key, key)
        if name == "directed":
            return []
        if type(self.edge.get(name)) is list:
            self.edge[name].append(" ")
        else:
            self.edge[name] = []
        return self.edge[name]
