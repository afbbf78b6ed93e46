"""Find the columns of a log by their names."""

import re
from collections.abc import Mapping

from ..support.columns import Column, find_column
from ..support.errors import InputError, repeated, suggest
from .table import words


def _ids(*nouns: str) -> list[str]:
    return [f"({noun}){ending}" for noun in nouns for ending in ("", "id", "name")]


def _counts(*nouns: str) -> list[str]:
    return [f"(n|num|total|numberof|sumof)?({noun})(count|all|total|sum)?" for noun in nouns]


# For each role, patterns of a name without its case and punctuation. The first to match wins.
_NAMES = {
    "user": [
        *_ids("user", "visitor|viewer|member|person|follower|subscriber|recipient|customer"),
        "uid|screenname|handle|(client|cookie|device|anonymous|userpseudo)id",
    ],
    "ad": _ids(
        "ad|advert|advertisement",
        "creative|banner",
        "item|arm|variant|product|article|offer",
        "adset|adgroup",
        "campaign",
    ),
    "impressions": _counts("impressions?|impr|imps?", "views?|shows|shown|trials", "count|n"),
    "clicks": [
        *_counts("clicks?|(is|was|has|did)?click(ed)?|clk", "linkclicks"),
        "reward|label|outcome",
    ],
    "rate": ["(ctr|click(through)?rate|rate)(all|percent|pct)?"],
    "repeats": [],
}
# Where a role is found, its rival is not looked for.
_RIVALS = {"clicks": "rate", "rate": "clicks", "impressions": "repeats"}
_COUNTING_WORD = re.compile(r"\w{2,}[^su]s|n|num|number|count|sum|total")  # The first is a plural.
_COLUMNS_OF_LABELS = 3
_EXAMPLE = 'columns = { user = "who", ad = "what", clicks = "hit" }'
NONE = "none"


class LogColumns:
    """`given` has names or positions for any of the roles, or "none". The others are looked for."""

    def __init__(self, given: Mapping[str, Column] | None) -> None:
        is_table = isinstance(given, Mapping) and all(type(c) in (str, int) for c in given.values())
        if given is not None and not is_table:
            raise InputError(f"a log's columns are given by role, as in {_EXAMPLE}")
        typed = {str(role).lower(): column for role, column in (given or {}).items()}
        self.given = {"clicks" if role == "clicked" else role: c for role, c in typed.items()}
        for role in self.given.keys() - _NAMES:
            raise InputError(f"columns has no role {role!r}; {suggest(role, _NAMES)}")
        self.has_positions = any(isinstance(column, int) for column in self.given.values())

    def is_header(self, row: list[str]) -> bool:
        named = {c.casefold() for c in self.given.values() if isinstance(c, str)} - {NONE}
        has_named = bool(named) and named <= {cell.casefold() for cell in row}
        return has_named or bool(_matches(row, "ad") and _matches(row, "clicks", "rate"))

    def needed(self, header: list[str]) -> list[int]:
        """The places worth keeping. Among counts, the first columns are where a total shows."""
        if self.has_positions:
            return list(range(len(header)))
        places = self.find(header)
        labels = range(min(_COLUMNS_OF_LABELS, places.get("impressions", 0)))
        return sorted({*places.values(), *labels})

    def may_be_outcomes(self, name: str) -> bool:
        """Whether clicks so named may say yes or no, and a number beside them be no impressions."""
        return "impressions" not in self.given and not any(
            map(_COUNTING_WORD.fullmatch, words(name))
        )

    def find(self, header: list[str]) -> dict[str, int]:
        """The place of each role that the log has. A rate counts only where clicks are missing."""
        places = {
            role: find_column(header, column)
            for role, column in self.given.items()
            if column != NONE
        }
        if (twice := repeated(places.values())) is not None:
            raise InputError(f"columns gives column {twice + 1} twice; give each role its own")
        for role, rival in _RIVALS.items():
            if role in places and rival in places:
                raise InputError(f"columns gives both {role} and {rival}; keep one")
        free = ["" if place in places.values() else name for place, name in enumerate(header)]
        for role in (role for role in _NAMES if role not in self.given):
            if _RIVALS.get(role) in places:
                continue
            found = _matches(free, role)
            if len(found) > 1:
                raise InputError(
                    f"both {header[found[0]]!r} and {header[found[1]]!r} may hold the {role}; "
                    f"choose one, as in columns = {{ {role} = {found[0] + 1} }}"
                )
            if found:
                places[role] = found[0]
        _check_complete(places, header)
        return {role: places[role] for role in _NAMES if role in places}


def _matches(header: list[str], *roles: str) -> list[int]:
    names = ["".join(words(name)) for name in header]
    for pattern in (re.compile(pattern) for role in roles for pattern in _NAMES[role]):
        if places := [place for place, name in enumerate(names) if pattern.fullmatch(name)]:
            return places
    return []


def _check_complete(places: dict[str, int], header: list[str]) -> None:
    if "rate" in places and "impressions" not in places:
        raise InputError(
            f"{header[places['rate']]!r} has no impressions beside it; add them, "
            'or read it as a table of rates, with kind = "file"'
        )
    for role in ("ad", "rate" if "rate" in places else "clicks"):
        if role not in places:
            raise InputError(
                f"none of the columns {header[:12]} is known to hold the {role}; "
                f"name them in a header, or as in {_EXAMPLE}"
            )
