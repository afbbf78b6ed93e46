"""Columns of cells, from text, Parquet or pandas, that know which line each row came from."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
lazy import pandas as pd

from ..support.cells import as_numbers, as_text, matches
from ..support.columns import Column, find_column
from ..support.errors import InputError, repeated

Narrowing = Callable[[list[str]], list[int]]
"""Gives the places in a header that are worth keeping in memory."""

# The start of a very long row tells whether it is a header.
NAMES_TO_STUDY = 1000

_HUMP, _WORD = re.compile(r"(?<=[a-z])(?=[A-Z])"), re.compile(r"[^\W\d_]+|\d+")
_DATE = r"^\s*(\d{4}[-/]\d\d?([-/T ]|$)|\d\d?[-/. ]\w+[-/. ]\d\d|\w+ \d\d?, \d{4}|\d\d?:\d\d)"
NO_VALUE = r"(?i)^\s*(n/?a|nan|null|none|\\N|[-?])\s*$"
_AS_TEXT = ("object", "interval", "period", "complex")
_FILLER_WORDS = {"id", "ids", "uid", "userid", "name", "username", "screen", "handle", "index"}
_FILLER_WORDS |= {"user", "users", "node", "vertex", "account", "person", "member", "customer"}


def words(name: str) -> list[str]:
    return _WORD.findall(_HUMP.sub(" ", name).casefold())


def gist(name: str) -> str:
    """What sets a column's name apart: "follower" for "FollowerUserID", "" for "user_id"."""
    return "".join(word for word in words(name) if word not in _FILLER_WORDS)


def names_users(name: str) -> bool:
    return not gist(name) and bool(words(name))


def row_name(lines: np.ndarray | None, row: int | np.integer) -> str:
    return f"row {row + 1}" if lines is None else f"line {lines[row]}"


@dataclass(frozen=True)
class Table:
    header: list[str] | None
    columns: list[pa.ChunkedArray]
    lines: np.ndarray | None = None  # only text has them
    preamble: Sequence[str] = ()  # the comments and titles above the rows
    separator: str | None = None
    marked_lines: Sequence[int] = ()  # rows that start with a bare # or %, as comments do
    dicts: pa.ChunkedArray | None = None  # the {...} with which networkx ends a row

    def __post_init__(self) -> None:
        if not self.columns or not len(self.columns[0]):
            raise InputError("the table has no rows of data; export it again")

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Table:
        columns = []
        for _, cells in frame.items():
            if hasattr(cells, "sparse"):
                cells = cells.sparse.to_dense()
            # Objects may mix numbers and text, and the bins of `pd.cut` are known by their text.
            if getattr(cells.dtype, "categories", cells).dtype.name.startswith(_AS_TEXT):
                cells = cells.map(str, na_action="ignore")
            columns.append(pa.chunked_array(pa.array(cells, from_pandas=True)))
        return cls([str(name).strip() for name in frame.columns], columns)

    @property
    def is_konect(self) -> bool:
        """Whether a comment vouches that the rows are "a b weight time"."""
        return any(re.match(r"%\s*a?sym\b", line) for line in self.preamble)

    def where(self, row: int | np.integer) -> str:
        return row_name(self.lines, row)

    def name_of(self, place: int) -> str:
        """What a message calls a column."""
        return repr(self.header[place]) if self.header else str(place + 1)

    def places(self, columns: Sequence[Column]) -> list[int]:
        places = [find_column(self.header or [""] * len(self.columns), name) for name in columns]
        if (twice := repeated(places)) is not None:
            raise InputError(f"columns gives column {twice + 1} twice; list each once")
        return places

    def has(self, place: int, pattern: str) -> bool:
        """Whether any cell of a column matches."""
        return bool(matches(as_text(self.columns[place]), pattern).any())

    def kind(self, place: int) -> str:
        """What most of a column's cells are: empty, time, text, whole or fraction."""
        column = self.columns[place]
        cells = as_text(column[:: len(column) // 1000 + 1])
        cells = cells.filter(matches(cells, r"\S"))
        if not len(cells):
            return "empty"
        numbers = as_numbers(cells)
        numbers = numbers[np.isfinite(numbers)]
        if not len(numbers) or 2 * len(numbers) < (~matches(cells, NO_VALUE)).sum():
            return "time" if matches(cells, _DATE).mean() > 0.5 else "text"
        years, days = (1900, 2100), (19_000_101, 21_001_231)
        since_1970 = [(3e8 * unit, 3e9 * unit) for unit in (1, 1e3, 1e6, 1e9)]
        for low, high in (years, days, *since_1970):
            if np.mean((numbers >= low) & (numbers <= high)) > 0.5:
                return "time"
        return "fraction" if (numbers % 1).any() else "whole"

    def first_row(self) -> list[str]:
        return [column[0].as_py().strip() for column in self.columns]

    def with_first_row_as_header(self) -> Table:
        assert self.lines is not None
        columns = [column[1:] for column in self.columns]
        dicts = self.dicts and self.dicts[1:]
        header = self.first_row()
        return replace(self, header=header, columns=columns, lines=self.lines[1:], dicts=dicts)
