"""Read a column of counts, written as 1200, 1,200 or 1200.0, or of outcomes such as yes and no."""

import re

import numpy as np
import pyarrow.compute as pc

from ..support.cells import as_text
from ..support.errors import InputError
from .table import Table

MOST_COUNT = 10**12
_OUTCOMES = dict.fromkeys(["true", "t", "yes", "y"], 1) | dict.fromkeys(
    ["false", "f", "no", "n"], 0
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'\u2019\s])\d{3}(\1\d{3})*(?=((?!\1)[.,]0+)?$)")
_UNREADABLE = np.nan


def read_counts(table: Table, place: int) -> np.ndarray:
    encoded = pc.fill_null(as_text(table.columns[place]), "").combine_chunks().dictionary_encode()
    texts, cells = [text.strip() for text in encoded.dictionary.to_pylist()], encoded.indices
    name = table.name_of(place)
    has_decimals = any(re.fullmatch(r"(0|\d{4,})[.,]000", text) for text in texts)
    if not has_decimals and all(re.fullmatch(r"\d+\.000", text) for text in texts):
        raise InputError(
            f"{table.where(0)}: {texts[0]!r} in column {name} may be thousands or have decimals; "
            "write plain whole numbers"
        )
    values = np.array([_number(text, has_decimals) for text in texts])
    if (wrong := ~((values >= 0) & (values <= MOST_COUNT) & (values == np.rint(values)))).any():
        row = int(wrong[np.asarray(cells)].argmax())
        text, value = texts[cells[row].as_py()], values[cells[row].as_py()]
        problem = "is negative" if value < 0 else "is not a count" if text else "is empty"
        raise InputError(
            f"{table.where(row)}: {text!r:.60} in column {name} {problem}; "
            f"write a whole number from 0 to {MOST_COUNT:.0e}, or remove the row"
        )
    return values.astype(np.int64)[np.asarray(cells)]


def _number(text: str, has_decimals: bool) -> float:
    if not has_decimals and (grouped := _GROUPED.match(text)):
        text = re.sub(r"\D", "", grouped[0])
    try:
        return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return _OUTCOMES.get(text.lower(), _UNREADABLE)
