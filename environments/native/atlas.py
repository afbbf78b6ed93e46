"""Gives each object that compiled code can reach one place, however many paths lead to it."""

from array import array
from collections.abc import Sequence
from typing import Any

from .layout import Visible
from .many import Many
from .rows import Rows
from .tables import Shape, Table


class Atlas:
    def __init__(self, root: Any) -> None:
        self.shapes: list[Shape] = []
        self._homes: dict[int, tuple[Shape, int]] = {}
        self._lists: dict[int, array[int]] = {}
        self.root = Table(root, self)
        # Last, or a member that another points at would get a table apart from its own `Many`.
        for shape in self.shapes:
            if isinstance(shape, Rows):
                shape.lay_out(self)

    def enter(self, shape: Shape, targets: Sequence[Any]) -> None:
        self.shapes.append(shape)
        for row, target in enumerate(targets):
            self._homes[id(target)] = shape, row

    def shape_of(self, values: Sequence[Any]) -> Shape | None:
        """The shape of these objects, or of the members of these `Many`, if it is one."""
        distinct = list({id(value): value for value in values}.values())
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
            self._lists[id(value)] = array("Q", [len(value), *map(self.address_of, value)])
        return self._lists[id(value)].buffer_info()[0]
