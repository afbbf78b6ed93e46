"""Open a table of rates or features, or a log, whether it is a file, a DataFrame or an array."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
lazy import pandas as pd

from ..support.errors import InputError
from ..support.paths import as_path
from .formats.parquet import PARQUET, read_parquet
from .layout import HeaderTest
from .opening import format_of, parsing, reading
from .options import Options
from .table import Narrowing, Table
from .text_table import read_text_table


@dataclass(frozen=True)
class Reader[T]:
    """What is particular to one kind of table.

    Attributes
    ----------
    content, row, column
        What the table holds, which is also the sheet to prefer, and what its rows and columns are.
    with_index
        Gives a frame with its index among the columns, if that is where the ids are.
    from_table, from_array
        Each also gets what messages call the source. Not every kind can be an array.
    narrow
        Picks the columns to keep, where there may be many others.
    """

    content: str
    row: str
    column: str
    is_header: HeaderTest
    with_index: Callable[[pd.DataFrame], pd.DataFrame]
    from_table: Callable[[Table, Options, str], T]
    from_array: Callable[[np.ndarray, str], T] | None
    narrow: Narrowing | None = None

    def read(self, source: Any, options: Options) -> T:
        if isinstance(source, str | PathLike):
            path = as_path(source)
            with reading(path):
                if format_of(path) in PARQUET:
                    with parsing("Parquet"):
                        stored = read_parquet(path, options, self.narrow)
                        frame = stored.to_pandas(use_threads=False)
                    table = self._of_frame(frame, options)
                else:
                    table = read_text_table(
                        path, options, self.is_header, self.content, self.narrow
                    )
                return self.from_table(table, options, str(path))
        name = f"the table of {self.content}" if self.from_array else f"the {self.content}"
        try:
            if isinstance(source, pd.DataFrame):
                options.allow_only("a DataFrame", "columns")
                return self.from_table(self._of_frame(source, options), options, name)
            if not self.from_array:
                raise InputError(f"a {type(source).__name__} is neither a path nor a DataFrame")
            options.allow_only("an array")
            return self.from_array(self._matrix(source), name)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None

    def _of_frame(self, frame: pd.DataFrame, options: Options) -> Table:
        if not options.columns:
            frame = self.with_index(frame)
            if self.narrow:
                frame = frame.iloc[:, self.narrow([str(name).strip() for name in frame.columns])]
            return Table.from_frame(frame)
        # Positions count the frame's own columns, so its index comes last.
        levels = [n for n, name in enumerate(frame.index.names) if name not in frame.columns]
        return Table.from_frame(with_index_last(frame, levels))

    def _matrix(self, array: Any) -> np.ndarray:
        try:
            values = np.array(array, np.float64, order="C")
        except TypeError, ValueError:
            raise InputError(
                "this is not an array of numbers; give one, a DataFrame or a path"
            ) from None
        if values.ndim != 2 or not values.size:
            raise InputError(
                f"the shape is {values.shape}; "
                f"give a row per {self.row} and a column per {self.column}"
            )
        return values


def with_index_last(frame: pd.DataFrame, levels: list[Any]) -> pd.DataFrame:
    """The frame's columns, and then these levels of its index."""
    frame = frame.reset_index(levels)
    return frame.iloc[:, np.roll(np.arange(frame.shape[1]), -len(levels))]
