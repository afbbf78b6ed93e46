"""Refuse the rows of a log that add up others: they would pass for ads, or count twice."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..history import Counts
from ..logs.log import UNNAMED
from ..support.cells import as_text, matches
from ..support.errors import InputError
from .table import Table

_TOTAL = r"(?i)^\s*(grand |report |sub-?)?totals?\s*(:.*)?$"
_TOTAL_OF = r"(?i)^\s*(sub-?)?total (for |of )?|\s(sub-?)?total\s*$"
_MARGIN = r"^All$"  # Of a pivot table in pandas.


def refuse_totals(table: Table, impressions: np.ndarray) -> None:
    """An ad may be named Total too, so the impressions must bear it out."""
    sums = np.append(0, impressions.cumsum())
    for column in table.columns:
        texts = as_text(column)
        rows = np.flatnonzero(matches(texts, f"(?i)total|{_MARGIN}") & (impressions > 1))
        labels, own = texts.take(rows), impressions[rows]
        # As many as a run of rows that ends or starts beside it.
        far_ends = np.array([sums[rows] - own, sums[rows + 1] + own])
        is_sum = (sums.take(sums.searchsorted(far_ends), mode="clip") == far_ends).any(axis=0)
        is_total = matches(labels, _TOTAL) & (is_sum | (own == impressions.max()))
        is_total |= matches(labels, _MARGIN) & (2 * own == sums[-1])
        is_total |= is_sum & _is_total_of_another(labels, texts)
        if is_total.any():
            where = table.where(rows[is_total.argmax()])
            raise InputError(f"{where} is a total of other rows; remove all such rows")


def refuse_rollup(counts: Counts, ads: int) -> None:
    """SQL's `ROLLUP` gives each ad's total as a row without a user."""
    is_named = counts.users != UNNAMED
    if 0 < (~is_named).sum() < is_named.sum():
        named, others = (counts.where(side).by_ad(ads) for side in (is_named, ~is_named))
        if np.array_equal(named, others):
            raise InputError("the rows without a user are totals of the others; remove them")


def _is_total_of_another(labels: pa.ChunkedArray, texts: pa.ChunkedArray) -> np.ndarray:
    """Such as "shoes Total", in a column that has "shoes"."""
    if not (is_marked := matches(labels, _TOTAL_OF)).any():
        return is_marked
    subjects = pc.replace_substring_regex(labels, _TOTAL_OF, "")
    return is_marked & np.asarray(pc.is_in(subjects, pc.unique(texts)))
