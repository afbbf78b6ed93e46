"""Read the features of ads or of users from a file, a DataFrame or an array."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..features import checked_features
from ..support.cells import as_numbers, as_text
from ..support.columns import Column
from ..support.errors import InputError, repeated
from .feature_table import FeatureTable
from .feature_values import feature_values
from .ids import number_ids
from .limits import check_room
from .options import Options
from .rate_columns import ADS, FRACTION, REMARKS, is_unnamed
from .reader import Reader
from .table import Table, gist, names_users, words

if TYPE_CHECKING:
    import pandas as pd

_ID_WORDS = {
    "id",
    "uid",
    "sku",
    "code",
    "key",
    "visitor",
    "viewer",
    "follower",
    "product",
    "variant",
}
_YES_OR_NO = r"(?i)^(true|false)$"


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
        lambda row: _names_rows(subject, row[0]) and any(row[1:]),
        partial(_with_names, subject),
        partial(_from_table, subject, categories),
        from_array,
    )
    return reader.read(source, Options(columns, separator, skip))


def _names_rows(subject: str, heading: str) -> bool:
    return names_users(heading) or (subject == "ad" and gist(heading) in ADS)


def _is_id(subject: str, heading: str) -> bool:
    """Past the first column, a heading such as "member" or "campaign" is a feature's."""
    return "".join(words(heading)) in (subject, f"{subject}id", "id")


def _with_names(subject: str, frame: pd.DataFrame) -> pd.DataFrame:
    """The frame led by its index. One that may only count the rows has no heading, as in a file."""
    if frame.index.nlevels > 1:
        return frame.reset_index(allow_duplicates=True)
    may_count = frame.index.name is None and frame.index.dtype.kind in "iu"
    frame = frame.drop(columns=[frame.index.name], errors="ignore")
    return frame.rename_axis("" if may_count else subject).reset_index(allow_duplicates=True)


def _from_table(
    subject: str, categories: Sequence[Column], table: Table, options: Options, source: str
) -> FeatureTable:
    table = _with_header(table, options)
    header = table.header or [str(place + 1) for place in range(len(table.columns))]
    key, *places = table.places(options.columns) if options.columns else _columns(subject, table)
    as_categories = table.places(categories)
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


def _columns(subject: str, table: Table) -> list[int]:
    """The column of names, and then those of features."""
    header = table.header or []
    places = [place for place, name in enumerate(header) if not is_unnamed(name)]
    for place in range(1, len(header)):
        if is_unnamed(header[place]) and table.has(place, r"\S"):
            raise InputError(f"column {place + 1} has values but no name; name its feature")
    if (twice := repeated(header[place] for place in places)) is not None:
        raise InputError(f"two columns are named {twice!r}; give each its own name")
    first = 0 if table.has(0, r"\S") else min(places, default=0)
    if is_unnamed(header[first]) and not table.has(first, r"[^\d\s]"):  # pandas' row numbers.
        first = next(_better_names(subject, table, places), first)
    ids = [
        place
        for place in places
        if (_names_rows if place == first else _is_id)(subject, header[place])
    ]
    key = ids[0] if ids else first
    if not ids and table.has(key, FRACTION):
        raise InputError(
            f"the first column holds fractions; put the {subject}s' names there, or set columns"
        )
    aside = {key, *ids, *(place for place in places if _is_remark(table, header[place], place))}
    if not (features := [place for place in places if place not in aside]):
        raise InputError(f"there is no feature beside the {subject}s' names; add a column")
    return [key, *features]


def _better_names(subject: str, table: Table, places: list[int]) -> Iterator[int]:
    """The columns that would name the rows, if numbers without a heading did not come first."""
    for place in places:
        heading, cells = (table.header or [])[place], as_text(table.columns[place])
        if _names_rows(subject, heading) and (place == places[0] or "name" in words(heading)):
            yield place
        elif place == places[0] and 2 * len(pc.unique(cells)) > len(cells):
            is_text = table.kind(place) == "text" and not table.has(place, _YES_OR_NO)
            if is_text or _ID_WORDS.intersection(words(heading)[-1:]):
                yield place


def _is_remark(table: Table, heading: str, place: int) -> bool:
    """Whether a column holds notes, or other names for the rows."""
    is_about = gist(heading) in REMARKS or (names_users(heading) and "name" in heading.casefold())
    return is_about and table.kind(place) in ("text", "empty")
