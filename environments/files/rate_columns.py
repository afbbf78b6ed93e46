"""Tell a long table of rates from a wide one, and find its columns."""

import re
from typing import NamedTuple

from ..support.errors import InputError, repeated
from .table import Table, gist, names_users, words

_ADS = {"ad", "ads", "adid", "advert", "advertisement", "item", "arm", "creative", "campaign"}
_REMARKS = {"note", "notes", "remark", "remarks", "comment", "comments"}
_RATE = r"(click(through)?)?(rate|prob|probability)s?|ctr|p|pclick|value"
_FRACTION = r"^\s*(\d*[.,]\d+\s*%?|\d+\s*%|[\d.,]+[eE]-\d+)\s*$"
_ANY_RATE = rf"{_FRACTION}|^\s*[01]\s*$"
SHAPES = "name the columns user, ad and rate, or user and then each ad"


class Long(NamedTuple):
    user: int
    ad: int
    rate: int


class Wide(NamedTuple):
    user: int
    ads: list[int]


def is_header(row: list[str]) -> bool:
    has_rates = any(re.match(_FRACTION, cell) for cell in row)
    return user_column(row) is not None and sum(map(bool, row)) > 1 and not has_rates


def user_column(header: list[str]) -> int | None:
    """The column named for users. "user_id" goes before "name", and that before a bare "id"."""
    places = [place for place, name in enumerate(header) if names_users(name)]

    def doubt(place: int) -> tuple[bool, bool, bool]:
        named = words(header[place])
        return named in (["id"], ["index"]), "user" not in named, "id" not in named

    return min(places, key=doubt, default=None)


def find_columns(table: Table) -> tuple[Table, Long | Wide]:
    """The table without its header row, and where its users, ads and rates are."""
    if table.header is None:
        corner, *rest = table.first_row()
        if corner and any(re.match(_ANY_RATE, cell) for cell in rest):
            if len(rest) == 2 and not table.has(1, _FRACTION):
                return table, Long(0, 1, 2)
            raise InputError(f"{table.where(0)} holds rates in place of a header; {SHAPES}")
        table = table.with_first_row_as_header()
    header = table.header or []
    user = user_column(header)
    gists = {place: re.sub("percent|pct", "", gist(name)) for place, name in enumerate(header)}
    ads = [place for place, name in gists.items() if name in _ADS]
    rates = [place for place, name in gists.items() if re.fullmatch(_RATE, name)]
    if user is None and 0 not in ads + rates and not table.has(0, _FRACTION):
        user = 0
    if user is not None and len(ads) == len(rates) == 1:
        return table, Long(user, ads[0], rates[0])
    if user is None or (ads and rates) or {"ad", "rate", "rates"} & set(gists.values()):
        raise InputError(
            f"the columns {header[:10]} make neither a long nor a wide table; {SHAPES}"
        )
    return table, Wide(user, _ad_columns(table, header, user))


def _ad_columns(table: Table, header: list[str], user: int) -> list[int]:
    ads = []
    for place, name in enumerate(header):
        if place == user or _is_remark(table, name, place):
            continue
        if name and not name.startswith("Unnamed: "):
            ads.append(place)
        # Unnamed columns are harmless if empty, or if they are the index that pandas writes first.
        elif place and table.has(place, r"\S"):
            raise InputError(f"column {place + 1} has values but no name; name its ad")
    if not ads:
        raise InputError(f"the table has no column of rates; {SHAPES}")
    if (twice := repeated(header[place] for place in ads)) is not None:
        count = header.count(twice)
        raise InputError(f"{count} columns are named {twice!r}; give each ad its own name")
    return ads


def _is_remark(table: Table, name: str, place: int) -> bool:
    """Whether a column of a wide table is notes or the users' other names, and so not an ad."""
    return (gist(name) in _REMARKS or names_users(name)) and not table.has(place, _ANY_RATE)
