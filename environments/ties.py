"""Tell which listed edges are ties: a weight or sign of zero or below means that there is none."""

from __future__ import annotations  # Else annotated fields would set off the lazy imports.

import re
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
lazy import networkx as nx
lazy import pyarrow as pa

from .support.columns import Column, find_column
from .support.errors import InputError
from .weights import ListedWeights
lazy from .support.cells import as_numbers, as_text, matches, may_be_thousands

NO_WEIGHT = "none"
WEIGHT_NAME = re.compile(
    r"(?i)(?:^|[\W_]|edge|link|tie)(weights?|prob(ability|abilities)?|strength)(?:$|[\W_])|^[wp]$"
)
SIGN_NAME = re.compile(r"(?i)^((edge|link)[\W_]?)?(sign|polarity|sentiment|tie|trust|rating|vote)$")
_DENIAL = r"(?i)^\s*(-|neg|negative|distrust|false|no)\s*$"


class Attributes(NamedTuple):
    """What a table or graph says about each edge, besides its ends."""

    names: Sequence[str]  # "" for a column without one
    cells: Callable[[int], pa.ChunkedArray]
    where: Callable[[int], str]  # what a message calls an edge
    third: int | None = None  # numbers that are the weights if no name says so
    ends: Sequence[int] = ()


class Ties(NamedTuple):
    """The numbers that decide, for each listed edge, whether it is a tie, and how strong."""

    signs: np.ndarray | None = None
    times: np.ndarray | None = None
    weights: ListedWeights | None = None

    @classmethod
    def of_weights(cls, weights: np.ndarray, edges: int) -> Ties:
        values = np.asarray(weights, np.float64)
        if values.shape != (edges,):
            raise InputError(f"weights has the shape {values.shape}; give one for each edge")
        return cls(values, weights=ListedWeights(values, "given", lambda row: f"edge {row}"))

    def find_absent(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The edges that are no ties. A negative one also removes those listed up to its time."""
        assert self.signs is not None
        absent, negative = self.signs <= 0, self.signs < 0
        if negative.any():
            pairs = pair_keys(first, second)
            rows = np.flatnonzero(np.isin(pairs, pairs[negative]))
            when = np.zeros(len(rows)) if self.times is None else self.times[rows]
            _, pair = np.unique(pairs[rows], return_inverse=True)
            removed_at = np.full(len(rows), -np.inf)
            np.maximum.at(removed_at, pair[negative[rows]], when[negative[rows]])
            absent[rows] |= when <= removed_at[pair]
        return absent


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number for each edge, which sorts by its first end and then its second."""
    return first.astype(np.int64) << 32 | second


def graph_attributes(
    graph: nx.Graph, keys: Iterable[object], name_of: Callable[[object], str]
) -> Attributes:
    """The attributes of a graph's edges that have these `keys`."""
    names = sorted(key for key in keys if isinstance(key, str))

    def cells(place: int) -> pa.ChunkedArray:
        values = (value for _, _, value in graph.edges(data=names[place]))
        return pa.chunked_array([[None if v is None else str(v) for v in values]], pa.string())

    def where(row: int) -> str:
        ends = next(edge for number, edge in enumerate(graph.edges()) if number == row)
        return f"the edge from {name_of(ends[0])!r} to {name_of(ends[1])!r}"

    return Attributes(names, cells, where)


def read_ties(attributes: Attributes, weight: Column | None) -> Ties:
    """Read the signs, and the column that `weight` names or else the one that looks like it."""
    names = attributes.names
    if str(weight).casefold() == NO_WEIGHT and weight is not None:
        return Ties()
    signs = [place for place, name in enumerate(names) if SIGN_NAME.search(name)]
    place = _named_weight(attributes, weight)
    if place is None:
        place = attributes.third
        doubtful = names.index("value") if place is None and "value" in names else place
        if doubtful is not None and names[doubtful] and doubtful not in signs:
            _refuse_doubtful(attributes, doubtful)
    deciding = {place, *signs} - set(attributes.ends)
    numbers = {p: _numbers(attributes, p, p in signs) for p in deciding if p is not None}
    ties = Ties(reduce(np.fmin, numbers.values()) if numbers else None)
    if place is None or (weight is None and names[place].casefold().endswith("sign")):
        return ties
    source = names[place] or f"column {place + 1}"
    return ties._replace(weights=ListedWeights(numbers[place], source, attributes.where))


def _named_weight(attributes: Attributes, weight: Column | None) -> int | None:
    names = attributes.names
    if weight is None:
        places = [p for p, name in enumerate(names) if WEIGHT_NAME.search(name)]
        places = [place for place in places if place not in attributes.ends]
        return min(places, key=lambda place: names[place].casefold() != "weight", default=None)
    if not attributes.ends and not isinstance(weight, str):
        raise InputError(f"weight = {weight} is a position, which a graph lacks; give a name")
    if (place := find_column(names, weight)) in attributes.ends:
        raise InputError(f"weight = {weight!r} is a column of users; name another")
    return place


def _numbers(attributes: Attributes, place: int, is_sign: bool = False) -> np.ndarray:
    cells = attributes.cells(place)
    numbers = as_numbers(cells, attributes.names[place])
    if is_sign and np.isinf(numbers).any():
        numbers[matches(as_text(cells), _DENIAL)] = -1
    if ((numbers >= 1) & (numbers < 1000)).any() and cells.type in ("string", "large_string"):
        # Its size is unclear, but its sign still tells whether there is a tie.
        numbers = np.where(may_be_thousands(cells, ",") & (numbers > 0), np.inf, numbers)
    return numbers


def _refuse_doubtful(attributes: Attributes, place: int) -> None:
    """A follower with 0 "retweets" still follows, and one with 0 "friendship" does not."""
    numbers, name = _numbers(attributes, place), attributes.names[place]
    if (low := numbers <= 0).any():
        row = int(low.argmax())
        raise InputError(
            f"{attributes.where(row)}: {name!r} is {numbers[row]:g}, which may mean no tie; "
            f'set weight = "{name}" to drop such edges, or weight = "{NO_WEIGHT}" to keep them'
        )
