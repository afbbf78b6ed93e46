"""Read Parquet, through PyArrow."""

import shutil
from pathlib import Path
from typing import Any

import pyarrow as pa
lazy from pyarrow import parquet

from ..limits import ROW_BYTES, check_expansion, check_room
from ..opening import open_bytes, parsing
from ..options import Options
from ..table import Narrowing

PARQUET = {".parquet", ".pq"}


def open_parquet(path: Path) -> Any:
    # An Arrow thread that lets go of a Python object while Python exits aborts the process
    # (apache/arrow 34314). So Arrow gets bytes of its own, and reads them without threads.
    content = pa.BufferOutputStream()
    with open_bytes(path) as file:
        shutil.copyfileobj(file, content)
    with parsing("Parquet"):
        return parquet.ParquetFile(pa.BufferReader(content.getvalue()), pre_buffer=False)


def header_of(stored: Any) -> list[str]:
    """The columns, and then an index of evenly spaced numbers, which pandas keeps as metadata."""
    indexes = (stored.schema_arrow.pandas_metadata or {}).get("index_columns", ())
    ranges = [str(index["name"]) for index in indexes if isinstance(index, dict) and index["name"]]
    names = stored.schema_arrow.names
    return [*names, *(name for name in ranges if name not in names)]


def read_parquet(path: Path, options: Options, narrow: Narrowing | None = None) -> pa.Table:
    options.allow_only("Parquet", "columns")
    stored = open_parquet(path)
    with parsing("Parquet"):
        groups = list(map(stored.metadata.row_group, range(stored.num_row_groups)))
        rows, size = sum(g.num_rows for g in groups), sum(g.total_byte_size for g in groups)
        check_expansion(max(8 * rows, size), path.stat().st_size)
        names = stored.schema_arrow.names
        kept = [names[p] for p in narrow(header_of(stored)) if p < len(names)] if narrow else names
        check_room(size * len(kept) // max(1, len(names)) + rows * (ROW_BYTES + 8 * len(kept)))
        return stored.read(kept if narrow else None, use_threads=False)
