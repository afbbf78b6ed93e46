"""Read separated text into a table. No row is padded, shifted or passed over."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..support.cells import matches
from ..support.errors import InputError
from .formats.workbook import WORKBOOKS, sheet_as_text
from .layout import HeaderTest, Layout, find_layout, split
from .limits import MOST_COMMENTS_ON_TOP, ROW_BYTES, check_room
from .lines import COMMENT, MARKS, REMARK, Block, numbered_lines
from .opening import format_of, open_text
from .options import Options
from .table import NAMES_TO_STUDY, Narrowing, Table

_ROWS_TO_STUDY, _LONG_ROWS_TO_STUDY = 100, 5


def read_text_table(
    path: Path,
    options: Options,
    is_known: HeaderTest,
    sheet_name: str,
    narrow: Narrowing | None = None,
) -> Table:
    """Read text or a workbook. Its header has the names of `columns`, or else `is_known` ones."""
    with _opened(path, options, sheet_name) as (blocks, separator):
        layout, studied = _study(blocks, _header_test(options, is_known), separator)
        return _read(chain(studied, blocks), layout, narrow)


def read_header(path: Path, options: Options, is_known: HeaderTest, sheet_name: str) -> list[str]:
    """Empty if no line at the top `is_known` to be one."""
    with _opened(path, options, sheet_name) as (blocks, separator):
        return _study(blocks, _header_test(options, is_known), separator)[0].header or []


def _header_test(options: Options, is_known: HeaderTest) -> HeaderTest:
    def is_header(row: list[str]) -> bool:
        named = options.names and options.names <= {cell.lstrip("#% ").casefold() for cell in row}
        return bool(named) or is_known(row[:NAMES_TO_STUDY])

    return is_header


@contextmanager
def _opened(
    path: Path, options: Options, sheet_name: str
) -> Iterator[tuple[Iterator[Block], str | None]]:
    """The lines, and their separator if it is known."""
    if format_of(path) in WORKBOOKS:
        options.allow_only("a workbook", "columns", "skip")
        yield numbered_lines(sheet_as_text(path, sheet_name), options.skip or 0), "\t"
    else:
        with open_text(path) as file:
            yield numbered_lines(file, options.skip or 0), options.separator


def _study(
    blocks: Iterator[Block], is_header: HeaderTest, separator: str | None
) -> tuple[Layout, list[Block]]:
    """The layout, and the blocks that were taken to find it."""
    studied, top, rows_seen = [], dict[int, str](), 0
    for lines, numbers, dicts in blocks:
        studied.append(Block(lines, numbers, dicts))
        rows = np.flatnonzero(~matches(lines, COMMENT))
        enough = _ROWS_TO_STUDY if lines.nbytes < 10_000 * len(lines) else _LONG_ROWS_TO_STUDY
        end = rows[enough] if len(rows) > enough else len(lines)
        if len(top) + end > MOST_COMMENTS_ON_TOP:
            raise InputError(f"over {MOST_COMMENTS_ON_TOP:,} lines are comments; set skip")
        top.update(zip(numbers[:end].tolist(), lines[:end].to_pylist(), strict=True))
        if (rows_seen := rows_seen + len(rows)) > enough:
            break
    return find_layout(top, is_header, separator), studied


def _read(blocks: Iterator[Block], layout: Layout, narrow: Narrowing | None) -> Table:
    kept = narrow(layout.header) if narrow and layout.header else range(layout.width)
    parts, marked, all_dicts, needed = [], list[int](), [], 0
    for lines, numbers, dicts in blocks:
        needed += lines.nbytes * len(kept) // layout.width + len(lines) * (
            ROW_BYTES + 4 * len(kept)
        )
        check_room(needed)
        wanted = numbers >= layout.first_line
        if (suspects := np.flatnonzero(matches(lines, r'^\s*"?[#%]'))).size:
            wanted[suspects] &= ~matches(lines.take(suspects), _comment(layout.separator))
            marked += numbers[wanted & matches(lines, "^[#%]")].tolist()
        if wanted.any():
            for cells, cited in _parse(lines.filter(wanted), numbers[wanted], layout):
                parts.append((cells.select(kept), cited))
                all_dicts.append(dicts and dicts.take(np.searchsorted(numbers, cited)))
    if not parts:
        raise InputError("the table has no rows of data; export it again")
    tables, line_numbers = zip(*parts, strict=True)
    columns, numbers = pa.concat_tables(tables).columns, np.concatenate(line_numbers)
    header = layout.header and [layout.header[place] for place in kept]
    table = Table(header, columns, numbers, layout.preamble, layout.separator, marked)
    if not any(all_dicts):
        return table
    chunks = [d or pa.nulls(len(t), pa.string()) for d, t in zip(all_dicts, tables, strict=True)]
    return replace(table, dicts=pc.fill_null(pa.chunked_array(chunks), ""))


def _comment(separator: str) -> str:
    """Any comment, and "#note,," as a spreadsheet pads it to the width of the table."""
    return rf"{COMMENT}|^[#%][^{re.escape(separator)}]*[{re.escape(separator)}]*$"


def _parse(
    lines: pa.Array, numbers: np.ndarray, layout: Layout
) -> list[tuple[pa.Table, np.ndarray]]:
    """A block's rows with their line numbers: the regular ones, then those that needed mending."""
    lines = _tidy(lines, layout.separator)
    schema = pa.schema((str(place), pa.string()) for place in range(layout.width))
    misfits: list[int] = []

    def set_aside(row: csv.InvalidRow) -> str:
        misfits.append(row.number - 1)
        return "skip"

    text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_buffer()
    cells = csv.read_csv(
        text,
        # Only a single thread numbers the rows that it sets aside.
        csv.ReadOptions(column_names=schema.names, use_threads=False, block_size=len(text) + 1),
        csv.ParseOptions(
            delimiter=layout.separator, newlines_in_values=True, invalid_row_handler=set_aside
        ),
        csv.ConvertOptions(column_types=schema),
    )
    if len(cells) + len(misfits) != len(lines):
        line = numbers[matches(lines, '"').argmax()]
        raise InputError(f"a quote on or after line {line} is not closed; close it")
    mended = {
        numbers[row]: dict(zip(schema.names, mend, strict=True))
        for row in misfits
        if (mend := _mend(lines[row].as_py(), numbers[row], layout))
    }
    parts = [(cells, np.delete(numbers, misfits))]
    if mended:
        parts.append((pa.Table.from_pylist(list(mended.values()), schema), np.array(list(mended))))
    return parts


