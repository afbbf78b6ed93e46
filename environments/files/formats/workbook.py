"""Read a sheet of an Excel workbook, through openpyxl, as the text that Excel would save."""

import csv
import io
import re
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

lazy from openpyxl import load_workbook

from ...support.errors import InputError
from ..limits import check_expansion, check_room
from ..opening import open_bytes, parsing, zip_members
from .xml_stream import walk_xml

WORKBOOKS = {".xlsx", ".xlsm"}
_NOTES = re.compile(r"(?i)read ?me|notes?|about|info")
_MOST_ROWS = 1 << 20  # as in Excel


def sheet_as_text(path: Path, sheet_name: str) -> IO[str]:
    """The only sheet of data, or else the one named so: a line for each row, with tabs."""
    with open_bytes(path) as file:
        content = io.BytesIO(file.read())
    size = path.stat().st_size
    with parsing("Excel"):
        _check_parts(ZipFile(content), size)
        with closing(load_workbook(content, read_only=True, data_only=True)) as book:
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheets = [sheet for sheet in sheets if sheet.title.casefold() == sheet_name] or sheets
            sheets = [sheet for sheet in sheets if not _NOTES.fullmatch(sheet.title)] or sheets
            used = {sheet.title: rows for sheet in sheets if any(rows := _rows(sheet, size))}
    if len(used) > 1:
        raise InputError(
            f"the sheets {list(used)[:10]} all hold data; name the one to read {sheet_name!r}"
        )
    rows = next(iter(used.values()), [])
    width = max(map(len, rows), default=0)
    check_expansion(len(rows) * width, size)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(row + [""] * (width - len(row)) for row in rows)
    text.seek(0)
    return text


def _check_parts(archive: ZipFile, size: int) -> None:
    members = zip_members(archive)
    unpacked = sum(member.file_size for member in members)
    check_expansion(unpacked, size)
    check_room(unpacked * 10)
    for member in members:
        if member.filename.endswith((".xml", ".rels")):
            with archive.open(member) as part:
                walk_xml(part)


def _rows(sheet: Any, size: int) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs state them wrongly, which would cut the table
    rows, cells = list[list[str]](), 0
    for row in sheet.iter_rows():
        cells += len(row)
        check_expansion(cells, size)
        if len(rows) == _MOST_ROWS:
            raise InputError(f"a sheet has over {_MOST_ROWS:,} rows; save it as CSV")
        texts = ["" if cell.value is None else _as_text(cell) for cell in row]
        rows.append(texts if any(texts) else [])
    return rows


def _as_text(cell: Any) -> str:
    value = cell.value
    if type(value) in (int, float):
        if "%" in cell.number_format:
            return f"{Decimal(repr(value)).scaleb(2):f}%"
        if abs(value) >= 1e15:  # Excel keeps 15 digits, so as an id this must be refused
            return f"{value:.14E}"
        return repr(value).removesuffix(".0")
    return str(value).replace("\n", "\v").replace("\r", "")  # keeps the numbers of the rows
