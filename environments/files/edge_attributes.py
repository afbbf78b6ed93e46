"""Find what an edge list says about its edges besides their ends: weights, signs and times."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..support.cells import as_numbers, as_text, matches
from ..support.columns import Column
from ..ties import Attributes, Ties, read_ties
from .edge_columns import TIME_WORDS, is_bookkeeping
from .table import Table, row_name, words

_KONECT_DYNAMIC = re.compile(r"%\s*a?sym\s+dynamic\b")


def table_ties(table: Table, ends: Sequence[int], weight: Column | None) -> Ties:
    width = len(table.columns)
    names = [*(table.header or [""] * width), *_dict_keys(table.dicts)]
    is_log = width > 2 and any(map(_KONECT_DYNAMIC.match, table.preamble))
    if is_log:
        names[2] = "sign"
    others = [place for place in range(width) if place not in ends]

    def holds_times(place: int) -> bool:
        return _holds_times(table, place, names[place])

    def is_spare(place: int) -> bool:
        return not (table.header and is_bookkeeping(names[place])) and not holds_times(place)

    spare = list(islice(filter(is_spare, others), 2))  # A table may have thousands.
    if spare[:1] == [0] and table.kind(0) == "whole" and _rises(table.columns[0]):  # row numbers
        del spare[0]
    numeric = spare and not is_log and table.kind(spare[0]) in ("whole", "fraction")

    def cells(place: int) -> pa.ChunkedArray:
        return table.columns[place] if place < width else _dict_values(table.dicts, names[place])

    where = partial(row_name, table.lines)
    ties = read_ties(Attributes(names, cells, where, spare[0] if numeric else None, ends), weight)
    if ties.signs is None or not (ties.signs < 0).any():
        return ties
    clock = 3 if is_log and width > 3 else next(filter(holds_times, others), None)
    if clock is None:
        return ties._replace(times=table.lines if is_log else None)
    return ties._replace(times=_order_in_time(table.columns[clock], table.lines))


def _holds_times(table: Table, place: int, name: str) -> bool:
    kind = table.kind(place)
    if kind == "time" or TIME_WORDS.intersection(words(name)):
        return True
    column = table.columns[place]  # may hold the seconds since the first event
    if kind != "whole" or not _rises(column[:1000], strictly=False):
        return False
    first, last = as_numbers(column[:1])[0], as_numbers(column[-1:])[0]
    return bool(first < last >= 1000) and _rises(column, strictly=False)


def _rises(column: pa.ChunkedArray, strictly: bool = True) -> bool:
    with np.errstate(invalid="ignore"):  # between two cells that are no numbers
        steps = np.diff(as_numbers(column))
    return bool((steps > 0 if strictly else steps >= 0).all())


def _order_in_time(column: pa.ChunkedArray, lines: np.ndarray | None) -> np.ndarray | None:
    """Each row's rank by its number or ISO date, and then by its place in the file."""
    times = as_numbers(column)
    if not np.isfinite(times).all():
        if not matches(as_text(column), r"^\d{4}-\d\d-\d\d").all():
            return None
        times = np.asarray(pc.rank(as_text(column), tiebreaker="dense"))
    return np.argsort(np.lexsort((times,) if lines is None else (lines, times)))


def _dict_keys(dicts: pa.ChunkedArray | None) -> list[str]:
    if dicts is None:
        return []
    bare = pc.replace_substring_regex(dicts, r""": *('[^']*'|"[^"]*"|[^,}]*)""", ":")
    shapes = " ".join(pc.unique(bare).to_pylist())
    return sorted(set(re.findall(r"""['"]([^'"]+)['"]:""", shapes)))


def _dict_values(dicts: pa.ChunkedArray, key: str) -> pa.ChunkedArray:
    # NumPy 2 writes a number as np.float64(0.3).
    pattern = rf"""['"]\Q{key}\E['"]: *(?:np\.\w+\()?(?P<value>'[^']*'|"[^"]*"|[^,)}}]*)"""
    return pc.utf8_trim(pc.struct_field(pc.extract_regex(dicts, pattern), "value"), "'\"")
