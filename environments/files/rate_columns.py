"""Tell a long table of rates from a wide one, and find its columns."""

import re
from typing import NamedTuple

import pyarrow.compute as pc

from ..support.cells import as_text, matches
from ..support.errors import InputError, repeated
from .options import Options
from .table import Table, gist, names_users, words

ADS = {"ad", "ads", "adid", "advert", "advertisement", "item", "arm", "creative", "campaign"}
REMARKS = {"note", "notes", "remark", "remarks", "comment", "comments"}
_MARGINS = {"all", "total", "grandtotal", "overall", "mean", "average", "avg"}
_EVENTS = {"click", "clicked", "isclick", "isclicked", "label", "reward", "outcome", "converted"}
_COUNTS = (
    r"(n|num|total|numberof)?(impression|impr|imp|click|view|show|shown|trial)s?(count)?|count"
)
_RATE = r"(click(through)?)?(rate|prob|probability)s?|ctr|p|pclick|value"
FRACTION = r"^\s*(\d*[.,]\d+\s*%?|\d+\s*%|[\d.,]+[eE]-\d+)\s*$"
_ANY_RATE = rf"{FRACTION}|^\s*[01]\s*$"
_AS_LOG = 'read it with kind = "log", which tells noise from taste'
SHAPES = "name the columns user, ad and rate, or user and then each ad, or set columns"


class Long(NamedTuple):
    user: int
    ad: int
    rate: int


class Wide(NamedTuple):
    user: int
    ads: list[int]


def is_header(row: list[str]) -> bool:
    has_rates = any(re.match(FRACTION, cell) for cell in row)
    return user_column(row) is not None and sum(map(bool, row)) > 1 and not has_rates


def user_column(header: list[str]) -> int | None:
    """The column named for users. "user_id" goes before "name", and that before a bare "id"."""
    places = [place for place, name in enumerate(header) if names_users(name)]

    def doubt(place: int) -> tuple[bool, bool, bool]:
        named = words(header[place])
        return named in (["id"], ["index"]), "user" not in named, "id" not in named

    return min(places, key=doubt, default=None)


def is_unnamed(heading: str) -> bool:
    return not heading or heading.startswith("Unnamed: ")


def find_columns(table: Table, options: Options) -> tuple[Table, Long | Wide]:
    """The table without its header row, and where its users, ads and rates are."""
    if table.header is None:
        corner, *rest = table.first_row()
        if options.names or not (corner and any(re.match(_ANY_RATE, cell) for cell in rest)):
            table = table.with_first_row_as_header()
    header = table.header or []
    gists = {place: re.sub("percent|pct", "", gist(name)) for place, name in enumerate(header)}
    if options.columns:
        user, *others = table.places(options.columns)
        _refuse_log(table, [place for place in others if gists.get(place) in _EVENTS])
        if len(others) == 2 and (gists.get(others[0]) in ADS or _holds_ads(table, user, others[0])):
            return table, Long(user, *others)
        if header:
            return table, Wide(user, _distinct(header, others))
    if not header:
        if options.columns or len(table.columns) != 3 or table.has(1, FRACTION):
            raise InputError(f"{table.where(0)} holds rates in place of a header; {SHAPES}")
        _refuse_log(table, [2])
        return table, Long(0, 1, 2)
    return table, _named_columns(table, header, gists)


def _named_columns(table: Table, header: list[str], gists: dict[int, str]) -> Long | Wide:
    user = user_column(header)
    ads = [place for place, name in gists.items() if name in ADS]
    rates = [place for place, name in gists.items() if re.fullmatch(_RATE, name)]
    if all(gists[place] == "value" for place in rates):
        _refuse_log(table, [place for place, name in gists.items() if name in {*_EVENTS, "value"}])
    if counts := [header[place] for place, name in gists.items() if re.fullmatch(_COUNTS, name)]:
        raise InputError(
            f"{counts[0]!r} is a count, not a rate; "
            f"{_AS_LOG}, or set columns to the user, the ad and a rate that you trust"
        )
    if user is None and 0 not in ads + rates and not table.has(0, FRACTION):
        user = 0
    if user is not None and len(ads) == len(rates) == 1:
        return Long(user, ads[0], rates[0])
    if user is None or ads or {"rate", "rates"} & set(gists.values()):
        raise InputError(
            f"the columns {header[:10]} make neither a long nor a wide table; {SHAPES}"
        )
    return Wide(user, _ad_columns(table, header, user))


def _holds_ads(table: Table, user: int, place: int) -> bool:
    """Whether the second of three columns names ads, and is not the first of two ads' rates."""
    users = as_text(table.columns[user])
    return not table.has(place, FRACTION) and (
        table.has(place, r"[^01\s]") or len(pc.unique(users)) < len(users) or not table.header
    )


def _refuse_log(table: Table, places: list[int]) -> None:
    for place in places:
        if matches(as_text(table.columns[place]), r"(?i)^\s*([01]|true|false|yes|no)\s*$").all():
            raise InputError(
                f"this is a log of clicks, since column {place + 1} only says yes or no; " + _AS_LOG
            )


def _ad_columns(table: Table, header: list[str], user: int) -> list[int]:
    ads = []
    for place, name in enumerate(header):
        if place == user or _is_remark(table, name, place):
            continue
        if not is_unnamed(name):
            ads.append(place)
        # Unnamed columns are harmless if empty, or if they are the index that pandas writes first.
        elif place and table.has(place, r"\S"):
            raise InputError(f"column {place + 1} has values but no name; name its ad")
    if not ads:
        raise InputError(f"the table has no column of rates; {SHAPES}")
    if len(ads) > 1 and "".join(words(header[ads[-1]])) in _MARGINS:
        raise InputError(
            f"the last column, {header[ads[-1]]!r}, may sum up the others; "
            "remove it, or set columns to the user and each ad"
        )
    return _distinct(header, ads)


def _distinct(header: list[str], ads: list[int]) -> list[int]:
    if (twice := repeated(header[place] for place in ads)) is not None:
        count = header.count(twice)
        raise InputError(f"{count} columns are named {twice!r}; give each ad its own name")
    return ads


def _is_remark(table: Table, name: str, place: int) -> bool:
    """Whether a column of a wide table is notes or the users' other names, and so not an ad."""
    return (gist(name) in REMARKS or names_users(name)) and not table.has(place, _ANY_RATE)
