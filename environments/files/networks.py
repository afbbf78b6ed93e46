"""Read a follower network from a file of any supported format."""

from pathlib import Path

from ..network import Direction, Network
from ..support.errors import InputError
from .edge_list import read_edge_list
from .graph_formats import GRAPH_FORMATS, read_graph
from .opening import format_of, reading

# Some of their lines would pass for edges.
_OTHER_FORMATS = {".mtx", ".net", ".adjlist", ".dot", ".gv", ".gdf", ".json", ".jsonl", ".xml"}


def read_network(path: Path, edges: Direction | None = None) -> Network:
    """Read an edge list (text or Parquet), GraphML, GEXF or GML, gzipped or not.

    Parameters
    ----------
    path
        The file. Its extension tells the format, and an unknown one means a text edge list.
    edges
        What an edge "a b" means. It may be left out if the file says so, and must then agree.

    Returns
    -------
    Network
        Without influencers. Users are in `id_order`, whatever the order of the rows.
    """
    path = Path(path)
    with reading(path):
        if format_of(path) in _OTHER_FORMATS:
            raise InputError(
                f"{format_of(path)} files are not read; "
                "export an edge list (.csv), or a .graphml, .gexf or .gml file"
            )
        read = read_graph if format_of(path) in GRAPH_FORMATS else read_edge_list
        return read(path, edges)
