"""When two ids are the same, and when they only look it."""

import unicodedata
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def canonical_name(name: str) -> str:
    """An id without what nobody sees: spaces around it, and how an accent is stored."""
    return unicodedata.normalize("NFC", name.strip())


def canonical(names: Iterable[str] | pa.Array) -> pa.Array:
    ids = names if isinstance(names, pa.Array) else pa.array(list(names), pa.string())
    return _beyond_ascii(pc.utf8_trim_whitespace(ids), canonical_name)


def rows_of(wanted: Iterable[str] | pa.Array, ids: pa.Array) -> np.ndarray:
    """The place of each wanted name among `ids`, or -1."""
    return np.asarray(pc.fill_null(pc.index_in(canonical(wanted), ids), -1))


def near_miss(
    given: pa.Array, wanted: pa.Array, settled: Iterable[str] = ()
) -> tuple[str, str] | None:
    """A given id that is not wanted, and a wanted one that differs only as spreadsheets make it.

    The `settled` ones are past doubt.
    """
    if not len(spare := _without(given, wanted)):
        return None
    # Where case tells wanted ids apart, one that was found has no other spelling.
    if len(pc.unique(_loosely(wanted))) < len(wanted):
        wanted = _without(wanted, given)
    wanted = _without(wanted, canonical(settled))
    places = rows_of(_loosely(spare), _loosely(wanted))
    for alike in np.flatnonzero(places >= 0)[:1]:
        return spare[alike].as_py(), wanted[places[alike]].as_py()
    return None


def look_alikes(names: Iterable[str], endings: str = "") -> tuple[str, str] | None:
    """The first two names that differ only in their letter case, spacing or `endings`."""
    spelled: dict[str, str] = {}
    for name in names:
        looks = " ".join(_folded(name).split()).rstrip(endings)
        if (other := spelled.setdefault(looks, name)) != name:
            return other, name
    return None


def _without(ids: pa.Array, others: pa.Array) -> pa.Array:
    return ids.filter(pc.invert(pc.is_in(ids, others)))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _loosely(ids: pa.Array) -> pa.Array:
    """Ids without their letter case, or the zeros that spreadsheets add and take away."""
    ids = pc.replace_substring_regex(pc.ascii_lower(ids), r"^0*(\d+)(\.0+)?$", r"\1")
    return _beyond_ascii(ids, _folded)


def _beyond_ascii(ids: pa.Array, change: Callable[[str], str]) -> pa.Array:
    """Python is slow, so it sees only the ids that need it."""
    needs_it = pc.invert(pc.string_is_ascii(ids))
    changed = [change(name) for name in ids.filter(needs_it).to_pylist()]
    return pc.replace_with_mask(ids, needs_it, pa.array(changed, ids.type)) if changed else ids
