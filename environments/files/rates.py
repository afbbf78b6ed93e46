"""Read a table of click rates from a file, a DataFrame or an array."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..support.errors import InputError
from .ids import number_ids
from .opening import format_of, reading
from .rate_cells import read_rates
from .rate_columns import Long, find_columns, is_header, user_column
from .rate_table import RateTable
from .table import PARQUET, Table, read_parquet
from .text_table import read_text_table

if TYPE_CHECKING:
    import pandas as pd


def read_rate_table(source: Path | pd.DataFrame | np.ndarray) -> RateTable:
    """Read click rates, long (user, ad, rate) or wide (a row per user, a column per ad).

    Parameters
    ----------
    source
        A text or Parquet file; a DataFrame with its users in a column or its index; or an array
        with a row per user, in the network's order.
    """
    if isinstance(source, str | PathLike):
        path = Path(source)
        with reading(path):
            if format_of(path) in PARQUET:
                return _from_table(_with_users(read_parquet(path).to_pandas()), str(path))
            return _from_table(read_text_table(path, is_header), str(path))
    import pandas as pd

    name = "the table of rates"
    try:
        if isinstance(source, pd.DataFrame):
            return _from_table(_with_users(source), name)
        return _from_array(source, name)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _with_users(frame: pd.DataFrame) -> Table:
    """The frame's columns, led by its index unless one of them already holds the users."""
    if user_column([str(name) for name in frame.columns]) is None:
        if frame.index.nlevels == 1 and frame.index.name is None:
            frame = frame.rename_axis("user")
        frame = frame.reset_index(allow_duplicates=True)
    elif any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    return Table.from_frame(frame)


def _from_array(array: np.ndarray, name: str) -> RateTable:
    try:
        rates = np.array(array, np.float64, order="C")
    except (TypeError, ValueError):
        raise InputError(
            "this is not an array of numbers; give one, a DataFrame or a path"
        ) from None
    if rates.ndim != 2 or not rates.size:
        raise InputError(f"the shape is {rates.shape}; give a row per user and a column per ad")
    if (wrong := (rates < 0) | (rates > 1)).any():
        user, ad = divmod(int(wrong.argmax()), rates.shape[1])
        raise InputError(
            f"{rates[user, ad]} at [{user}, {ad}] is not a click rate; give a number from 0 to 1"
        )
    return RateTable(name, tuple(map(str, range(rates.shape[1]))), None, rates)


def _from_table(table: Table, name: str) -> RateTable:
    table, columns = find_columns(table)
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
    return RateTable(name, ads, users, rates)
