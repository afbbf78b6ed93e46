"""Find the column that a user means by a name or a position."""

from collections.abc import Sequence

from .errors import InputError, suggest

Column = str | int


def find_column(names: Sequence[str], wanted: Column) -> int:
    """The place from 0 of a position from 1, or of a name in any letter case."""
    if not isinstance(wanted, str):
        if not 1 <= wanted <= len(names):
            raise InputError(f"there is no column {wanted}; give a position from 1 to {len(names)}")
        return wanted - 1
    exact = [place for place, name in enumerate(names) if name == wanted]
    places = exact or [p for p, name in enumerate(names) if name.casefold() == wanted.casefold()]
    if len(places) > 1:
        raise InputError(f"{len(places)} columns are named {wanted!r}; give its position")
    if not places:
        fix = suggest(wanted, filter(None, names)) if any(names) else "none has a name"
        raise InputError(f"there is no column or attribute {wanted!r}; {fix}")
    return places[0]
