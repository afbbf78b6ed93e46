"""The tables of many objects of one class, laid out and kept up to date a column at a time."""

from collections.abc import Container, Sequence
from operator import attrgetter, is_
from typing import Any

import numpy as np

from ..support.origins import is_ours
from .layout import MANY, NUMBER, OBJECT, Visible, attributes, role_of
from .tables import Places, Shape, encoded


class Rows(Shape):
    """Compiled code can use the attributes that have the same kind in all the objects."""

    def __init__(self, targets: Sequence[Any], places: Places) -> None:
        first = targets[0]
        is_visible = isinstance(first, Visible)
        super().__init__(next(filter(is_ours, type(first).__mro__)) if is_visible else type(first))
        places.enter(self, targets)
        self._targets = targets
        self._columns: list[_Column] = []

    def lay_out(self, places: Places) -> None:
        at, targets = 0, self._targets
        for name in attributes(targets[0]):
            column = _Column(name, targets)
            if column.is_pointer and (nested := places.shape_of(column.values)):
                self.nested[at] = nested
            elif column.is_pointer or column.kind is None:
                if hasattr(self.cls, name):  # It hides a member of the class.
                    self._layout.append((name, None, at))
                continue
            self._layout.append((name, column.kind, at))
            self._columns.append(column)
            at += column.words.shape[1]
        self._words = np.zeros((len(targets), at), np.uint64)
        self.address, self.stride = self._words.ctypes.data, 8 * at
        starts = (at for _, kind, at in self._layout if kind is not None)
        for column, start in zip(self._columns, starts, strict=True):
            column.cells = self._words[:, start : start + column.words.shape[1]]
        self.watch(())

    def watch(self, names: Container[str]) -> None:
        """Keep up with these attributes alone, and with those that a `Visible` says it changes."""
        changing = getattr(self.cls, "changing", ()) if issubclass(self.cls, Visible) else ()
        self._watched = [c for c in self._columns if c.name in names or c.name in changing]
        self._numbers = [column for column in self._watched if isinstance(column.kind, type)]

    def fill(self, places: Places) -> None:
        for column in self._columns:
            if column.is_pointer:
                column.words[:, 0] = list(map(places.address_of, column.values))
            column.write()

    def catch_up(self) -> bool:
        """Copy what Python assigned. False if that calls for another layout."""
        for column in self._watched:
            try:
                if all(map(is_, map(column.get, column.targets), column.values, strict=False)):
                    continue
            except AttributeError:
                return False
            if column.is_pointer or not column.read():
                return False
            column.write()
        return True

    def write_back(self) -> None:
        for column in self._numbers:
            if column.cells.tobytes() != column.written:
                column.write_back()


class _Column:
    """One attribute of all the objects. Its `kind` is None if compiled code cannot use it."""

    cells: np.ndarray

    def __init__(self, name: str, targets: Sequence[Any]) -> None:
        self.name, self.targets, self.get = name, targets, attrgetter(name)
        self.values = self._values()  # Also keeps the arrays alive.
        self.kind, self.words = _encoded_alike(self.values)
        self.is_pointer = self.kind is OBJECT or self.kind is MANY

    def read(self) -> bool:
        """Take the objects' values, if they are still of the same kind."""
        values = self._values()
        kind, words = _encoded_alike(values)
        if is_same := type(kind) is type(self.kind) and kind == self.kind:
            self.values, self.words = values, words
        return is_same

    def write(self) -> None:
        self.cells[:] = self.words
        self.written = self.words.tobytes()

    def write_back(self) -> None:
        changed = (self.cells != self.words).nonzero()[0]
        self.words, self.written = self.cells.copy(), self.cells.tobytes()
        numbers = self.words.view(self.kind)[changed, 0].tolist()
        for row, number in zip(changed.tolist(), map(self.kind, numbers), strict=True):
            setattr(self.targets[row], self.name, number)
            self.values[row] = number

    def _values(self) -> list[Any]:
        return [getattr(target, self.name, None) for target in self.targets]


def _encoded_alike(values: list[Any]) -> tuple[Any, Any]:
    """The kind that the values have in common, if any, and a row of words for each."""
    role = role_of(values[0])
    if role is NUMBER:
        return _numbers_alike(values)
    if role is None:
        return None, None
    distinct = values[:1] if len(set(map(id, values))) == 1 else values
    kinds, words = zip(*(encoded(value, role_of(value)) for value in distinct), strict=True)
    if len(set(kinds)) > 1:
        return None, None
    return kinds[0], np.tile(np.array(words, np.uint64), (len(values) // len(distinct), 1))


def _numbers_alike(values: list[Any]) -> tuple[Any, Any]:
    """A whole number among floats counts as a float, as in `0 if self.is_paused else 0.5`."""
    examples = dict(zip(map(type, values), values, strict=True)).values()
    kinds = {encoded(example, role_of(example))[0] for example in examples}
    if len(kinds) > 1:
        widest = ({int, np.int64}, int), ({int, np.int64, float, np.float64}, float)
        kinds = {next((kind for alike, kind in widest if kinds <= alike), None)}
    kind = kinds.pop()
    words = np.zeros((len(values), 1), np.uint64)
    try:
        if isinstance(kind, type):
            words.view(kind)[:, 0] = values
            return kind, words
    except OverflowError:
        pass
    return None, None
