"""Read a log of impressions from a file or a DataFrame."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import pandas as pd

from ..history import Counts
from ..logs.log import UNNAMED, Log
from ..support.cells import matches
from ..support.columns import Column
from ..support.errors import InputError
from ..support.ids import look_alikes
from .counts import read_counts
from .formats.parquet import PARQUET, header_of, open_parquet
from .ids import number_ids, sort_ids
from .log_columns import LogColumns
from .opening import format_of, reading
from .options import Options
from .rates import read_rates
from .reader import Reader, with_index_last
from .table import Table
from .text_table import read_header
from .totals import refuse_rollup, refuse_totals

MOST_IMPRESSIONS = 10**15  # Sums stay exact as floats.
# How databases, R, pandas and analytics tools write that there is no user.
_NOBODY = r"^(|NULL|null|\\N|NA|N/A|<NA>|NaN|nan|None|\(not set\))$"
_NO_AD = {"NULL", "null", "\\N", "<NA>", "NaN", "nan"}  # "None" may be a control group.


def read_log(
    source: Path | pd.DataFrame,
    *,
    columns: Mapping[str, Column] | None = None,
    separator: str | None = None,
    skip: int | None = None,
) -> Log:
    """Read a log that has a row for each impression, or counts. It need not name users.

    Parameters
    ----------
    source
        A text, Excel or Parquet file, or a DataFrame.
    columns
        Any of `user`, `ad`, `impressions`, `clicks`, `rate` and `repeats` whose column has an
        unusual name: that name, its position from 1, or "none".
    separator, skip
        What stands between the values of a text file, and how many lines to pass over first.
    """
    roles = LogColumns(columns)
    from_table = partial(_from_table, roles)
    reader = Reader("log", "", "", roles.is_header, _with_index, from_table, None, roles.needed)
    return reader.read(source, Options(None, separator, skip))


def is_log(path: Path, *, separator: str | None = None, skip: int | None = None) -> bool:
    """Whether a file's header names the ads and the clicks. Any fault is left to its reader."""
    is_header = LogColumns(None).is_header
    with suppress(InputError), reading(path):
        if format_of(path) in PARQUET:
            return is_header(header_of(open_parquet(path)))
        return is_header(read_header(path, Options(None, separator, skip), is_header, "log"))
    return False


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame's columns, and then any named index, as `groupby` leaves one."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return with_index_last(frame, named)


def _from_table(roles: LogColumns, table: Table, options: Options, name: str) -> Log:
    if table.header is None and not (roles.has_positions and _starts_with_data(table, roles)):
        table = table.with_first_row_as_header()
    places = roles.find(table.header or [""] * len(table.columns))
    _refuse_marked(table, places)
    impressions, clicks = _read_outcomes(table, places, roles)
    ads, ad_of_row = _read_ads(table, places["ad"])
    users, user_of_row = _read_users(table, places.get("user"))
    used = {role: table.name_of(place) for role, place in places.items()}
    # Summing needs as much memory again as the text, so give that back first.
    table.columns.clear()
    pa.default_memory_pool().release_unused()
    counts = Counts(user_of_row, ad_of_row, impressions, clicks).summed()
    if not 0 < counts.impressions.sum(dtype=float) <= MOST_IMPRESSIONS:
        raise InputError(f"a log takes from 1 to {MOST_IMPRESSIONS:.0e} impressions; check them")
    if "impressions" in places:
        refuse_rollup(counts, len(ads))
    return Log(name, users, ads, counts, len(clicks), used)


def _starts_with_data(table: Table, roles: LogColumns) -> bool:
    """Whether the first row is no header, which it shows by a number or an outcome for clicks."""
    place = roles.given.get("clicks", roles.given.get("rate"))
    if not isinstance(place, int) or not 0 < place <= len(table.columns):
        return False
    return bool(matches(table.columns[place - 1][:1], r"(?i)^\s*(-?\d|(true|false|yes|no)\s*$)")[0])


