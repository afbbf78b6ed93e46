"""Turn columns of ids into numbers that do not depend on the order of the rows."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..support.cells import matches
from ..support.errors import InputError
from ..support.ids import canonical
from .table import Table

_MISSING = {"^$": "an id is missing; fill it in or remove the row"}
_NOT_IDS = {
    r"[\x00-\x08\n-\x1f]": "the id {!r} holds a line break or control character; remove it",
    r"^\d[.,]\d+E\+[1-9]\d$": "a spreadsheet rounded the id {!r}; export the ids again as text",
    r"^\d\.\d+e\+(1[5-9]|[2-9]\d)$": "the id {!r} was rounded as a float; export the ids as text",
    r"^#(N/A|REF!|VALUE!|NAME\?|DIV/0!)$": "{!r} is a spreadsheet's error; correct the cell",
}


def sort_ids(names: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The distinct names in `id_order`, and the place of each given name among them."""
    encoded = names.dictionary_encode()
    ids, places = _sort_few_repeats(encoded.dictionary)
    return ids, places[np.asarray(encoded.indices)]


def _sort_few_repeats(names: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """`sort_ids` without a hash table, which for millions of ids takes most of a gigabyte."""
    digits = pc.if_else(pc.ascii_is_decimal(names), pc.binary_length(names), 2**31 - 1)
    keys = pa.table({"digits": digits, "id": names})
    order = pc.sort_indices(keys, [(key, "ascending") for key in keys.column_names])
    ordered, is_first = names.take(order), np.ones(len(names), bool)
    is_first[1:] = pc.not_equal(ordered[1:], ordered[:-1])
    places = np.empty(len(order), np.int32)
    places[order] = is_first.cumsum(dtype=np.int32) - 1
    return ordered.filter(is_first), places


def number_ids(
    table: Table, columns: Sequence[int], may_be_empty: bool = False
) -> tuple[pa.Array, np.ndarray]:
    """The ids in these columns, sorted, and for each column the numbers of its ids."""
    chunks = [chunk for column in columns for chunk in _as_text(table.columns[column]).chunks]
    encoded = pa.chunked_array(chunks).dictionary_encode()
    pa.default_memory_pool().release_unused()
    ids, places = _sort_few_repeats(canonical(encoded.chunks[-1].dictionary))
    numbers = np.concatenate([places[np.asarray(chunk.indices)] for chunk in encoded.chunks])
    numbers = numbers.reshape(len(columns), -1)
    problems = dict(_NOT_IDS) if may_be_empty else _MISSING | _NOT_IDS
    if matches(ids, r"^\d+$").any():  # pandas writes 7 in one column and 7.0 in another
        problems[r"^\d+[.,]0+$"] = "{!r} stands among ids like 7; write both as whole numbers"
    for pattern, problem in problems.items():
        if (wrong := matches(ids, pattern)).any():
            row, column = np.argwhere(wrong[numbers].T)[0]
            name = ids[numbers[column, row]].as_py()[:60]
            raise InputError(f"{table.where(row)}: {problem.format(name)}")
    if table.marked_lines and 0 in columns:
        _check_marked(table, ids, numbers, columns.index(0))
    return ids, numbers


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        if pa.types.is_floating(column.type):  # as pandas stores whole numbers beside a gap
            # The second cast fails where a float is too large to have kept every digit.
            column = column.cast(pa.int64())
            column.cast(pa.float64())
        return pc.fill_null(column.cast(pa.string()), "")
    except pa.ArrowException:
        raise InputError(
            "a column of ids holds neither text nor exact whole numbers; store ids as text"
        ) from None


def _check_marked(table: Table, ids: pa.Array, numbers: np.ndarray, first: int) -> None:
    """Refuse a row such as "#ann,bob" where it may as well be a row that was commented out."""
    assert table.lines is not None
    unmarked = pc.utf8_ltrim(ids, "#%")
    doubtful = np.asarray(pc.is_in(unmarked, ids)) | matches(unmarked, r"^\d+$")
    doubtful |= table.separator == " "
    doubtful[np.delete(numbers, first, axis=0)] = False  # in mid-row, a mark starts no comment
    marked = np.isin(table.lines, table.marked_lines)
    if (rows := np.flatnonzero(marked & doubtful[numbers[first]])).size:
        name = ids[numbers[first, rows[0]]].as_py()
        raise InputError(
            f"{table.where(rows[0])}: {name!r} may be an id or start a comment; "
            f"put quotes around an id, or a space after the {name[0]} of a comment"
        )
