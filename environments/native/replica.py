"""Calls a method on objects that are built like some that were mirrored, at far less cost."""

from collections.abc import Callable
from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np

from .decorators import kernel
from .headers import attribute_of, bits_of, class_of, kind_of, whole_value, write_array
from .layout import ARRAY, NUMBER, OBJECT, role_of
from .tables import Table, encoded, word_format

# What is done with an attribute, once its class is found right.
_NOTHING, _ARRAY, _OBJECT, _WHOLE, _BITS = range(5)
Path = tuple[str, ...]


class Pattern:
    """All that a mirror's machine code assumes of its objects. It keeps none of them alive.

    Their tables follow each other in one array of words. The `plan` has a row for each attribute:
    its owner's table, its name, its class, the step, its word, and an array's kind or else the
    table of an object.
    """

    def __init__(self, tables: list[Table], entry: Callable[..., Any]) -> None:
        """Each table but the first must come after one that points at it."""
        self.entry, self.cls = entry, tables[0].cls
        self.starts = np.array([0, *accumulate(table.size for table in tables)])
        self.numbers: dict[int, tuple[Path, str, type]] = {}
        self.others: list[tuple[Path, Any, int]] = []
        number_of = {id(table.target): number for number, table in enumerate(tables)}
        paths: dict[int, Path] = {0: ()}
        self._in_plan, plan = list[Any](), []
        for owner, table in enumerate(tables):
            slots = {name: (kind, self.starts.item(owner) + at) for name, kind, at in table.slots()}
            for name, value in table.values.items():
                (kind, word), role = slots.get(name, (None, 0)), role_of(value)
                step, detail = _NOTHING, 0
                if role is ARRAY:
                    step, detail = _ARRAY, kind_of(id(value))
                elif role is OBJECT:
                    step, detail = _OBJECT, number_of[id(value)]
                    paths.setdefault(detail, (*paths[owner], name))
                elif role is NUMBER:
                    step = _WHOLE if isinstance(value, int) else _BITS
                    self.numbers[word] = paths[owner], name, kind
                elif kind:
                    self.others.append(((*paths[owner], name), kind, word))
                self._in_plan += name, type(value)  # So that their ids stay theirs.
                plan.append((owner, id(name), id(type(value)), step, word, detail))
        self.plan = np.array(plan)

    def replica(self, target: Any) -> Replica | None:
        """None if `target` is built in any other way."""
        words = np.empty(self.starts.item(-1), np.int64)
        address = type(target) is self.cls and _lay_out(id(target), self.plan, self.starts, words)
        if not address:
            return None
        for path, kind, word in self.others:
            value = reduce(getattr, path, target)
            own_kind, own = encoded(value, role_of(value))
            if own_kind != kind:
                return None
            words[word : word + len(own)] = own
        return Replica(self, target, words, address)


@kernel(forceinline=False)
def _lay_out(root: int, plan: np.ndarray, starts: np.ndarray, words: np.ndarray) -> int:
    """Fill `words`, and return their address, or 0 if the objects do not follow the plan."""
    address, objects = np.int64(words.ctypes.data), np.zeros(len(starts) - 1, np.int64)
    objects[0] = root
    for row in plan:
        owner, name, cls, step, word, detail = row[0], row[1], row[2], row[3], row[4], row[5]
        value = attribute_of(objects[owner], name)
        if not value or class_of(value) != cls:
            return 0
        if step == _ARRAY:
            if kind_of(value) != detail:
                return 0
            write_array(value, words, word)
        elif step == _OBJECT:
            objects[detail] = objects[detail] or value
            for other in range(len(objects)):  # One object for each table, and no more.
                if (objects[other] == value) != (other == detail):
                    return 0
            words[word] = address + 8 * starts[detail]
        elif step == _WHOLE:
            words[word], fits = whole_value(value)
            if not fits:
                return 0
        elif step == _BITS:
            words[word] = bits_of(value)
    return int(address)


class Replica:
    """Call it, write back, and drop it. Nothing may assign to its objects meanwhile."""

    def __init__(self, pattern: Pattern, target: Any, words: np.ndarray, address: int) -> None:
        self._pattern, self._target, self._address = pattern, target, address
        self._words, self._written = words, words.copy()

    def run(self, *args: Any) -> Any:
        return self._pattern.entry(self._address, args)

    def write_back(self) -> None:
        for word in (self._words != self._written).nonzero()[0].tolist():
            path, name, kind = self._pattern.numbers[word]
            (number,) = word_format(kind).unpack_from(self._words.data, 8 * word)
            setattr(reduce(getattr, path, self._target), name, kind(number))
