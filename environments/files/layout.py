"""Work out from the top of a text file how its table is laid out."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import pyarrow.compute as pc

from ..support.errors import InputError
from .limits import MOST_COLUMNS
from .lines import COMMENT, MARKS, REMARK

HeaderTest = Callable[[list[str]], bool]

_SEPARATORS = "\t;|,"  # the one least likely to be part of a cell comes first
_ENDS_IN_IDS = r"^\W*\d+\W*$|(^|\s)\d+[\s,;|]\d+$"
_SPACED_WITH_DECIMAL_COMMA = r"[^\s,;|]+ +[^\s;|]+ +\d+,\d+%?( |$)"


@dataclass(frozen=True)
class Layout:
    separator: str  # " " stands for any run of spaces and tabs
    width: int  # cells in a row
    used_width: int  # the same, without empty columns at the end
    first_line: int
    header: list[str] | None  # None if no line is known by its words to be one
    preamble: list[str]


def split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = pc.replace_substring_regex(line, REMARK, "").as_py().replace("\t", " ").strip()
    try:
        cells = next(
            csv.reader([line.replace("\n", " ")], delimiter=separator, skipinitialspace=True)
        )
    except csv.Error:  # a very long value, which with another separator may be many
        return [line]
    if len(cells) > MOST_COLUMNS:
        raise InputError(f"a line has over {MOST_COLUMNS:,} values; put each row on its own")
    return [cell.strip() for cell in cells] or [""]


def find_layout(top: dict[int, str], is_header: HeaderTest, separator: str | None) -> Layout:
    """The layout shown by `top`, the first lines that are not blank, by their numbers."""
    lines = {number: line for number, line in top.items() if not re.match(COMMENT, line)}
    if not lines:
        raise InputError("the file has no rows; export or download it again")
    separator = separator or _find_separator(list(lines.values()), is_header)
    rows = {number: split(line, separator) for number, line in lines.items()}
    widths = Counter(len(row) for row in rows.values() if _filled(row) > 1)
    if not widths:
        raise InputError(
            f"line {min(rows)} has only one value; a row needs two or more, "
            "so set separator to what stands between them"
        )
    width = widths.most_common(1)[0][0]

    headers = [number for number, row in rows.items() if is_header(row)]
    header: list[str] | None
    if headers:
        start = max(headers, key=lambda number: _filled(rows[number]))
        header = rows[start]
    else:
        start = _first_row(rows, width)
        header = _commented_header(top, start, separator, width, is_header)
    _check_titles(top, rows, start, width, bool(headers))

    below = [row for number, row in rows.items() if number > start and len(row) == width]
    used = max(map(_used, [rows[start], *below]))
    if header:
        if not _used(header) == used <= width:  # the header decides, and rows that differ fail
            width = used = len(header)
        header = [header[0].lstrip("#% "), *header[1:], *[""] * width][:width]
    preamble = [line for number, line in top.items() if number < start]
    return Layout(separator, width, used, start + bool(headers), header, preamble)


def _find_separator(lines: list[str], is_header: HeaderTest) -> str:
    def most(pattern: str) -> bool:
        return 2 * sum(bool(re.match(pattern, line)) for line in lines) > len(lines)

    if most(r"\d+\s+\d+(\s|$)"):
        spaced = any(re.fullmatch(r"\d+( +\S+)+", line) for line in lines)
        return " " if spaced or not most(r"\d+ *\t *\d") else "\t"
    for separator in _SEPARATORS:
        if most(rf"\d+ *[{separator}] *\d+ *([{separator}]|$)") or any(
            is_header(split(line, separator)) for line in lines if separator in line
        ):
            return separator
    first, *rest = (split(line, " ") for line in lines)
    spaced_header = is_header(first) and all(len(row) == len(first) for row in rest)
    if spaced_header or most(_SPACED_WITH_DECIMAL_COMMA):
        return " "
    bare = [re.sub(r'"[^"]*"', "", line) for line in lines if not line.startswith(MARKS)]
    counts = {separator: sum(separator in line for line in bare) for separator in _SEPARATORS}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] and 2 * counts[best] >= len(bare) else " "


def _first_row(rows: dict[int, list[str]], width: int) -> int:
    """The first line that is as wide as the table. "#note here" above numbers is a comment."""
    fitting = [n for n, row in rows.items() if len(row) == width and _filled(row) > 1]
    fitting = [n for n in fitting if any(rows[n][:2])] or fitting  # NodeXL groups its columns
    plain = [n for n in fitting if not rows[n][0].startswith(MARKS)]
    if plain and all(rows[n][0].isdigit() for n in plain):
        return next(n for n in fitting if n == plain[0] or rows[n][1].isdigit())
    return fitting[0]


def _commented_header(
    top: dict[int, str], start: int, separator: str, width: int, is_header: HeaderTest
) -> list[str] | None:
    """SNAP and NumPy write the header as the last comment above the rows."""
    above = [line for number, line in top.items() if number < start][-1:]
    candidates = (split(line.lstrip("#% \t"), s) for line in above for s in (separator, " "))
    return next((row for row in candidates if len(row) == width and is_header(row)), None)


def _check_titles(
    top: dict[int, str], rows: dict[int, list[str]], start: int, width: int, has_header: bool
) -> None:
    """Refuse to pass over a line above the table that may be one of its rows."""
    among_numbers = rows[max(rows)][0].isdigit()
    for number, row in rows.items():
        if number >= start or row[0].startswith(MARKS) or row[0].endswith(":"):
            continue
        set_apart = any(later not in top for later in range(number, start))
        unlike_a_row = among_numbers or not any(row[:2]) or (has_header and _filled(row) != width)
        has_ids = row[0].isdigit() or re.search(_ENDS_IN_IDS, top[number])
        if has_ids or not (set_apart or unlike_a_row):
            raise InputError(
                f"line {number} does not fit the table that starts on line {start}; "
                f"correct it, or set skip = {number} if it is no row"
            )


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _used(row: list[str]) -> int:
    return max((place for place, cell in enumerate(row, 1) if cell), default=0)
