"""Turn one column of a feature table into numbers: its own, or an indicator for each text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..features import FEATURE_RULE, LARGEST_FEATURE
from ..support.cells import as_numbers, as_text, contains, matches, may_be_thousands
from ..support.errors import InputError
from ..support.ids import canonical, look_alikes
from .ids import sort_ids
from .table import NO_VALUE, Table

MOST_INDICATORS = 50

# Also amounts such as $5 or 5 kg, and dates, which would make poor categories.
_LIKE_A_NUMBER = r"^[^\pL\d]*\d|^\s*(?i:[-+]?inf(inity)?)\s*$|^[A-Z]{3}[\s\pZ]\d"
_NO_CATEGORY = r"^#[A-Z/0]+[!?A]$|^\[\.\.\.\]$|\x00"  # A spreadsheet's error, a list, or padding.


def feature_values(
    table: Table, place: int, name: str, is_category: bool
) -> tuple[list[str], np.ndarray]:
    """The names of the features that a column gives, and their values, rows by features."""
    column = table.columns[place]
    cells = pc.fill_null(as_text(column), "")

    def refuse(wrong: np.ndarray, problem: str) -> None:
        if wrong.any():
            row = int(wrong.argmax())
            cell = cells[row].as_py()
            raise InputError(f"{table.where(row)}: {cell!r:.60} in column {name!r} {problem}")

    or_category = "or list the column in categories"
    numbers = as_numbers(column, name)
    if is_category or not np.isfinite(numbers).all():
        refuse(~matches(cells, r"\S") | matches(cells, _NO_CATEGORY), "is no value; fill it in")
        if not is_category:
            refuse(matches(cells, NO_VALUE), f"is no value; fill it in, {or_category}")
        if is_category or not matches(cells, _LIKE_A_NUMBER).any():
            return _indicators(cells, name)
        refuse(~np.isfinite(numbers), f"is not a plain number; correct it, {or_category}")
    refuse(np.abs(numbers) > LARGEST_FEATURE, f"is too large; {FEATURE_RULE}")
    if table.separator == ";" or contains(cells, ",").any():  # Else a point is a decimal one.
        doubtful = may_be_thousands(cells, ",") | may_be_thousands(cells, ".")
        refuse(doubtful, "may be in thousands; drop the mark, or end a decimal with 0")
    return [name], numbers[:, None] + 0.0  # makes -0.0 hash like 0.0


def _indicators(cells: pa.ChunkedArray, name: str) -> tuple[list[str], np.ndarray]:
    texts, text_of_row = sort_ids(canonical(cells.to_pylist()))
    if len(texts) > MOST_INDICATORS:
        raise InputError(
            f"column {name!r} has {len(texts):,} different texts, and at most {MOST_INDICATORS} "
            "become indicators; group them, or set columns to leave it out"
        )
    values = texts.to_pylist()
    if pair := look_alikes(values, endings=".,;"):
        raise InputError(f"column {name!r} has {pair[0]!r} and {pair[1]!r}; write the two alike")
    return [f"{name}={value}" for value in values], text_of_row[:, None] == np.arange(len(values))
