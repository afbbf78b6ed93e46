"""Columns of cells, from text, Parquet or pandas, that know which line each row came from."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ..support.errors import InputError
from .lines import matches
from .opening import one_line, open_bytes

if TYPE_CHECKING:
    import pandas as pd

PARQUET = {".parquet", ".pq"}
_FILLER_WORDS = {"id", "ids", "uid", "userid", "name", "username", "screen", "handle", "index"}
_FILLER_WORDS |= {"user", "users", "node", "vertex", "account", "person", "member", "customer"}


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def gist(name: str) -> str:
    """What sets a column's name apart: "follower" for "FollowerUserID", "" for "user_id"."""
    return "".join(word for word in words(name) if word not in _FILLER_WORDS)


def names_users(name: str) -> bool:
    return bool(words(name)) and not gist(name)


@dataclass(frozen=True)
class Table:
    header: list[str] | None
    columns: list[pa.ChunkedArray]
    lines: np.ndarray | None = None  # only text has them
    preamble: Sequence[str] = ()  # the comments and titles above the rows
    separator: str | None = None
    marked_lines: Sequence[int] = ()  # rows that start with a bare # or %, as comments do

    def __post_init__(self) -> None:
        if not self.columns or not len(self.columns[0]):
            raise InputError("the table has no rows of data; export it again")

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Table:
        columns = []
        for _, cells in frame.items():
            if cells.dtype == object:  # may mix numbers and text
                cells = cells.map(str, na_action="ignore")
            columns.append(pa.chunked_array(pa.array(cells, from_pandas=True)))
        return cls([str(name).strip() for name in frame.columns], columns)

    def where(self, row: int | np.integer) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def has(self, place: int, pattern: str) -> bool:
        """Whether any cell of a column matches."""
        column = self.columns[place]
        return not pa.types.is_nested(column.type) and bool(
            matches(column.cast(pa.string()), pattern).any()
        )

    def first_row(self) -> list[str]:
        return [column[0].as_py().strip() for column in self.columns]

    def with_first_row_as_header(self) -> Table:
        assert self.lines is not None
        columns = [column[1:] for column in self.columns]
        return replace(self, header=self.first_row(), columns=columns, lines=self.lines[1:])


def read_parquet(path: Path) -> pa.Table:
    from pyarrow import parquet

    with open_bytes(path) as file:
        try:
            return parquet.ParquetFile(file).read()
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                f"this is not whole Parquet ({one_line(error)}); export it again"
            ) from None
