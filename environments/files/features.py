"""Read the features of ads or of users from a file, a DataFrame or an array."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ..features import checked_features
from ..support.cells import as_numbers
from ..support.columns import Column
from ..support.errors import InputError, repeated
from .feature_columns import find_columns, names_rows, with_index
from .feature_table import FeatureTable
from .feature_values import feature_values
from .ids import number_ids
from .limits import check_room
from .options import Options
from .reader import Reader
from .table import Table


def read_feature_table(
    source: Any,
    subject: str,
    *,
    columns: Sequence[Column] | None = None,
    separator: str | None = None,
    skip: int | None = None,
    categories: Sequence[Column] = (),
) -> FeatureTable:
    """Read a table with a row for each `subject`, which is "ad" or "user".

    Parameters
    ----------
    source, separator, skip
        As for `read_rate_table`.
    columns
        The column of names and then each feature, by name or by position from 1.
    categories
        Columns that become indicators even though they hold numbers.
    """

    def from_array(values: np.ndarray, name: str) -> FeatureTable:
        if categories:
            raise InputError("categories does not apply to an array; leave it out")
        labels = tuple(map(str, range(values.shape[1])))
        return FeatureTable(name, subject, None, labels, checked_features(values))

    reader = Reader(
        f"{subject}s",
        subject,
        "feature",
        lambda row: names_rows(subject, row[0]) and any(row[1:]),
        with_index,
        partial(_from_table, subject, categories),
        from_array,
    )
    return reader.read(source, Options(columns, separator, skip))


def _from_table(
    subject: str, categories: Sequence[Column], table: Table, options: Options, source: str
) -> FeatureTable:
    table = _with_header(table, options)
    header = table.header or [str(place + 1) for place in range(len(table.columns))]
    as_categories = table.places(categories)
    key, *places = (
        table.places(options.columns)
        if options.columns
        else find_columns(subject, table, as_categories)
    )
    if unused := [place for place in as_categories if place not in places]:
        raise InputError(f"categories lists {header[unused[0]]!r}, which is no feature; remove it")
    ids, (id_of_row,) = number_ids(table, [key])
    if (twice := repeated(id_of_row.tolist())) is not None:
        first, second, *_ = np.flatnonzero(id_of_row == twice)
        raise InputError(
            f"{subject} {ids[twice].as_py()!r} is on {table.where(first)} and on "
            f"{table.where(second)}; keep one, or head the column of names {subject!r}"
        )
    parts = [feature_values(table, p, header[p], p in as_categories) for p in places]
    labels = tuple(label for names, _ in parts for label in names)
    check_room(16 * len(ids) * len(labels))
    # Mended rows come last in a table, and ads keep the order of the file.
    order = np.arange(len(ids)) if table.lines is None else np.argsort(table.lines)
    last = ids[id_of_row[order[-1]]].as_py()
    if subject == "ad" and last.casefold() in ("total", "totals", "grand total"):
        raise InputError(f"{table.where(order[-1])}: {last!r} is a sum, not an ad; remove the row")
    values = np.hstack([values for _, values in parts])[order].astype(np.float64, order="C")
    return FeatureTable(source, subject, ids.take(id_of_row[order]), labels, values)


def _with_header(table: Table, options: Options) -> Table:
    """The table without its header row. It may lack one if `columns` gives positions."""
    if table.header is not None:
        return table
    corner, *rest = table.first_row()
    has_numbers = np.isfinite(as_numbers(pa.chunked_array([rest]))).any()
    recurs = any(
        cell and cell in column[1:].to_pylist()
        for cell, column in zip(rest, table.columns[1:], strict=True)
    )
    if options.names or not corner or not (has_numbers or recurs):
        return table.with_first_row_as_header()
    if not options.columns:
        raise InputError(
            f"{table.where(0)} holds values in place of a header; add one, or set columns"
        )
    return table
