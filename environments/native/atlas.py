"""Gives each object that compiled code can reach one place, however many paths lead to it."""

from array import array
from collections.abc import Iterable, Sequence
from typing import Any

from .layout import Visible
from .many import Many
from .rows import Rows
from .tables import Shape, Table


class Atlas:
    """Lays out all that `root` reaches.

    It takes over the `Rows` of an `earlier` atlas, which must be up to date, with all that they
    reach. That one cannot be used again.
    """

    def __init__(self, root: Any, earlier: Atlas | None = None) -> None:
        self._homes: dict[int, tuple[Shape, int]] = {}
        self._lists: dict[int, tuple[Many[Any], Shape, array[int]]] = {}
        self._new: list[Shape] = []
        if earlier:
            self._take_over(earlier)
        self.root = Table(root, self)
        # Last, or a member that another points at would get a table apart from its own `Many`.
        for shape in self._new:
            if isinstance(shape, Rows):
                shape.lay_out(self)
        for shape in self._new:
            shape.fill(self)
        self.shapes = _reached_from([self.root])

    def enter(self, shape: Shape, targets: Sequence[Any]) -> None:
        self._new.append(shape)
        for row, target in enumerate(targets):
            self._homes[id(target)] = shape, row

    def shape_of(self, values: Sequence[Any]) -> Shape | None:
        """The shape of these objects, or of the members of these `Many`, if it is one."""
        distinct = list({id(value): value for value in values}.values())
        if len(distinct) == 1 and id(distinct[0]) in self._lists:
            return self._lists[id(distinct[0])][1]
        if is_many := isinstance(distinct[0], Many):
            distinct = [member for many in distinct for member in many.members]
        shapes = {self._homes.get(id(target), (None,))[0] for target in distinct}
        if shapes != {None}:
            return shapes.pop() if len(shapes) == 1 else None
        if len(distinct) == 1 and not is_many and not isinstance(distinct[0], Visible):
            return Table(distinct[0], self)
        return Rows(distinct, self) if len(set(map(type, distinct))) == 1 else None

    def address_of(self, value: Any) -> int:
        if value is None:
            return 0
        if not isinstance(value, Many):
            shape, row = self._homes[id(value)]
            return shape.address + row * shape.stride
        if id(value) not in self._lists:
            words = array("Q", [len(value), *map(self.address_of, value)])
            self._lists[id(value)] = value, self._homes[id(value.members[0])][0], words
        return self._lists[id(value)][2].buffer_info()[0]

    def _take_over(self, earlier: Atlas) -> None:
        self._homes, self._lists = earlier._homes, earlier._lists
        kept = _reached_from(shape for shape in earlier.shapes if isinstance(shape, Rows))
        for shape in earlier.shapes:
            if isinstance(shape, Table) and shape not in kept:
                del self._homes[id(shape.target)]


def _reached_from(shapes: Iterable[Shape]) -> list[Shape]:
    found = list(shapes)
    seen = set(found)
    for shape in found:
        for nested in shape.nested.values():
            if nested not in seen:
                seen.add(nested)
                found.append(nested)
    return found
