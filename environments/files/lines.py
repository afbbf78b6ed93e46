"""A text file as blocks of numbered lines, so that errors can cite a line and memory stays low."""

import re
from collections.abc import Generator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..support.errors import InputError
from .opening import open_text

BLOCK_CHARACTERS = 1 << 22
_MOST_LINES_IN_A_CELL = 1000

MARKS = ("#", "%")
BLANK = r'^(?:[\s,;|]|"")*$'
# "#tag" may be a user, so only a mark that stands apart is surely a comment.
# A spreadsheet puts quotes around a comment that holds its separator.
COMMENT = r'^\s*(?:[#%]+(?:\s|$)|##|%%|"[#%] [^"]*"[\s,;]*$)'
REMARK = r'\s+#\s[^"]*$'  # after the cells of a row that spaces separate
# networkx ends a row with a dict, which holds separators of its own.
_ATTRIBUTES = r"[\s,;|]\{(?:'.*)?\}$"

_OPENS_QUOTE = re.compile(r'(?:^|[\s,;|])"(?:[^"]|"")*$')
_CLOSES_QUOTE = re.compile(r'(?:[^"]|"")*"(?:[\s,;|]|$)')


def matches(texts: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    return np.asarray(pc.fill_null(pc.match_substring_regex(texts, pattern), False))


def numbered_lines(path: Path) -> Generator[tuple[pa.Array, np.ndarray], None, None]:
    """Blocks of the lines that are not blank, with their numbers in the file."""
    first = 1
    with open_text(path) as file:
        while text := file.read(BLOCK_CHARACTERS):
            text += file.readline()
            quotes, rest = text.count('"'), list[str]()
            while quotes % 2 and len(rest) < _MOST_LINES_IN_A_CELL:  # never end inside a cell
                rest.append(file.readline())
                quotes += rest[-1].count('"')
            text += "".join(rest)
            lines = pc.utf8_trim(pc.split_pattern(pa.array([text]), "\n").values, " \ufeff")
            if quotes:
                lines = _join_quoted_breaks(lines, first)
            if "}" in text:
                lines = pc.replace_substring_regex(lines, _ATTRIBUTES, "")
            filled = ~matches(lines, BLANK)
            yield lines.filter(filled), first + np.flatnonzero(filled)
            first += len(lines) - 1


def _join_quoted_breaks(lines: pa.Array, first: int) -> pa.Array:
    """Move each row whose quoted cell spans lines onto its first line, and blank the others."""
    unpaired = iter(np.flatnonzero(np.asarray(pc.count_substring(lines, '"')) % 2).tolist())
    texts: list[str] = []
    for start in unpaired:
        texts = texts or lines.to_pylist()
        if re.match(COMMENT, texts[start]) or not _OPENS_QUOTE.search(texts[start]):
            continue
        end = next(unpaired, None)
        if end is None or not _CLOSES_QUOTE.match(texts[end]):
            raise InputError(f"line {first + start} opens a quote that is not closed; close it")
        texts[start : end + 1] = ["\n".join(texts[start : end + 1])] + [""] * (end - start)
    return pa.array(texts) if texts else lines