def _refuse_marked(table: Table, places: dict[str, int]) -> None:
    """An id may start with # or %, but in any other first column that may begin a comment."""
    if table.marked_lines:
        has_ids = 0 in (places.get("user"), places["ad"])
        if not (has_ids and table.has(0, "^[#%]")):
            raise InputError(
                f"line {table.marked_lines[0]} may be a row or a comment; "
                "put quotes around its first value, or a space after the mark of a comment"
            )


def _read_outcomes(
    table: Table, places: dict[str, int], roles: LogColumns
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's impressions and clicks."""
    if "impressions" not in places:
        clicks = read_counts(table, places["clicks"])
        impressions = np.broadcast_to(np.int64(1), clicks.shape)
    else:
        impressions = read_counts(table, places["impressions"])
        if "rate" in places:
            refuse_totals(table, impressions, impressions)  # A total's rate may be any average.
            clicks = _clicks_at_rates(table, places["rate"], impressions)
        else:
            clicks = read_counts(table, places["clicks"])
            refuse_totals(table, impressions, clicks)
            if clicks.max() <= 1 < impressions.max():
                _refuse_tally(table, places, roles)
    if (clicks > impressions).any():
        _refuse_excess(table, impressions, clicks, "impressions" in places)
    if "repeats" in places:
        impressions = read_counts(table, places["repeats"])
        clicks = clicks * impressions
    return impressions, clicks


def _refuse_tally(table: Table, places: dict[str, int], roles: LogColumns) -> None:
    """`value_counts` and `GROUP BY ad, clicked` count rows, and `views` may be a mere feature."""
    clicks, number = table.name_of(places["clicks"]), table.name_of(places["impressions"])
    if roles.may_be_outcomes(clicks):
        raise InputError(
            f"{clicks} is only yes or no, so {number} is unclear; write "
            f"columns = {{ repeats = {number} }} if it counts rows with the same outcome, "
            f"{{ impressions = {number} }} if {clicks} counts their clicks, "
            "or { impressions = 'none' } if each row is one impression"
        )


def _refuse_excess(
    table: Table, impressions: np.ndarray, clicks: np.ndarray, is_counted: bool
) -> NoReturn:
    row = int((clicks > impressions).argmax())
    fix = "correct the row" if is_counted else "write 0 or 1, or name a column of impressions"
    raise InputError(
        f"{table.where(row)} has more clicks ({clicks[row]:,}) than impressions "
        f"({impressions[row]:,}); {fix}"
    )


def _clicks_at_rates(table: Table, place: int, impressions: np.ndarray) -> np.ndarray:
    clicks = np.where(impressions, read_rates(table, place) * impressions, 0)
    if (missing := np.isnan(clicks)).any():
        raise InputError(f"{table.where(missing.argmax())} has no rate; add it, or remove the row")
    return np.rint(clicks).astype(np.int64)


def _read_ads(table: Table, place: int) -> tuple[tuple[str, ...], np.ndarray]:
    ids, (numbers,) = number_ids(table, [place])
    ads = tuple(ids.to_pylist())
    for ad in sorted(_NO_AD.intersection(ads)):
        where = table.where((numbers == ads.index(ad)).argmax())
        raise InputError(
            f"{where} has {ad} for its ad; name it, or remove the row if it is a total"
        )
    if pair := look_alikes(ads):
        where = table.where((numbers == ads.index(pair[1])).argmax())
        raise InputError(f"{where}: {pair[1]!r} and {pair[0]!r} would be two ads; write them alike")
    return ads, numbers


def _read_users(table: Table, place: int | None) -> tuple[pa.Array, np.ndarray]:
    """The ids, and each row's number among them. An empty cell is an anonymous impression."""
    if place is None:
        return pa.array([], pa.string()), np.broadcast_to(UNNAMED, len(table.columns[0]))
    users, (numbers,) = number_ids(table, [place], may_be_empty=True)
    is_named = ~matches(users, _NOBODY)
    if is_named.all():
        return users, numbers
    users, renumbered = users.filter(is_named), np.full(len(users), UNNAMED, numbers.dtype)
    renumbered[is_named] = np.arange(len(users))
    if matches(users, r"^\d+\.0$").all():  # As pandas writes whole numbers beside a gap.
        users, renumbered[is_named] = sort_ids(pc.utf8_slice_codeunits(users, 0, -2))
    return users, renumbered[numbers]
