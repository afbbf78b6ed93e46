"""Calls a method on objects that are built like some that were mirrored, at a fifth of the cost."""

import struct
from array import array
from collections.abc import Callable
from itertools import accumulate, chain
from operator import attrgetter
from typing import Any

import numpy as np

from .addresses import data_of
from .layout import ARRAY, NUMBER, OBJECT, role_of
from .tables import Table, encoded

_KIND, _SHAPE = attrgetter("dtype", "ndim", "flags.num"), attrgetter("shape")


class Pattern:
    """All that a mirror's machine code assumes of its objects. It keeps none of them alive.

    A place is an index into one list: the root, and then the attributes of each object in turn.
    """

    def __init__(self, tables: list[Table], entry: Callable[..., Any]) -> None:
        """Each table but the first must come after one that points at it."""
        self.entry = entry
        values = [tables[0].target, *chain.from_iterable(t.values.values() for t in tables)]
        first_place = {id(value): place for place, value in reversed(list(enumerate(values)))}
        self.objects = [first_place[id(table.target)] for table in tables]
        self.names = [name for table in tables for name in table.values]
        self.classes = list(map(type, values))
        places = [place for place, cls in enumerate(self.classes) if issubclass(cls, np.ndarray)]
        self.all_arrays, self.array_kinds = places, [_KIND(values[place]) for place in places]
        self.starts = list(accumulate((8 * table.size for table in tables), initial=0))

        self.arrays: list[int] = []
        self.numbers: list[tuple[int, int, str]] = []
        self.pointers: list[tuple[int, int]] = []
        self.others: list[tuple[int, str, Any]] = []
        # The words are gathered by role, as that is quick, and then put in their order.
        words: dict[str, list[int]] = {"data": [], "shapes": [], NUMBER: [], OBJECT: [], "": []}
        formats, place = ["Q"] * (self.starts[-1] // 8), 0
        for table, start, owner in zip(tables, self.starts, self.objects, strict=False):
            for name, value in table.values.items():
                place += 1
                if (role := role_of(value)) is None:
                    continue
                (kind, own), at = encoded(value, role), start // 8 + table.word_of(name)
                if role is ARRAY:
                    self.arrays.append(place)
                    words["data"].append(at)
                    words["shapes"] += range(at + 1, at + len(own))
                elif role is NUMBER:
                    self.numbers.append((place, owner, name))
                    words[NUMBER].append(at)
                    formats[at] = np.dtype(kind).char + "x" * (8 - np.dtype(kind).itemsize)
                elif role is OBJECT:
                    self.pointers.append((place, self.objects.index(first_place[id(value)])))
                    words[OBJECT].append(at)
                else:
                    self.others.append((place, role, kind))
                    words[""] += range(at, at + len(own))
        self.order = np.argsort(list(chain.from_iterable(words.values()))).tolist()
        self.number_words, self.format = words[NUMBER], struct.Struct("".join(formats))

    def replica(self, target: Any) -> "Replica | None":
        """None if `target` is built in any other way."""
        values, names = [target], list[str]()
        for place in self.objects:
            if place >= len(values) or type(values[place]) is not self.classes[place]:
                return None
            names += (members := vars(values[place]))
            values += members.values()
        at = values.__getitem__
        objects = list(map(at, self.objects))
        is_alike = (
            names == self.names
            and list(map(type, values)) == self.classes
            and list(map(_KIND, map(at, self.all_arrays))) == self.array_kinds
            and all(values[place] is objects[number] for place, number in self.pointers)
            and len(set(map(id, objects))) == len(objects)
        )
        if not is_alike:
            return None
        words = array("Q", bytes(self.starts[-1]))
        address, arrays = words.buffer_info()[0], list(map(at, self.arrays))
        gathered = [*map(data_of, arrays), *chain.from_iterable(map(_SHAPE, arrays))]
        gathered += [values[place] for place, _, _ in self.numbers]
        gathered += [address + self.starts[number] for _, number in self.pointers]
        for place, role, kind in self.others:
            found, own = encoded(values[place], role)
            if found != kind:
                return None
            gathered += own
        try:
            self.format.pack_into(words, 0, *map(gathered.__getitem__, self.order))
        except struct.error:  # A whole number is too large for a word.
            return None
        return Replica(self, values, words)


class Replica:
    """Unlike a mirror, it does not notice assignments. Call it, write back, and drop it."""

    def __init__(self, pattern: Pattern, values: list[Any], words: "array[int]") -> None:
        self._pattern, self._values, self._words, self._written = pattern, values, words, words[:]

    def run(self, *args: Any) -> Any:
        return self._pattern.entry(self._words.buffer_info()[0], args)

    def write_back(self) -> None:
        pattern, values, words, written = self._pattern, self._values, self._words, self._written
        numbers = pattern.format.unpack(words)
        for at, (place, owner, name) in zip(pattern.number_words, pattern.numbers, strict=True):
            if words[at] != written[at]:
                vars(values[owner])[name] = pattern.classes[place](numbers[at])
