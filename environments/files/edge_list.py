"""Read a table with an edge in each row, from text or Parquet."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..network import Direction, Network
from ..support.errors import InputError
from .direction import Claim, settle_direction
from .edge_columns import Ends, find_ends, is_header
from .ids import number_ids
from .lines import matches
from .opening import format_of
from .table import PARQUET, Table, read_parquet
from .text_table import read_text_table

_UNDIRECTED = re.compile(r"%\s*sym\b|#\s*Undirected graph\b")  # KONECT, SNAP
_ZERO_OR_ONE = r"^[01](\.0*(e\+00)?)?$"
_BIPARTITE = re.compile(r"%\s*bip\b")


def read_edge_list(path: Path, edges: Direction | None) -> Network:
    if format_of(path) in PARQUET:
        stored = read_parquet(path)
        table = Table(stored.column_names, stored.columns)
        del stored
    else:
        table = read_text_table(path, is_header)
    if any(map(_BIPARTITE.match, table.preamble)):
        raise InputError(
            '"% bip" says that the columns number different things; give a network of users'
        )
    table, ends = find_ends(table)
    _refuse_second_header(table, ends)
    ids, (first, second) = number_ids(table, ends[:2])
    _refuse_floats(ids, first, second)
    if len(first) == len(table.columns) > 2 and matches(ids, _ZERO_OR_ONE).all():
        raise InputError("this looks like an adjacency matrix; list one edge in each row")
    direction = settle_direction(edges, _claims(table, ends))
    # Building the network needs as much memory again as the text, so give that back first.
    del table
    pa.default_memory_pool().release_unused()
    return Network.from_edges(ids.to_pylist(), first, second, direction)


def _claims(table: Table, ends: Ends) -> list[Claim]:
    """All that the file says about the direction of its edges."""
    claims = [
        Claim("mutual", f"the comment {line[:40]!r}")
        for line in table.preamble
        if _UNDIRECTED.match(line)
    ]
    header = table.header or []
    if ends.direction:
        names = f"{header[ends.first]}, {header[ends.second]}"
        claims.append(Claim(ends.direction, f"the header {names!r}"))
    for name, column in zip(header, table.columns, strict=False):
        if name.casefold() == "type" and not pa.types.is_nested(column.type):  # Gephi
            undirected = matches(column.cast(pa.string()), r"(?i)^\s*undirected\s*$")
            if undirected.all():
                claims.append(Claim("mutual", f"the column {name!r}"))
            elif undirected.any():
                raise InputError(
                    f"{table.where(undirected.argmax())} is undirected and "
                    f"{table.where(undirected.argmin())} is not; give all edges one {name}, "
                    "writing an undirected edge as two directed ones"
                )
    return claims


def _refuse_second_header(table: Table, ends: Ends) -> None:
    """Files joined end to end repeat their header, which would pass for an edge."""
    if table.header and table.separator:
        names = pa.array([table.header[end] for end in ends[:2]])
        found = [pc.is_in(table.columns[end], names) for end in ends[:2]]
        if (row := pc.index(pc.and_(*found), True).as_py()) >= 0:
            raise InputError(f"{table.where(row)} repeats the header; remove it")


def _refuse_floats(ids: pa.Array, first: np.ndarray, second: np.ndarray) -> None:
    """pandas may write one column as 7.0 and the other as 7, which would split each user in two."""
    is_float, is_whole = matches(ids, r"^\d+\.0$"), matches(ids, r"^\d+$")
    for one, other in ((first, second), (second, first)):
        if is_float[one].all() and is_whole[other].all():
            raise InputError(
                f"one column writes its ids like {ids[one[0]]} and the other like "
                f"{ids[other[0]]}; write both as whole numbers"
            )
