"""Read a follower network from a file of any supported format."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..network import Direction, Network
from ..support.columns import Column
from ..support.errors import InputError
from ..support.paths import as_path
from .edge_list import read_edge_list
from .formats.matrix_market import read_matrix_market
from .opening import format_of, reading
from .options import Options
lazy from .formats.graphs import read_graph

_GRAPHS = {".graphml": "GraphML", ".gexf": "GEXF", ".gml": "GML", ".json": "node-link JSON"}
_GRAPHS |= {".net": "Pajek", ".paj": "Pajek", ".pajek": "Pajek"}
# Some of their lines would pass for edges.
_OTHER_FORMATS = {".adjlist", ".adj", ".dot", ".gv", ".gdf", ".dl", ".metis", ".jsonl", ".xml"}


def read_network(
    path: Path,
    edges: Direction | None = None,
    *,
    columns: Sequence[Column] | None = None,
    separator: str | None = None,
    skip: int | None = None,
    weight: Column | None = None,
) -> Network:
    """Read an edge list or a graph file, packed or not.

    Parameters
    ----------
    path
        The file. Its extension tells the format, and an unknown one means a text edge list.
    edges
        What an edge "a b" means. It may be left out if the file says so, and must then agree.
    columns
        The columns of a and b, by name or by position from 1.
    separator, skip
        What stands between the values of a text file, and how many lines to pass over first.
    weight
        The column or attribute of the weights, or "none".

    Returns
    -------
    Network
        Without influencers. Users are in `id_order`, whatever the order of the rows.
    """
    path, options = as_path(path), Options(columns, separator, skip)
    with reading(path):
        network = _read(path, edges, options, weight)
    return replace(network, weighting=network.weighting and network.weighting.in_file(str(path)))


def _read(path: Path, edges: Direction | None, options: Options, weight: Column | None) -> Network:
    if (suffix := format_of(path)) in _OTHER_FORMATS:
        raise InputError(f"{suffix} files are not read; export an edge list (.csv) or .graphml")
    if suffix == ".mtx":
        options.allow_only("Matrix Market")
        return read_matrix_market(path, edges, weight)
    if suffix in _GRAPHS:
        options.allow_only(_GRAPHS[suffix])
        return read_graph(path, _GRAPHS[suffix], edges, weight)
    return read_edge_list(path, edges, options, weight)
