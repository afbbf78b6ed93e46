"""Read Parquet, through PyArrow."""

import shutil
from pathlib import Path

import pyarrow as pa

from ..limits import ROW_BYTES, check_expansion, check_room
from ..opening import open_bytes, parsing
from ..options import Options

PARQUET = {".parquet", ".pq"}


def read_parquet(path: Path, options: Options) -> pa.Table:
    from pyarrow import parquet

    options.allow_only("Parquet", "columns")
    # An Arrow thread that lets go of a Python object while Python exits aborts the process
    # (apache/arrow 34314). So Arrow gets bytes of its own, and reads them without threads.
    content = pa.BufferOutputStream()
    with open_bytes(path) as file:
        shutil.copyfileobj(file, content)
    with parsing("Parquet"):
        stored = parquet.ParquetFile(pa.BufferReader(content.getvalue()), pre_buffer=False)
        groups = list(map(stored.metadata.row_group, range(stored.num_row_groups)))
        rows, size = sum(g.num_rows for g in groups), sum(g.total_byte_size for g in groups)
        check_expansion(max(8 * rows, size), path.stat().st_size)
        check_room(size + rows * (ROW_BYTES + 8 * stored.metadata.num_columns))
        return stored.read(use_threads=False)
