"""Find the two columns of an edge list that hold users, and what their names say."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ..network import Direction
from ..support.cells import as_numbers, matches
from ..support.errors import InputError
from ..ties import SIGN_NAME, WEIGHT_NAME
from .edge_shapes import refuse_matrix
from .options import Options
from .table import NAMES_TO_STUDY, NO_VALUE, Table, gist, names_users, words

_FOLLOWERS = {"follower", "followers", "followedby", "fan", "subscriber", "influenced"}
_FOLLOWED = {"followee", "followees", "followed", "following", "follows", "leader", "influencer"}
_SOURCES = {"source", "src", "from", "fromnode", "fromnodeid", "sourceid", "start", "sender"}
_TARGETS = {"target", "dst", "dest", "destination", "to", "tonode", "tonodeid", "targetid"}
_TARGETS |= {"end", "receiver", "recipient"}
_FOLLOWERS |= {"followerid"}
_FOLLOWED |= {"followeeid", "followedid", "followingid"}
TIME_WORDS = {"time", "timestamp", "datetime", "date", "since", "created", "at", "ts", "t"}
TIME_WORDS |= {"year", "month", "week", "day", "hour", "epoch", "step", "period", "wave"}
_LABELS = {"type", "label", "key", "edge", "row", "note", "notes", "unnamed0", "level0", "directed"}
_PLACEHOLDER = r"(friend|v|col|column)?\d*|[a-z]"  # the gist of "node_1", "userB", "V2"
_NUMBER = r"^\s*[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?\s*$"


class Ends(NamedTuple):
    """The columns of "a" and "b" in an edge "a b", and its meaning if their names give it."""

    first: int
    second: int
    direction: Direction | None = None


def is_header(row: list[str]) -> bool:
    return _named_ends(row) is not None


def is_bookkeeping(name: str) -> bool:
    """Whether a column numbers or labels the edges, or describes one of their users."""
    about_users = (
        _FOLLOWERS | _FOLLOWED | _SOURCES | _TARGETS | {"id", "user", "type", "unnamed", "index"}
    )
    return gist(name) in {"", *_LABELS} or not about_users.isdisjoint(words(name))


def find_ends(table: Table, options: Options) -> tuple[Table, Ends]:
    """The table without its header row, and the columns of its edges."""
    if table.header is None and not table.is_konect:
        if _starts_with_counts(table, options):
            table = replace(table.with_first_row_as_header(), header=None)
        elif options.names or _starts_with_header(table, options):
            table = table.with_first_row_as_header()
    header = table.header
    if options.columns:
        if len(options.columns) != 2:
            raise InputError("columns lists more than the two users of an edge; list only those")
        first, second = table.places(options.columns)
        named = header and _named_ends([header[first], header[second]])
        return table, Ends(first, second, named.direction if named else None)
    if header and (ends := _named_ends(header)):
        return table, ends
    if not table.is_konect:
        refuse_matrix(table)
    if not header:
        return table, Ends(0, 1)
    others = [place for place, name in enumerate(header) if name and not _is_extra(name)]
    users = [place for place in others if re.fullmatch(_PLACEHOLDER, gist(header[place]))]
    for found in (others, users, [place for place in users if words(header[place]) != ["id"]]):
        if len(found) == 2:
            return table, Ends(found[0], found[1])
    raise InputError(
        f"it is not clear which two of the columns {header[:10]} hold the users of an edge; "
        "name them in columns"
    )


def _is_extra(name: str) -> bool:
    known = gist(name) in _LABELS | {"count", "value"} or TIME_WORDS & set(words(name))
    return bool(known or WEIGHT_NAME.search(name) or SIGN_NAME.search(name))


def _named_ends(header: list[str]) -> Ends | None:
    gists = {place: gist(name) for place, name in enumerate(header) if words(name)}

    def named(wanted: set[str]) -> int | None:
        places = [place for place, own in gists.items() if own in wanted]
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


def _starts_with_counts(table: Table, options: Options) -> bool:
    """Whether the first row counts the users and edges below it, as in influence data."""
    row = table.first_row()
    if not re.fullmatch(r"(\d{1,12}) (\1 )?\d{1,12}", " ".join(row).rstrip()):
        return False
    users, edges = int(row[0]), int(row[2] if row[2:] and row[2] else row[1])
    if not edges or len(table.columns[0]) - 1 not in (edges, 2 * edges):
        return False
    below = np.unique([as_numbers(column[1:]) for column in table.columns[:2]])
    if not below[-1] <= users:
        return False
    from_zero = len(below) == users == below[-1] + 1
    return (from_zero and edges > 2 and options.skip is None) or _ask(
        table, options, "the counts of users and edges"
    )


def _starts_with_header(table: Table, options: Options) -> bool:
    """Whether a first row of unknown words names the columns, judging by the rows below."""
    row = table.first_row()
    if not row[0] and len(row) > 2 and table.has(0, r"\S"):  # pandas and R leave an index unnamed
        return True
    ends = table.places(options.columns or [p for p, cell in enumerate(row, 1) if cell][:2])
    names, below = [row[end] for end in ends], [table.columns[end][1:] for end in ends]
    placeholders = all(words(name) and re.fullmatch(_PLACEHOLDER, gist(name)) for name in names)
    if not len(below[0]):
        return placeholders and all(map(names_users, names))

    def comes_below(pattern: str) -> bool:
        parts = [column[:1000] for column in below] + below  # mostly, the top settles it
        return any(
            pc.any(pc.match_substring_regex(p, rf"^\s*{pattern}\s*$")).as_py() for p in parts
        )

    if all(map(str.isdecimal, names)) and all(table.kind(end) != "text" for end in ends):
        return False
    recurs = any(comes_below(re.escape(name)) for name in names)
    alike = [comes_below(_shape(name)) for name in names]
    if all(alike):
        usual = re.fullmatch(r"(?i)u v|i j|(user|node)_?1 \1_?2", " ".join(names))
        return bool(usual) and not recurs and _ask(table, options, "a header")
    words_above_numbers = {
        place: bool(re.match(r"[^\W\d]", row[place]) and not re.match(NO_VALUE, row[place]))
        and bool(matches(table.columns[place][1:], _NUMBER).all())
        for place in {*ends, *range(min(len(row), NAMES_TO_STUDY))}
    }
    odd = [words_above_numbers[end] and not like for end, like in zip(ends, alike, strict=True)]
    if not any(odd) and (recurs or all("@" in name or re.match(NO_VALUE, name) for name in names)):
        return False
    if not any(re.match(_NUMBER, cell) for cell in row) and (
        placeholders or all(odd) or sum(words_above_numbers.values()) > sum(odd)
    ):
        return True
    return _ask(table, options, "a header or a title")


def _shape(name: str) -> str:
    """A pattern for ids like this one: "u7" is like "u12", and "a" like "c"."""
    is_letter = re.fullmatch("[a-zA-Z]", name)
    return "[a-zA-Z]" if is_letter else re.sub(r"\d+", r"\\d+", re.escape(name))


def _ask(table: Table, options: Options, other: str) -> bool:
    """A first row in doubt is an edge only if the user says where the edges start and stand."""
    if options.skip is not None and options.columns:
        return False
    assert table.lines is not None
    raise InputError(
        f"{table.where(0)} ({table.first_row()[:4]!s:.100}) may be {other}, or an edge; set "
        f"skip = {table.lines[0]} to pass over it, or skip = {table.lines[0] - 1} and "
        "columns (such as [1, 2]) to read it"
    )
