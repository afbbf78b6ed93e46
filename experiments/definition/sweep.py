"""The `[sweep]` table: a grid of variations on a scenario."""

import itertools
import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from ...environments.support.errors import InputError, repeated, suggest
from ...environments.support.spec import as_key
from .keys import CASE, assign, by_position, find, flatten, is_within, placer

MOST_CELLS = 100_000
_OF_THE_STUDY = ("title", "sweep", "published")


class Sweep:
    """Each key takes each of its values. The values of `case` are tables of several keys."""

    def __init__(self, tables: Mapping[str, Any]) -> None:
        self.values = swept_values(tables)
        _check_clashes(self.values, tables)
        self.size = math.prod(map(len, self.values.values()))
        check_size(self.size)
        self.labels = {key: _labels(key, values) for key, values in self.values.items()}

    def points(self, tables: Mapping[str, Any]) -> Iterator[tuple[dict[str, Any], Any]]:
        """For each point of the grid, its value for each key, and the scenario's tables there."""
        keys = list(self.values)
        order = sorted(keys, key=_depth)
        for indices in itertools.product(*(range(len(self.values[key])) for key in keys)):
            index = dict(zip(keys, indices, strict=True))
            varied, places = tables, set[str]()
            for key in order:
                value = self.values[key][index[key]]
                if isinstance(value, Mapping) and not (
                    is_within(key, "policies") or is_within(key, "measures")
                ):
                    value = {name: entry for name, entry in value.items() if not _is_label(name)}
                varied = _changed(varied, value if key == CASE else {key: value}, places)
            yield {key: self.labels[key][index[key]] for key in keys}, varied


def _changed(tables: Any, changes: Mapping[str, Any], places: set[str]) -> Any:
    """A whole table is set before the keys inside it. `places` are those that are set already."""
    for _, keys in itertools.groupby(sorted(changes, key=_depth), _depth):
        # One of them may change a label, by which the others go.
        for key, place in [(key, by_position(tables, key)) for key in keys]:
            if as_key(place) in places:
                raise InputError(f"the sweep sets {key} twice; keep one")
            places.add(as_key(place))
            tables = assign(tables, place, changes[key])
    return tables


def _depth(key: str) -> int:
    return -1 if key == CASE else key.count(".")


def _is_label(key: Any) -> bool:
    return as_key(str(key)) == "label"


def swept_values(tables: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The values of each dotted key of a scenario's sweep, however that was typed."""
    if not isinstance(table := tables.get("sweep", {}), Mapping):
        raise InputError('sweep must be a table, as in [sweep] "network.followers" = [10, 20]')
    swept = {key: _listed(key, values) for key, values in flatten(table).items()}
    if (typed := find(swept, CASE)) is not None:
        swept[typed] = [_dotted(case, tables) for case in swept[typed]]
    # Given in two spellings, it is left for `_check_clashes` to refuse.
    return swept if CASE in swept else {CASE if k == typed else k: v for k, v in swept.items()}


def label_for(value: Any, key: str, labels: list[Any]) -> Any:
    """The label of a swept key that `value` names. 0.1 finds the 0.0999… of a `linspace`."""
    if isinstance(value, Hashable) and value in labels:
        return value
    for label in labels:
        if isinstance(value, Real) and isinstance(label, Real) and math.isclose(value, label):
            return label
    raise InputError(f"{key} is never {value!r}; {suggest(str(value), map(str, labels))}")


def check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"the sweep has {cells:,} cells; the most is {MOST_CELLS:,}, so drop values"
        )


def _listed(key: str, values: Any) -> list[Any]:
    if isinstance(values, np.ndarray):
        values = values.tolist()
    if not isinstance(values, list | tuple | range) or not values:
        raise InputError(f"sweep.{key} needs a list of values, as in [10, 20]")
    if len(values[: MOST_CELLS + 1]) > MOST_CELLS:
        raise InputError(f"sweep.{key} has over {MOST_CELLS:,} values; drop some")
    if as_key(key) == CASE and not all(isinstance(value, Mapping) for value in values):
        raise InputError('sweep.case needs tables, as in { label = "few ads", ads = 5 }')
    return list(values)


def _dotted(case: Mapping[str, Any], tables: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads an unquoted `a.b = 1` as a table. Only one with a kind replaces the scenario's."""
    keys: dict[str, Any] = {}
    for key, value in case.items():
        if not isinstance(key, str):
            raise InputError(f"sweep.case has the key {key!r}; write keys as text")
        is_partial = isinstance(value, Mapping) and value and find(value, "kind") is None
        if is_partial and ("." not in key or _goes_into(tables, key, value, case)):
            keys |= {f"{key}.{inner}": entry for inner, entry in value.items()}
        else:
            keys[key] = value
    return keys if keys.keys() == case.keys() else _dotted(keys, tables)


def _goes_into(tables: Mapping[str, Any], key: str, table: Any, case: Mapping[str, Any]) -> bool:
    """Whether an inner table changes one of the scenario's, rather than taking a value's place."""
    if as_key(key) == "network.args" and find(case, "network.generator"):
        return False
    try:
        assign(tables, f"{key}.{next(iter(table))}", None)
    except InputError:
        return False
    return True


def _check_clashes(sweep: dict[str, list[Any]], tables: Mapping[str, Any]) -> None:
    """Refuse a key that would be overwritten or unread, since its column would then be a lie."""
    place_of = placer(tables, sweep)
    in_cases = {place_of(key) for case in sweep.get(CASE, []) for key in case}
    for key, whole in itertools.product([*sweep, *in_cases], _OF_THE_STUDY):
        if is_within(key, whole):
            raise InputError(f"{whole} belongs to the whole study; move it out of the sweep")
    places = {key: as_key(place_of(key)) for key in sweep}
    counts = Counter(places.values())
    for key, place in places.items():
        if counts[place] > 1 or any(is_within(inner, place) for inner in in_cases):
            raise InputError(f"the sweep sets {key} twice; keep one")


def _labels(key: str, values: list[Any]) -> list[Any]:
    """The values as a column of results holds them: all numbers, or else all text."""
    if all(map(_fits_a_column, values)):
        labels = np.array(values).tolist()
    else:
        labels = [_text(value, index) for index, value in enumerate(values)]
    if (label := repeated(labels)) is not None:
        raise InputError(f"sweep.{key} has {label!r} twice; drop one, or give tables a label")
    return labels


def _fits_a_column(value: Any) -> bool:
    is_huge = isinstance(value, Integral) and not -(2**63) <= int(value) < 2**63
    return isinstance(value, Real) and not isinstance(value, bool) and not is_huge


def _text(value: Any, index: int) -> str:
    if isinstance(value, Mapping):
        entries = (f"{name}={_text(entry, index)}" for name, entry in value.items())
        labels = (str(entry) for name, entry in value.items() if _is_label(name))
        return next(labels, ", ".join(entries) or "default")
    if isinstance(value, list | tuple):
        return f"[{', '.join(_text(entry, index) for entry in value)}]"
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | Real) or hasattr(value, "__fspath__"):
        return str(value)
    return getattr(value, "__name__", f"{type(value).__name__} {index + 1}")
