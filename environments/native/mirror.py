"""A Python object, seen from compiled code."""

import functools
import operator
from collections.abc import Callable
from itertools import chain
from typing import Any

import numba
from numba import types
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from ..support.errors import PolicyError
from ..support.origins import is_ours
from . import identity  # noqa: F401 (it registers operators)
from .atlas import Atlas
from .caching import cached, require_jit
from .complaints import complaint
from .lowering import ObjectType, entry_point
from .places import call_naming_place
from .reach import Reach
from .replica import Pattern
from .rows import Rows
from .tables import Shape, Table

_type_of = functools.lru_cache(typed=True)(numba.typeof)
# Keyed by the content of a user's classes, so a fresh copy of one adds nothing.
_ENTRIES: dict[Any, tuple[str, Callable[..., Any]]] = {}


class Mirror:
    """Calls the methods of an object of a `compiled` class as machine code.

    Arrays are shared with the object. Numbers are copied, and `write_back` returns them.

    Parameters
    ----------
    settled
        The packages to whose objects Python never assigns, so that they need no watching.
    earlier
        A mirror that this one replaces, and whose many objects need not be laid out again.

    Attributes
    ----------
    version
        Names the machine code that `method` last gave.
    names
        The methods and attributes that the user's part of it may use.
    """

    def __init__(
        self, target: Any, settled: tuple[str, ...] = (), earlier: Mirror | None = None
    ) -> None:
        kept = earlier._atlas if earlier and earlier.is_current() else None
        self._atlas: Atlas = Atlas(target, kept)
        self._root, self._shapes = self._atlas.root, self._atlas.shapes
        self._rows = [shape for shape in self._shapes if isinstance(shape, Rows)]
        tables = [shape for shape in self._shapes if isinstance(shape, Table)]
        self._changing: list[Shape] = [*(t for t in tables if t.has_numbers), *self._rows]
        tables = [table for table in tables if not table.cls.__module__.startswith(settled)]
        self._now = [vars(table.target).values() for table in tables]
        self._then = [table.values.values() for table in tables]
        self._size = sum(map(len, self._then))
        self._reach: Reach | None = None
        self._called: list[str] = []
        self.version = ""
        self.names: set[str] = set()

    def method(self, name: str, *examples: Any) -> Callable[..., Any]:
        """The compiled method, for arguments of the types of `examples`."""
        return functools.partial(self._call, self._entry(name, examples))

    def packed_method(self, name: str, *examples: Any) -> Callable[[tuple[Any, ...]], Any]:
        """`method` with the least overhead, taking one tuple. Keep the mirror alive meanwhile."""
        entry = self._entry(name, examples)
        if not self._is_all_ours():  # Errors must name their line.
            return lambda arguments: self._call(entry, *arguments)
        return functools.partial(_machine_code(entry), self._root.address)

    def pattern(self, name: str, *examples: Any) -> Pattern | None:
        """The way to call `method` on like objects, if these are single and the package's own."""
        tables = [shape for shape in self._shapes if isinstance(shape, Table)]
        if self._rows or not self._is_all_ours():
            return None
        return Pattern(tables, _machine_code(self._entry(name, examples)))

    def _is_all_ours(self) -> bool:
        return all(is_ours(shape.cls) for shape in self._shapes)

    def _entry(self, name: str, examples: tuple[Any, ...]) -> Any:
        classes = dict.fromkeys(shape.cls for shape in self._shapes)
        users = [cls for cls in classes if not is_ours(cls)]
        self._called.append(name)
        reach = self._reach = Reach(users, self._called)
        self.names = reach.names
        for rows in self._rows:
            rows.watch(reach.names)
        keys = {cls: (cls.__name__, index, reach.version) for index, cls in enumerate(users)}
        kinds = tuple(map(_type_of, examples))
        key = self._root.description(keys), name, kinds
        if key not in _ENTRIES:
            owner = self._root.numba_type(keys, set())
            _ENTRIES[key] = owner.name, _compile(owner, name, kinds)
        self.version, entry = _ENTRIES[key]
        return entry

    def _call(self, entry: Callable[..., Any], *args: Any) -> Any:
        # As a method, it keeps the tables alive for as long as it can be called.
        return call_naming_place(entry, self._root.address, *args)

    def read_numbers(self) -> None:
        """Copy the objects' numbers to compiled code. They must have kept their types."""
        for shape in self._shapes:
            shape.fill(self._atlas)
        for rows in self._rows:
            rows.catch_up()

    def write_back(self) -> None:
        """Copy the numbers that compiled code changed to the objects."""
        for shape in self._changing:
            shape.write_back()

    def is_current(self) -> bool:
        """False once Python code has assigned to an attribute, or to a global that is used.

        A `Visible` object and the members of a `Many` are brought up to date if they can be.
        """
        now, then = chain.from_iterable(self._now), chain.from_iterable(self._then)
        is_same = sum(map(len, self._now)) == self._size and all(
            map(operator.is_, now, then, strict=False)
        )
        is_same = is_same and (self._reach is None or self._reach.is_current())
        return is_same and all(map(Rows.catch_up, self._rows))


def _machine_code(entry: Any) -> Callable[..., Any]:
    """Past Numba's dispatcher, which would work out the types again at each call."""
    (result,) = entry.overloads.values()
    return result.entry_point


def _compile(owner: ObjectType, name: str, kinds: tuple[Any, ...]) -> Callable[..., Any]:
    require_jit()
    entry = cached(entry_point(owner, name), f"{owner.name}_{name}")
    args = types.Tuple(kinds)
    try:
        entry.compile((types.int64, args))
    except (NumbaError, UnsupportedBytecodeError) as error:
        raise PolicyError(
            f"cannot compile: {complaint(error)}; fix it, or drop @compiled"
        ) from error
    return entry
