"""Calls a method on objects that are built like some that were mirrored, at a fifth of the cost."""

import struct
from array import array
from collections.abc import Callable
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from .layout import ARRAY, NUMBER, OBJECT, role_of
from .tables import Table, array_words, encoded, word_format

_KIND = attrgetter("dtype", "ndim", "flags.num")


class Pattern:
    """All that a mirror's machine code assumes of its objects. It keeps none of them alive.

    A place is an index into one list: the root, and then the attributes of each object in turn.
    """

    def __init__(self, tables: list[Table], entry: Callable[..., Any]) -> None:
        """Each table but the first must come after one that points at it."""
        self.entry = entry
        values: list[Any] = [tables[0].target]
        places: dict[tuple[Table, str], int] = {}
        for table in tables:
            places |= {(table, name): place for place, name in enumerate(table.values, len(values))}
            values += table.values.values()
        first_place = {id(value): place for place, value in reversed(list(enumerate(values)))}
        targets = [id(table.target) for table in tables]
        self.objects = [first_place[target] for target in targets]
        self.names, self.classes = [name for _, name in places], list(map(type, values))
        self.all_arrays = [at for at, value in enumerate(values) if isinstance(value, np.ndarray)]
        self.array_kinds = [_KIND(values[place]) for place in self.all_arrays]

        self.arrays: list[int] = []
        self.numbers: list[tuple[int, int, str]] = []
        self.pointers: list[tuple[int, int]] = []
        self.others: list[tuple[int, Any]] = []
        # The tables follow each other. Words are gathered by role, as that is quick, then sorted.
        words: dict[str | None, list[int]] = {ARRAY: [], NUMBER: [], OBJECT: [], None: []}
        self.starts, formats = list[int](), list[str]()
        for table, owner in zip(tables, self.objects, strict=True):
            self.starts.append(start := len(formats))
            for name, kind, span in table.slots():
                role = role_of(values[place := places[table, name]])
                words.get(role, words[None]).extend(start + word for word in span)
                formats += [word_format(kind).format if role is NUMBER else "Q"] * len(span)
                if role is ARRAY:
                    self.arrays.append(place)
                elif role is NUMBER:
                    self.numbers.append((place, owner, name))
                elif role is OBJECT:
                    self.pointers.append((place, targets.index(id(values[place]))))
                else:
                    self.others.append((place, kind))
        self.in_order = itemgetter(*np.argsort(list(chain.from_iterable(words.values()))).tolist())
        self.number_words, self.format = words[NUMBER], struct.Struct("".join(formats))

    def replica(self, target: Any) -> "Replica | None":
        """None if `target` is built in any other way."""
        values, names = [target], list[str]()
        for place in self.objects:
            if place >= len(values) or type(values[place]) is not self.classes[place]:
                return None
            names += (members := vars(values[place]))
            values += members.values()
        objects = [values[place] for place in self.objects]
        is_alike = (
            names == self.names
            and list(map(type, values)) == self.classes
            and [_KIND(values[place]) for place in self.all_arrays] == self.array_kinds
            and not [place for place, to in self.pointers if values[place] is not objects[to]]
            and len(set(map(id, objects))) == len(objects)
        )
        if not is_alike:
            return None
        words, gathered = array("Q", bytes(self.format.size)), list[Any]()
        address = words.buffer_info()[0]
        for place in self.arrays:
            gathered += array_words(values[place])
        gathered += [values[place] for place, _, _ in self.numbers]
        gathered += [address + 8 * self.starts[to] for _, to in self.pointers]
        for place, kind in self.others:
            found, own = encoded(values[place], role_of(values[place]))
            if found != kind:
                return None
            gathered += own
        try:
            self.format.pack_into(words, 0, *self.in_order(gathered))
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
