"""Read Pajek, through networkx.

networkx reads one section of edges rightly, and wants every vertex listed under a label of its
own. So it gets the file in that form.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import networkx as nx

from ...support.errors import InputError
from ..limits import check_claim
from ..opening import open_text

_VERTEX = re.compile(r'(\d+)(?:\s+(?:"([^"]*)"|(\S+)))?')
_EDGE = re.compile(r"(\d{1,18})\s+(\d{1,18})(?:\s+([-+.\d][-+.,%\w]{0,50}))?(?:\s|$)")
_SECTIONS = {"*arcs": 1, "*arcslist": 1, "*matrix": 1, "*edges": 0, "*edgeslist": 0}


def parse_pajek(path: Path) -> nx.MultiDiGraph:
    with open_text(path, cost=60) as file:
        text = file.read()
    labels: dict[str, str | None] = {}
    edges, section, matrix_row = [], "", 0
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith("%"):
            continue
        if line.startswith("*"):
            section, matrix_row = line.split()[0].lower(), 0
            if section == "*vertices" and not labels:
                check_claim(count := int(line.split()[1]), len(text))
                labels = dict.fromkeys(map(str, range(1, count + 1)))
            elif section != "*network" and section not in _SECTIONS:
                raise InputError(f"line {number} starts {section[:20]}; keep only one network")
        elif section == "*vertices" and (vertex := _VERTEX.match(line)) and vertex[1] in labels:
            labels[vertex[1]] = vertex[2] or vertex[3]
        else:
            matrix_row += 1
            for edge in map(_EDGE.match, _listed(section, line, matrix_row)):
                if not (edge and section in _SECTIONS and edge[1] in labels and edge[2] in labels):
                    raise InputError(
                        f"line {number} ({line[:60]!r}) does not fit the {len(labels):,} "
                        "*Vertices of this Pajek file; correct it"
                    )
                edges.append((edge[1], edge[2], edge[3], _SECTIONS[section]))
    weighted = any(weight for _, _, weight, _ in edges)
    # As an attribute, a weight stays text, which may be 0,5 or 50%. Pajek's default is 1.
    arcs = (
        f"{a} {b} - directed {directed}" + f" weight {weight or 1}" * weighted
        for a, b, weight, directed in edges
    )
    graph = nx.parse_pajek(["*vertices 0", "*arcs", *arcs])
    graph.add_nodes_from((vertex, {"label": label}) for vertex, label in labels.items())
    return graph


def _listed(section: str, line: str, matrix_row: int) -> Iterator[str]:
    """The edges of a line, each as "a b" or "a b weight"."""
    if section.endswith("list"):
        first, *others = line.split()
        yield from (f"{first} {other}" for other in others)
    elif section == "*matrix":
        cells = enumerate(line.split(), 1)
        yield from (f"{matrix_row} {column} {cell}" for column, cell in cells if float(cell))
    else:
        yield line
