"""Read GraphML, GEXF and GML, through networkx."""

from __future__ import annotations

import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from ..network import Direction, Network, id_order
from ..support.errors import InputError
from .direction import Claim, settle_direction
from .opening import format_of, one_line, open_bytes, open_text

if TYPE_CHECKING:
    import networkx as nx

GRAPH_FORMATS = {".graphml": "GraphML", ".gexf": "GEXF", ".gml": "GML"}
# What networkx lets out on a malformed file, besides its own error. XML's is a SyntaxError.
_MALFORMED = (SyntaxError, ValueError, LookupError, TypeError, AttributeError)


def read_graph(path: Path, edges: Direction | None) -> Network:
    import networkx as nx

    kind = GRAPH_FORMATS[format_of(path)]
    try:
        with warnings.catch_warnings(action="ignore"):  # about attributes, which are not used
            graph = _parse(path, kind)
    except UnicodeDecodeError:
        raise
    except (nx.NetworkXError, *_MALFORMED) as error:
        raise InputError(f"this is not valid {kind} ({one_line(error)}); export it again") from None

    claims = [] if graph.is_directed() else [Claim("mutual", "the undirected graph")]
    names = sorted(zip(graph, _names(graph, kind), strict=True), key=lambda pair: id_order(pair[1]))
    return Network.from_networkx(graph, settle_direction(edges, claims), dict(names))


def _parse(path: Path, kind: str) -> nx.Graph:
    import networkx as nx

    if kind == "GML":
        with open_text(path) as file:
            # networkx refuses a repeated edge unless the file calls itself a multigraph.
            text = re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", file.read(), count=1)
        return nx.parse_gml(text, label=None)
    with open_bytes(path) as xml:
        return nx.read_gexf(xml) if kind == "GEXF" else nx.read_graphml(xml)


def _names(graph: nx.Graph, kind: str) -> list[str]:
    """GML's ids are mere numbers, so its labels name the users if they tell them all apart."""
    labels = [str(label) for _, label in graph.nodes(data="label") if label is not None]
    return labels if kind == "GML" and len(set(labels)) == len(graph) else list(map(str, graph))
