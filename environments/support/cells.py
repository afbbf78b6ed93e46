"""Read a column of cells: which of them match, and numbers written as 0.015, 0,015 or 1.5%."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_NUMBER_OR_EMPTY = r"^([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)?$"
_GROUPED = r"^\s*[-+\x{{2212}}]?[1-9]\d?\d?[{}]\d\d\d\s*$"
# A unit ends a name, or stands beside a bare word for a rate. "10% off" is only an ad.
_PERCENT, _RATE = "(%|percent(age)?|pct)", r"(ctr|(click[\W_]*(through[\W_]*)?)?(rate|prob\w*))"
_IN_PERCENT = re.compile(
    rf"(?i)[(\[](in )?{_PERCENT}[)\]]$|[a-z][ _]?%$|([ _.(]|(?-i:[a-z](?=P)))(percent|pct)$"
    rf"|^\W*?({_RATE}[\W_]*?(in )?{_PERCENT}|{_PERCENT}[\W_]*{_RATE})[\W_]*(all\W*)?$"
)


def matches(texts: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    return np.asarray(pc.fill_null(pc.match_substring_regex(texts, pattern), False))


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Any column as text, in which lists and raw bytes are neither numbers nor names."""
    try:
        return column.cast(pa.string())
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        return pa.chunked_array([pa.repeat("[...]", len(column))])


def as_numbers(column: pa.ChunkedArray, name: str = "") -> np.ndarray:
    """NaN for an empty cell, and infinity for other text. The `name` may say "in percent"."""
    in_percent = bool(_IN_PERCENT.search(name))
    if pa.types.is_floating(column.type):
        return np.asarray(column.cast(pa.float64())) / (100 if in_percent else 1)
    return np.concatenate([_parse(chunk, in_percent) for chunk in as_text(column).chunks])


def contains(texts: pa.ChunkedArray, mark: str) -> np.ndarray:
    return np.asarray(pc.fill_null(pc.match_substring(texts, mark), False))


def may_be_thousands(texts: pa.ChunkedArray, mark: str) -> np.ndarray:
    """Cells such as 1,234, in a column where no other shows that the `mark` is a decimal one."""
    marked = contains(texts, mark)
    return marked & (marked.any() and matches(texts.filter(marked), _GROUPED.format(mark)).all())


def _parse(cells: pa.Array, in_percent: bool) -> np.ndarray:
    cells = pc.fill_null(cells, "")
    with suppress(pa.ArrowInvalid):  # plain numbers need none of the slow rules below
        if not in_percent and np.isfinite(plain := np.asarray(cells.cast(pa.float64()))).all():
            return plain
    text = pc.replace_substring(pc.utf8_trim_whitespace(cells), ",", ".")
    text = pc.replace_substring(text, "\N{MINUS SIGN}", "-")
    if in_percent or pc.any(pc.ends_with(text, "%")).as_py():
        # An exponent gives the very float of 0.015, which a division by 100 may miss.
        sign = "%?" if in_percent else "%"
        text = pc.replace_substring_regex(text, rf"([\d.])[\s\pZ]*{sign}$", r"\1e-2")
    text = pc.if_else(matches(text, _NUMBER_OR_EMPTY), text, "inf")
    return np.asarray(pc.if_else(pc.equal(text, ""), "nan", text).cast(pa.float64()))
