"""Read separated text into a table. No row is padded, shifted or passed over."""

from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..support.errors import InputError
from .layout import HeaderTest, Layout, find_layout, split
from .lines import COMMENT, MARKS, REMARK, matches, numbered_lines
from .table import Table

_ROWS_TO_STUDY = 100


def read_text_table(path: Path, is_header: HeaderTest) -> Table:
    with closing(numbered_lines(path)) as blocks:
        studied, top = [], dict[int, str]()
        for lines, numbers in blocks:
            studied.append((lines, numbers))
            rows = np.flatnonzero(~matches(lines, COMMENT))
            end = rows[_ROWS_TO_STUDY] if len(rows) > _ROWS_TO_STUDY else len(lines)
            top.update(zip(numbers[:end].tolist(), lines[:end].to_pylist(), strict=True))
            if end < len(lines):
                break
        layout = find_layout(top, is_header)
        parts, marked = [], list[int]()
        for lines, numbers in chain(studied, blocks):
            wanted = (numbers >= layout.first_line) & ~matches(lines, _comment(layout.separator))
            marked += numbers[wanted & matches(lines, "^[#%]")].tolist()
            if wanted.any():
                parts += _parse(lines.filter(wanted), numbers[wanted], layout)
    if not parts:
        raise InputError("the table has no rows of data; export it again")
    cells, line_numbers = zip(*parts, strict=True)
    columns = pa.concat_tables(cells).columns
    numbers = np.concatenate(line_numbers)
    return Table(layout.header, columns, numbers, layout.preamble, layout.separator, marked)


def _comment(separator: str) -> str:
    """Any comment, and "#note,," as a spreadsheet pads it to the width of the table."""
    return rf"{COMMENT}|^[#%][^{separator}]*[{separator}]*$"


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
    return [
        (cells, np.delete(numbers, misfits)),
        (pa.Table.from_pylist(list(mended.values()), schema), np.array(list(mended), int)),
    ]


def _tidy(lines: pa.Array, separator: str) -> pa.Array:
    """Remove the spacing and remarks that people add and PyArrow would take for cells."""
    if separator != " ":
        rules = [(' "', rf'([{separator}]) +("[^"])', r"\1\2")]
    else:
        rules = [
            (r"\s#\s", REMARK, ""),
            (r"\t|  ", r'((?:"[^"]*"|[^\s"])*)\s+', r"\1 "),
            ("^ | $", "^ | $", ""),
        ]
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
