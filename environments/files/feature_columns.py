"""Find which column of a feature table names its rows, and which hold features."""

from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import pandas as pd

from ..support.cells import as_numbers, as_text
from ..support.errors import InputError, repeated
from .rate_columns import ADS, FRACTION, REMARKS, is_unnamed
from .reader import with_index_last
from .table import Table, gist, names_users, words

# The headings of a frame's index: one that was chosen, and one that may only count the rows.
_NAMES, _NUMBERS = "Unnamed: names", "Unnamed: numbers"
_ID_WORDS = {"id", "uid", "sku", "visitor", "viewer", "product", "variant", "banner"}


def names_rows(subject: str, heading: str) -> bool:
    return names_users(heading) or (subject == "ad" and gist(heading) in ADS)


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A single index comes last, so that positions count the frame's own columns."""
    if frame.index.nlevels > 1:
        return frame.reset_index(allow_duplicates=True)
    may_count = frame.index.name is None and frame.index.dtype.kind in "iu"
    frame = frame.drop(columns=[frame.index.name], errors="ignore")
    return with_index_last(frame.rename_axis(_NUMBERS if may_count else _NAMES), [0])


def find_columns(subject: str, table: Table, categories: list[int]) -> list[int]:
    """The column of names, and then those of features."""
    header = table.header or []
    places = [place for place, name in enumerate(header) if not is_unnamed(name)]
    if (twice := repeated(header[place] for place in places)) is not None:
        raise InputError(f"two columns are named {twice!r}; give each its own name")
    index = _index(table)
    ids = [place for place in places if _is_id(subject, header[place])]
    if index is None and places and names_rows(subject, header[places[0]]):
        key = places[0]
    elif header[-1] == _NAMES or not (ids or places):
        key = index or 0
    elif ids:
        key = ids[0]
    else:
        others = [place for place in places if place not in categories]
        key = places[0] if index is None else _index_or_other(subject, table, index, others)
        if not names_rows(subject, header[key]) and table.has(key, FRACTION):
            raise InputError(
                f"the first column holds fractions; put the {subject}s' names there, or set columns"
            )
    aside = {key, *ids, *(place for place in places if _is_remark(table, header[place], place))}
    if not (features := [place for place in places if place not in aside]):
        raise InputError(f"there is no feature beside the {subject}s' names; add a column")
    return [key, *features]


def _is_id(subject: str, heading: str) -> bool:
    """Past the first column, a heading such as "member" or "campaign" is a feature's."""
    return "".join(words(heading)) in (subject, f"{subject}id", "id")


def _index(table: Table) -> int | None:
    """The column without a heading in which pandas keeps or has saved an index."""
    header = table.header or []
    leading = len(list(takewhile(is_unnamed, header)))
    filled = [p for p, name in enumerate(header) if is_unnamed(name) and table.has(p, r"\S")]
    for place in filled:
        if place >= leading and header[place] not in (_NAMES, _NUMBERS):
            raise InputError(f"column {place + 1} has values but no name; name its feature")
    saved = [place for place in filled if header[place] != _NUMBERS]
    return max(saved or filled, default=None)


def _index_or_other(subject: str, table: Table, index: int, places: list[int]) -> int:
    """Whole numbers give way to a column that would name the rows without them."""
    header = table.header or []
    if table.has(index, r"[^\d\s]") or not places:
        return index
    first, cells = places[0], table.columns[places[0]]
    is_varied = 2 * len(pc.unique(as_text(cells))) > len(cells)
    ends_like_an_id = _ID_WORDS.intersection(words(header[first])[-1:])
    if names_rows(subject, header[first]) or (is_varied and ends_like_an_id):
        return first
    # Ads are known by their names, while users' names often stand beside their numbers.
    others = [
        p for p in places if subject == "ad" and words(header[p]) in (["name"], ["ad", "name"])
    ]
    others += [first] * (is_varied and _is_text(table, first))
    numbers = as_numbers(table.columns[index])
    if others and not (numbers.min() <= 1 and np.ptp(numbers) == len(numbers) - 1):
        raise InputError(
            f"the numbers without a heading may name the {subject}s, and so may "
            f"{header[others[0]]!r}; head the right one {subject!r}"
        )
    return others[0] if others else index


def _is_text(table: Table, place: int) -> bool:
    if table.lines is None:  # A frame's column has a type.
        kind = table.columns[place].type
        return not pa.types.is_primitive(kind)
    return table.kind(place) == "text" and not table.has(place, r"(?i)^(true|false)$")


def _is_remark(table: Table, heading: str, place: int) -> bool:
    """Whether a column holds notes, or other names for the rows."""
    is_about = gist(heading) in REMARKS or (names_users(heading) and "name" in heading.casefold())
    return is_about and table.kind(place) in ("text", "empty")