def _tidy(lines: pa.Array, separator: str) -> pa.Array:
    """Remove the spacing and remarks that people add and PyArrow would take for cells."""
    if separator != " ":
        rules = [(' "', rf'([{re.escape(separator)}]) +("[^"])', r"\1\2")]
    else:
        rules = [
            (r"\s#\s", REMARK, ""),
            (r"\t|  ", r'((?:"[^"]*"|[^\s"])*)\s+', r"\1 "),
            ("^ | $", "^ | $", ""),
        ]
    if not matches(lines, "|".join(sign for sign, _, _ in rules)).any():
        return lines
    for sign, pattern, replacement in rules:
        if matches(lines, sign).any():  # far cheaper than replacing
            lines = pc.replace_substring_regex(lines, pattern, replacement)
    return lines


def _mend(line: str, number: int, layout: Layout) -> list[str] | None:
    """The cells of a row that differs only in separators at its end, or None for a comment."""
    cells = split(line, layout.separator)
    if len(cells) >= layout.used_width and not any(cells[layout.width :]):
        return (cells + [""] * layout.width)[: layout.width]
    if line.startswith(MARKS):
        return None
    fix = "complete it" if len(cells) < layout.width else "put quotes around a value that holds one"
    raise InputError(
        f"line {number} ({line[:60]!r}) should have {layout.width} values "
        f"separated by {layout.separator!r}, but has {len(cells)}; {fix}, or remove the row"
    )
