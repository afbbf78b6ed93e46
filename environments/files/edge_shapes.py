"""Refuse tables that would pass for an edge list: matrices, adjacency lists, logs led by a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..support.cells import as_numbers, matches
from ..support.errors import InputError
from .table import Table


def refuse_matrix(table: Table) -> None:
    """A square of numbers, with or without labels above it or to its left."""
    rows, width = len(table.columns[0]), len(table.columns)
    if abs(rows - width) > 1 or width < 3:
        return
    side = min(rows, width)
    square = np.array([as_numbers(column)[-side:] for column in table.columns[-side:]])
    labelled = table.header and set(table.header[1:]) == set(map(str, table.columns[0].to_pylist()))
    numbers = side > 2 and not table.header and not np.isinf(square).any()
    whole = rows == width and all(table.kind(place) == "whole" for place in range(width))
    if labelled or (numbers and (whole or len(np.unique(square.diagonal())) == 1)):
        raise InputError(
            "this looks like an adjacency matrix; list one edge in each row, "
            "or set columns if it is a list"
        )


def refuse_unclear_ends(table: Table, ids: pa.Array, numbers: np.ndarray) -> None:
    """Without a header, the first two columns must be alike, and unlike the others."""
    kinds = [table.kind(place) for place in range(min(len(table.columns), 5))]
    others = [place for place in range(2, len(kinds)) if kinds[place] != "empty"]
    first, second = (np.bincount(column, minlength=len(ids)) > 0 for column in numbers)
    in_both = (first & second).sum()

    def holds_users(place: int) -> bool:
        if kinds[place] == "text" and "text" in kinds[:2]:
            return True
        values = pc.utf8_trim_whitespace(pc.unique(table.columns[place]))
        if matches(values, "^[01]$").all():
            return False
        further = np.asarray(pc.is_in(ids, values))
        row_for_each_user = first.sum() == len(numbers[0]) > 1
        shared = max((further & first).sum(), (further & second).sum())
        return bool(shared > (0 if row_for_each_user else in_both))

    unlike = others and kinds[0] != kinds[1] and not in_both
    if (
        unlike
        or len(others) > 2
        or "fraction" in kinds[:2]
        or any(
            kinds[place] in ("text", "whole", *kinds[:2]) and holds_users(place) for place in others
        )
    ):
        row = table.first_row()[:6]
        raise InputError(
            f"it is not clear which two columns of {table.where(0)} ({row!s:.100}) hold the users "
            "of an edge; set columns, such as [1, 2], or list one edge in each row"
        )


def refuse_lists(table: Table, ids: pa.Array, numbers: np.ndarray) -> None:
    """Adjacency lists in two columns: "ann: bob", and "bob;cy" as one value."""
    wrong = np.zeros(len(ids), bool)
    if (joined := np.flatnonzero(matches(ids, "[,;|]"))).size:
        parts = pc.split_pattern_regex(ids.take(joined), "[,;|]")
        known = pc.is_in(pc.utf8_trim(parts.flatten(), " []'\""), ids)
        users = np.add.reduceat(np.asarray(known, int), np.asarray(parts.offsets)[:-1])
        # "Lee, Ann" is one user, even if another is called "Ann".
        enough = np.where(matches(ids.take(joined), ", "), np.diff(parts.offsets), 1)
        wrong[joined] = users >= enough
    marked = matches(ids, r":$|^\[.*,.*\]$")
    for column in numbers:
        if (rows := wrong[column] | marked[column].all()).any():
            name = ids[column[rows.argmax()]].as_py()[:60]
            raise InputError(
                f"{table.where(rows.argmax())}: {name!r} looks like part of an adjacency list; "
                "list one edge in each row, or set columns if it is an id"
            )
