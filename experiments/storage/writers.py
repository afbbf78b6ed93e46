"""Writes Parquet a few cells at a time, and CSV that a spreadsheet can safely open."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..results import read_parquet
from .folder import Folder

ROWS_PER_GROUP = 100_000


class Rows:
    """Rows for one Parquet file, each of which starts with its cell's row of `index`."""

    def __init__(self, writer: pq.ParquetWriter, index: pa.Table) -> None:
        self.writer = writer
        self.index = index
        self.parts: list[list[Any]] = []
        self.rows = 0

    def add(self, cells: np.ndarray, *columns: Any) -> None:
        self.parts.append([cells, *columns])
        self.rows += len(cells)
        if self.rows >= ROWS_PER_GROUP:
            self.flush()

    def flush(self) -> None:
        if self.rows:
            cells, *columns = map(np.concatenate, zip(*self.parts, strict=True))
            kinds = self.writer.schema.types[self.index.num_columns :]
            own = [
                pa.array(c, from_pandas=True).cast(k) for c, k in zip(columns, kinds, strict=True)
            ]
            arrays = [*self.index.take(cells).columns, *own]
            self.writer.write_table(pa.Table.from_arrays(arrays, schema=self.writer.schema))
        self.parts, self.rows = [], 0


@contextmanager
def parquet_rows(
    folder: Folder, name: str, index: pa.Table, columns: Mapping[str, str]
) -> Iterator[Rows]:
    schema = pa.schema([*index.schema, *columns.items()])
    with folder.writing(f"{name}.parquet") as path, pq.ParquetWriter(path, schema) as writer:
        table = Rows(writer, index)
        yield table
        table.flush()


def copy_to_csv(folder: Folder, name: str) -> None:
    with folder.writing(f"{name}.csv") as path:
        _inert(read_parquet(folder.path / f"{name}.parquet")).to_csv(path, index=False)


def _inert(frame: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""

    def as_text(value: Any) -> Any:
        is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if is_formula else value

    text = frame.select_dtypes(exclude=["number", "bool"]).columns
    return frame.assign(**{name: frame[name].map(as_text) for name in text}).rename(columns=as_text)
