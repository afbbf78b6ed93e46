"""Read a column of rates, written as 0.015, 0,015 or 1.5%."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..support.errors import InputError
from .lines import matches
from .table import Table

_NUMBER_OR_EMPTY = r"^([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)?$"
_IN_PERCENT = re.compile(r"(?i)[(\[]%[)\]]$|[a-z][ _]?%$|[ _(](percent|pct)\)?$")


def read_rates(table: Table, place: int) -> np.ndarray:
    """The column's rates, with NaN for an empty cell."""
    name = table.header[place] if table.header else "rate"
    in_percent = bool(_IN_PERCENT.search(name))
    column = table.columns[place]
    if pa.types.is_nested(column.type):
        raise InputError(f"the column {name!r} holds lists; give one rate in each cell")
    if pa.types.is_floating(column.type):
        rates = np.asarray(column.cast(pa.float64())) / (100 if in_percent else 1)
    else:
        chunks = column.cast(pa.string()).chunks
        rates = np.concatenate([_parse(chunk, in_percent) for chunk in chunks])
    if (wrong := (rates < 0) | (rates > 1)).any():
        row = int(wrong.argmax())
        raise InputError(
            f"{table.where(row)}: {column[row].as_py()!r} in column {name!r} "
            "is not a click rate; write a number from 0 to 1, or a percentage such as 1.5%"
        )
    return rates + 0.0  # makes -0.0 hash like 0.0


def _parse(cells: pa.Array, in_percent: bool) -> np.ndarray:
    """Numbers, with infinity (which is no rate) for text that is not one."""
    text = pc.replace_substring(pc.utf8_trim_whitespace(pc.fill_null(cells, "")), ",", ".")
    if in_percent or pc.any(pc.ends_with(text, "%")).as_py():
        # An exponent gives the very float of 0.015, which a division by 100 may miss.
        sign = "%?" if in_percent else "%"
        text = pc.replace_substring_regex(text, rf"([\d.])[\s\pZ]*{sign}$", r"\1e-2")
    text = pc.if_else(matches(text, _NUMBER_OR_EMPTY), text, "inf")
    return np.asarray(pc.if_else(pc.equal(text, ""), "nan", text).cast(pa.float64()))
