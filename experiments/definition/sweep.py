"""The `[sweep]` table: a grid of variations on a scenario."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from ...environments.support.errors import InputError, repeated
from ...environments.support.spec import as_key
from .keys import assign, find, flatten, is_within

MOST_CELLS = 100_000
CASE = "case"
_OF_THE_STUDY = ("title", "sweep", "published")


class Sweep:
    """Each key takes each of its values. The values of `case` are tables of several keys."""

    def __init__(self, table: Any) -> None:
        self.values = swept_values(table)
        _check_clashes(self.values)
        self.size = math.prod(map(len, self.values.values()))
        check_size(self.size)
        self.labels = {key: _labels(key, values) for key, values in self.values.items()}

    def points(self, tables: Mapping[str, Any]) -> Iterator[tuple[dict[str, Any], Any]]:
        """For each point of the grid, its value for each key, and the scenario's tables there."""
        keys = list(self.values)
        # A whole table is set before the keys inside it.
        order = sorted(keys, key=lambda key: -1 if key == CASE else key.count("."))
        for indices in itertools.product(*(range(len(self.values[key])) for key in keys)):
            index = dict(zip(keys, indices, strict=True))
            varied = tables
            for key in order:
                value = self.values[key][index[key]]
                if isinstance(value, Mapping) and not (
                    is_within(key, "policies") or is_within(key, "measures")
                ):
                    value = {name: entry for name, entry in value.items() if name != "label"}
                for inner, entry in value.items() if key == CASE else [(key, value)]:
                    varied = assign(varied, inner, entry)
            yield {key: self.labels[key][index[key]] for key in keys}, varied


def swept_values(table: Any) -> dict[str, list[Any]]:
    """The values of each dotted key, however the table was typed."""
    if not isinstance(table, Mapping):
        raise InputError('sweep must be a table, as in [sweep] "network.followers" = [10, 20]')
    return {key: _listed(key, values) for key, values in flatten(table).items()}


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
    if key == CASE and not all(isinstance(value, Mapping) for value in values):
        raise InputError('sweep.case needs tables, as in { label = "few ads", ads = 5 }')
    listed: list[Any] = list(values)
    return [_dotted(case) for case in listed] if key == CASE else listed


def _dotted(case: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads an unquoted `a.b = 1` as a table. Only one with a kind replaces the scenario's."""
    keys: dict[str, Any] = {}
    for key, value in case.items():
        if isinstance(value, Mapping) and value and find(value, "kind") is None:
            keys |= {f"{key}.{inner}": entry for inner, entry in value.items()}
        else:
            keys[key] = value
    return keys


def _check_clashes(sweep: dict[str, list[Any]]) -> None:
    """Refuse a key that would be overwritten or unread, since its column would then be a lie."""
    in_cases = {key for case in sweep.get(CASE, []) for key in case}
    for key, whole in itertools.product([*sweep, *in_cases], _OF_THE_STUDY):
        if is_within(key, whole):
            raise InputError(f"{whole} belongs to the whole study; move it out of the sweep")
    for key, count in Counter(map(as_key, sweep)).items():
        if count > 1 or any(is_within(inner, key) for inner in in_cases):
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
        return str(value.get("label", ", ".join(entries) or "default"))
    if isinstance(value, list | tuple):
        return f"[{', '.join(_text(entry, index) for entry in value)}]"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | Real) or hasattr(value, "__fspath__"):
        return str(value)
    return getattr(value, "__name__", f"{type(value).__name__} {index + 1}")
