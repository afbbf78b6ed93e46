"""The `[sweep]` table: a grid of variations on a scenario."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from ..environments import InputError
from .keys import assign, flatten, is_within

MOST_CELLS = 100_000
CASE = "case"


class Sweep:
    """Each key takes each of its values. The values of `case` are tables of several keys."""

    def __init__(self, table: Any) -> None:
        if not isinstance(table, Mapping):
            raise InputError('sweep must be a table, as in [sweep] "network.followers" = [10, 20]')
        self.values = {key: _listed(key, values) for key, values in flatten(table).items()}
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
                if isinstance(value, Mapping) and not is_within(key, "policies"):
                    value = {name: entry for name, entry in value.items() if name != "label"}
                for inner, entry in value.items() if key == CASE else [(key, value)]:
                    varied = assign(varied, inner, entry)
            yield {key: self.labels[key][index[key]] for key in keys}, varied


def check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"the sweep has {cells:,} cells; the most is {MOST_CELLS:,}, so drop values"
        )


def _listed(key: str, values: Any) -> list[Any]:
    if not isinstance(values, list | tuple | range | np.ndarray) or not len(values):
        raise InputError(f"sweep.{key} needs a list of values, as in [10, 20]")
    check_size(len(values))
    if key == CASE and not all(isinstance(value, Mapping) for value in values):
        raise InputError('sweep.case needs tables, as in { label = "few ads", ads = 5 }')
    return values.tolist() if isinstance(values, np.ndarray) else list(values)


def _labels(key: str, values: list[Any]) -> list[Any]:
    """The values as a column of results holds them: all numbers, or else all text."""
    if all(isinstance(value, Real) and not isinstance(value, bool) for value in values):
        labels = np.array(values).tolist()
    else:
        labels = [_text(value, index) for index, value in enumerate(values)]
    label, count = Counter(labels).most_common(1)[0]
    if count > 1:
        raise InputError(f"sweep.{key} has {label!r} twice; drop one, or give tables a label")
    return labels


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
