"""Read a table with an edge in each row, from text, a workbook or Parquet."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ..network import Direction, Network
from ..support.cells import as_text, matches
from ..support.columns import Column
from ..support.errors import InputError
from .direction import Claim, settle_direction
from .edge_attributes import table_ties
from .edge_columns import Ends, find_ends, is_header
from .edge_shapes import refuse_lists, refuse_unclear_ends
from .formats.parquet import PARQUET, read_parquet
from .ids import number_ids
from .opening import format_of
from .options import Options
from .table import Table
from .text_table import read_text_table

_UNDIRECTED = re.compile(r"(?i)%\s*sym\b|#\s*Undirected graph\b")  # KONECT, SNAP
_UNDIRECTED_CELLS = {
    "type": r"(?i)^\s*(undirected|mutual)\s*$",  # Gephi
    "direction": r"(?i)^\s*(undirected|mutual|both)\s*$",
    "directed": r"(?i)^\s*(false|no|0)\s*$",
}
_NO_EDGE_LISTS = {
    r"%\s*bip\b": '"% bip" says that the columns number different things; give a network of users',
    r"%+MatrixMarket": "this is Matrix Market; end its name in .mtx",
    r"(?i)\*vertices\b": "this is Pajek; end its name in .net",
}


def read_edge_list(
    path: Path, edges: Direction | None, options: Options, weight: Column | None
) -> Network:
    if format_of(path) in PARQUET:
        stored = read_parquet(path, options)
        table = Table(stored.column_names, stored.columns)
        del stored
    else:
        table = read_text_table(path, options, is_header, "edges")
    for pattern, problem in _NO_EDGE_LISTS.items():
        if any(re.match(pattern, line) for line in table.preamble):
            raise InputError(problem)
    table, ends = find_ends(table, options)
    _refuse_second_header(table, ends)
    ids, numbers = number_ids(table, ends[:2])
    if not options.columns:
        refuse_lists(table, ids, numbers)
        if not table.header and not table.is_konect:
            refuse_unclear_ends(table, ids, numbers)
    direction = settle_direction(edges, _claims(table, ends))
    ties = table_ties(table, ends[:2], weight)
    # Building the network needs as much memory again as the text, so give that back first.
    del table
    pa.default_memory_pool().release_unused()
    return Network.from_edges(ids.to_pylist(), numbers[0], numbers[1], direction, ties)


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
        if name.casefold() in _UNDIRECTED_CELLS:
            undirected = matches(as_text(column), _UNDIRECTED_CELLS[name.casefold()])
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
