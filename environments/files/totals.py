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
# What pivot tables and SQL's `ROLLUP` write for the thing that they sum over.
_MARGIN = r"(?i)^\s*(\(?all( \w+)?\)?|overall|null|\\N|n/?a|<NA>|nan|)\s*$"


def refuse_totals(table: Table, impressions: np.ndarray, clicks: np.ndarray) -> None:
    """An ad may be named Total or All too, so the counts must bear it out."""
    sums, click_sums = np.append(0, impressions.cumsum()), np.append(0, clicks.cumsum())
    most = impressions.max()
    for column in table.columns:
        texts = pc.fill_null(as_text(column), "")
        rows = np.flatnonzero(matches(texts, f"(?i)total|{_MARGIN}") & (impressions > 1))
        labels, own, own_clicks = texts.take(rows), impressions[rows], clicks[rows]
        # As many as a run of rows that ends or starts beside it.
        near, signs = np.array([rows, rows + 1]), np.array([[-1], [1]])
        far = sums.searchsorted(sums[near] + signs * own).clip(max=len(impressions))
        has_its_views = abs(sums[far] - sums[near]) == own
        has_its_clicks = abs(click_sums[far] - click_sums[near]) == own_clicks
        is_sum = (has_its_views & has_its_clicks).any(axis=0)
        is_half = (2 * own == sums[-1]) & (2 * own_clicks == click_sums[-1]) & (len(clicks) > 2)
        is_most = own == most

        is_total = matches(labels, _TOTAL) & (has_its_views.any(axis=0) | is_most)
        is_total |= is_sum & _is_total_of_another(labels, texts)
        is_margin = matches(labels, _MARGIN)
        if (is_sum | is_most)[is_margin].all():  # Else some are anonymous, and any sum is chance.
            of_several = (has_its_views & (abs(far - near) > 1)).any(axis=0)
            is_total |= is_margin & (own_clicks > 0) & (is_sum & of_several | is_half)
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
