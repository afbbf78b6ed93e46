"""Find the two columns of an edge list that hold users, and what their names say."""

import re
from typing import NamedTuple

import pyarrow.compute as pc

from ..network import Direction
from ..support.errors import InputError
from .lines import matches
from .table import Table, gist, names_users, words

_FOLLOWERS = {"follower", "followers", "followedby", "fan", "subscriber", "influenced"}
_FOLLOWED = {"followee", "followees", "followed", "following", "follows", "leader", "influencer"}
_SOURCES = {"source", "src", "from", "fromnode", "fromnodeid", "sourceid", "start", "sender"}
_TARGETS = {"target", "dst", "dest", "destination", "to", "tonode", "tonodeid", "targetid"}
_TARGETS |= {"end", "receiver", "recipient"}
_FOLLOWERS |= {"followerid"}
_FOLLOWED |= {"followeeid", "followedid", "followingid"}
_EXTRAS = {"weight", "count", "value", "rating", "sign", "type", "label", "key", "edge", "row"}
_EXTRAS |= {"time", "timestamp", "date", "since", "createdat", "note", "notes", "unnamed0"}
_PLACEHOLDER = r"([12abuvij]|friend|(v|col|column)[12])?"  # the gist of "node_1", "userB", "V2"
_NO_COLUMN_NAME = r"(?i)@|^(na|nan|null|none)$"
_NUMBER = r"^\s*[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?\s*$"


class Ends(NamedTuple):
    """The columns of "a" and "b" in an edge "a b", and its meaning if their names give it."""

    first: int
    second: int
    direction: Direction | None = None


def is_header(row: list[str]) -> bool:
    return _named_ends(row) is not None


def find_ends(table: Table) -> tuple[Table, Ends]:
    """The table without its header row, and the columns of its edges."""
    if table.header is None:
        if not _starts_with_header(table):
            return table, Ends(0, 1)
        table = table.with_first_row_as_header()
    header = table.header or []
    if ends := _named_ends(header):
        return table, ends
    others = [place for place, name in enumerate(header) if name and gist(name) not in _EXTRAS]
    users = [place for place in others if re.fullmatch(_PLACEHOLDER, gist(header[place]))]
    for found in (others, users, [place for place in users if words(header[place]) != ["id"]]):
        if len(found) == 2:
            return table, Ends(found[0], found[1])
    raise InputError(
        f"it is not clear which two of the columns {header[:10]} hold the users of an edge; "
        "name them follower and followee, or source and target"
    )


def _named_ends(header: list[str]) -> Ends | None:
    def named(gists: set[str]) -> int | None:
        places = [place for place, name in enumerate(header) if words(name) and gist(name) in gists]
        if len(places) > 1:  # follower_id beside follower_name, user beside the row's own id
            places = [place for place in places if words(header[place]) != ["id"]]
        if len(places) > 1:
            places = [place for place in places if "id" in words(header[place])]
        return places[0] if len(places) == 1 else None

    follower, followed = named(_FOLLOWERS), named(_FOLLOWED)
    if follower is None or followed is None:
        source, target = named(_SOURCES), named(_TARGETS)
        if source is not None and target is not None:
            return Ends(source, target)
        if follower is None:
            follower = named({""})
        else:
            followed = named({""})
    if follower is None or followed is None:
        return None
    if follower < followed:
        return Ends(follower, followed, "follows")
    return Ends(followed, follower, "influences")


def _starts_with_header(table: Table) -> bool:
    """Whether a first row of unknown words names the columns, judging by the rows below."""
    row = table.first_row()
    if not row[0] and len(row) > 2:  # pandas and R leave their index unnamed
        return True
    if any(re.match(_NUMBER, cell) for cell in row) or _resembles_ids(row[:2], table):
        return False
    below = [column[1:] for column in table.columns]
    if all(words(name) and re.fullmatch(_PLACEHOLDER, gist(name)) for name in row[:2]):
        return len(below[0]) > 0 or any(map(names_users, row))
    if not len(below[0]):
        return False
    numeric = [bool(matches(column, _NUMBER).all()) for column in below]
    if all(numeric[:2]) or any(
        name and numbers for name, numbers in zip(row[2:], numeric[2:], strict=True)
    ):
        return True
    raise InputError(
        f"{table.where(0)} ({row[0]!r}, {row[1]!r}) may be a header or an edge; "
        "name the columns follower and followee, or source and target, in a first row"
    )


def _resembles_ids(names: list[str], table: Table) -> bool:
    """Whether either name comes again below, or one like it: "u7" is like "u12", "a" like "c"."""
    shapes = [
        "[a-zA-Z]" if re.fullmatch("[a-zA-Z]", name) else re.sub(r"\d+", r"\\d+", re.escape(name))
        for name in names
    ]
    pattern = rf"^\s*({'|'.join(shapes)})\s*$"
    return any(re.search(_NO_COLUMN_NAME, name) for name in names) or any(
        pc.any(pc.match_substring_regex(column[1:], pattern)).as_py()
        for column in table.columns[:2]
    )
