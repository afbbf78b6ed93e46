"""Read a table of click rates from a file, a DataFrame or an array."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
lazy import pandas as pd

from ..support.cells import as_numbers
from ..support.columns import Column
from ..support.errors import InputError
from .ids import number_ids
from .limits import check_room
from .options import Options
from .rate_columns import Long, find_columns, is_header, user_column
from .rate_table import RateTable
from .reader import Reader
from .table import Table


def read_rate_table(
    source: Path | pd.DataFrame | np.ndarray,
    *,
    columns: Sequence[Column] | None = None,
    separator: str | None = None,
    skip: int | None = None,
) -> RateTable:
    """Read click rates, long (user, ad, rate) or wide (a row per user, a column per ad).

    Parameters
    ----------
    source
        A text, Excel or Parquet file; a DataFrame with its users in a column or its index; or an
        array with a row per user, in the network's order.
    columns
        The user, the ad and the rate, or the user and each ad, by name or by position from 1.
    separator, skip
        What stands between the values of a text file, and how many lines to pass over first.
    """
    reader = Reader("rates", "user", "ad", is_header, _with_users, _from_table, _from_array)
    return reader.read(source, Options(columns, separator, skip))


def _with_users(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame's columns, led by its index unless one of them already holds the users."""
    header = [str(name) for name in frame.columns]
    if header[:1] == ["Unnamed: 0"] and frame.index.names == [None]:  # An index, read back.
        return frame
    if user_column(header) is None:
        if frame.index.nlevels == 1 and frame.index.name is None:
            frame = frame.rename_axis("user")
        frame = frame.reset_index(allow_duplicates=True)
    elif any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    return frame


def _from_array(rates: np.ndarray, name: str) -> RateTable:
    if (wrong := (rates < 0) | (rates > 1)).any():
        user, ad = divmod(int(wrong.argmax()), rates.shape[1])
        raise InputError(
            f"{rates[user, ad]} at [{user}, {ad}] is not a click rate; give a number from 0 to 1"
        )
    return RateTable(
        name, tuple(map(str, range(rates.shape[1]))), None, rates, np.ones(len(rates), int)
    )


def _from_table(table: Table, options: Options, name: str) -> RateTable:
    table, columns = find_columns(table, options)
    users, (user_of_row,) = number_ids(table, [columns.user])
    if isinstance(columns, Long):
        ad_ids, (ad_of_row,) = number_ids(table, [columns.ad])
        ads = tuple(ad_ids.to_pylist())
        parts = [(columns.rate, ad_of_row)]
    else:
        assert table.header
        ads = tuple(table.header[place] for place in columns.ads)
        parts = [
            (place, np.broadcast_to(ad, user_of_row.shape)) for ad, place in enumerate(columns.ads)
        ]

    check_room(8 * len(users) * len(ads))
    rates = np.full((len(users), len(ads)), np.nan)
    for place, ad_of_row in parts:
        values = read_rates(table, place)
        given = ~np.isnan(values)
        rates[user_of_row[given], ad_of_row[given]] = values[given]
        # Of two rates for one cell only one was stored, and the other now differs from it.
        if (lost := given & (rates[user_of_row, ad_of_row] != values)).any():
            row = int(lost.argmax())
            user, ad = user_of_row[row], ad_of_row[row]
            other = int(
                ((user_of_row == user) & (ad_of_row == ad) & (values == rates[user, ad])).argmax()
            )
            raise InputError(
                f"user {users[user].as_py()!r} and ad {ads[ad]!r} have the rate {values[row]} on "
                f"{table.where(row)} and {values[other]} on {table.where(other)}; keep one"
            )
    return RateTable(name, ads, users, rates, np.bincount(user_of_row))


def read_rates(table: Table, place: int) -> np.ndarray:
    """The column's rates, with NaN for an empty cell."""
    name, column = table.header[place] if table.header else "rate", table.columns[place]
    rates = as_numbers(column, name)
    if (wrong := (rates < 0) | (rates > 1)).any():
        row = int(wrong.argmax())
        raise InputError(
            f"{table.where(row)}: {column[row].as_py()!r:.60} in column {name!r} "
            "is not a click rate; write a number from 0 to 1, or a percentage such as 1.5%"
        )
    return rates + 0.0  # makes -0.0 hash like 0.0
