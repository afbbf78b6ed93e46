"""A text file as blocks of numbered lines, so that errors can cite a line and memory stays low."""

import re
from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..support.cells import matches
from ..support.errors import InputError
from .limits import LONGEST_LINE

BLOCK_CHARACTERS = 1 << 22
_MOST_LINES_IN_A_CELL = 1000

MARKS = ("#", "%")
BLANK = r'^(?:[\s,;|]|"")*$'
# "#tag" may be a user, so only a mark that stands apart is surely a comment.
# A spreadsheet puts quotes around a comment that holds its separator.
COMMENT = r'^\s*(?:[#%]+(?:\s|$)|##|%%|"[#%] [^"]*"[\s,;]*$)'
REMARK = r'\s#\s[^"]*$'  # after the cells of a row that spaces separate
# networkx ends a row with a dict, which holds separators of its own.
_DICT = r"""[\s,;|](?P<dict>\{(?:['"].*)?\})$"""

_OPENS_QUOTE = r'(?:^|[\s,;|])"(?:[^"]|"")*$'
_CLOSES_QUOTE = re.compile(r'(?:[^"]|"")*+"(?:[\s,;|]|$)')


class Block(NamedTuple):
    lines: pa.Array
    numbers: np.ndarray
    dicts: pa.Array | None


def numbered_lines(file: IO[str], skip: int) -> Iterator[Block]:
    """Blocks of the lines that are not blank, with their numbers in the file."""

    def rest_of_line() -> str:
        if len(line := file.readline(LONGEST_LINE)) == LONGEST_LINE:
            raise InputError(
                f"a line has over {LONGEST_LINE:,} characters; put each row on its own"
            )
        return line

    first = 1
    while first <= skip and rest_of_line():
        first += 1
    while text := file.read(BLOCK_CHARACTERS):
        text += rest_of_line()
        quotes, rest = text.count('"'), list[str]()
        while quotes % 2 and len(rest) < _MOST_LINES_IN_A_CELL:  # never end inside a cell
            rest.append(rest_of_line())
            quotes += rest[-1].count('"')
        text += "".join(rest)
        lines = pc.utf8_trim(pc.split_pattern(pa.array([text]), "\n").values, " \ufeff")
        if quotes:
            lines = _join_quoted_breaks(lines, first)
        filled = np.flatnonzero(~matches(lines, BLANK))
        kept, dicts = lines.take(filled), None
        if "}" in text:
            dicts = pc.struct_field(pc.extract_regex(kept, _DICT), "dict")
            kept = pc.replace_substring_regex(kept, _DICT, "")
        yield Block(kept, first + filled, dicts)
        first += len(lines) - 1


def _join_quoted_breaks(lines: pa.Array, first: int) -> pa.Array:
    """Move each row whose quoted cell spans lines onto its first line, and blank the others."""
    odd = np.flatnonzero(np.asarray(pc.count_substring(lines, '"')) % 2)
    opens = set(odd[matches(lines.take(odd), _OPENS_QUOTE)].tolist())
    unpaired = iter(odd.tolist())
    texts: list[str] = []
    for start in unpaired:
        texts = texts or lines.to_pylist()
        if start not in opens or re.match(COMMENT, texts[start]):
            continue
        end = next(unpaired, None)
        if end is None or not _CLOSES_QUOTE.match(texts[end]):
            raise InputError(f"line {first + start} opens a quote that is not closed; close it")
        texts[start : end + 1] = ["\n".join(texts[start : end + 1])] + [""] * (end - start)
    return pa.array(texts) if texts else lines
