"""A Python object, seen from compiled code."""

import ctypes
import functools
import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from ..support.digests import source_digest
from ..support.errors import PolicyError
from ..support.fingerprint import fingerprint
from ..support.origins import is_ours
from .caching import cached, require_jit
from .complaints import complaint
from .decorators import is_compiled
from .foreign import Callback
from .layout import attributes, is_usable
from .lowering import GENERATOR, ObjectType, entry_point
from .places import call_naming_place
from .reach import Reach

_type_of = functools.lru_cache(typed=True)(numba.typeof)
# Both are keyed by the content of a user's classes, so a fresh copy of one adds nothing.
_TYPES: dict[Any, ObjectType] = {}
_ENTRIES: dict[Any, tuple[str, Callable[..., Any]]] = {}


class Mirror:
    """Calls the methods of an object of a `compiled` class as machine code.

    Arrays are shared with the object. Numbers are copied, and `write_back` returns them.

    Attributes
    ----------
    version
        Names the machine code that `method` last gave.
    """

    def __init__(self, target: Any) -> None:
        tables: dict[int, _Table] = {}
        self._root = _Table(target, tables)
        self._tables = list(tables.values())
        self.read_numbers()
        self._reaches: list[Reach] = []
        self.version = ""

    def method(self, name: str, *examples: Any) -> Callable[..., Any]:
        """The compiled method, for arguments of the types of `examples`."""
        classes = (type(table.target) for table in self._tables)
        users = [cls for cls in dict.fromkeys(classes) if not is_ours(cls)]
        reach = Reach(users, name)
        self._reaches.append(reach)
        keys = {cls: (cls.__name__, index, reach.version) for index, cls in enumerate(users)}
        kinds = tuple(map(_type_of, examples))
        key = self._root.description(keys), name, kinds
        if key not in _ENTRIES:
            owner = self._root.numba_type(keys, set())
            _ENTRIES[key] = owner.name, _compile(owner, name, kinds)
        self.version, entry = _ENTRIES[key]
        return functools.partial(self._call, entry)

    def _call(self, entry: Callable[..., Any], *args: Any) -> Any:
        # As a method, it keeps the tables alive for as long as it can be called.
        return call_naming_place(entry, self._root.address, *args)

    def read_numbers(self) -> None:
        """Copy the objects' numbers to compiled code. They must have kept their types."""
        for table in self._tables:
            table.fill()

    def write_back(self) -> None:
        """Copy the numbers that compiled code changed to the objects."""
        for table in self._tables:
            table.write_back()

    def is_current(self) -> bool:
        """False once Python code has assigned to an attribute, or to a global that is used."""
        return all(map(_Table.is_current, self._tables)) and all(
            map(Reach.is_current, self._reaches)
        )


class _Table:
    """The words that stand for one object. Objects may point at each other in a circle."""

    def __init__(self, target: Any, tables: dict[int, "_Table"]) -> None:
        tables[id(target)] = self
        self.target = target
        self._values = dict(vars(target))  # Also keeps the arrays alive.
        self._layout: list[tuple[str, Any, int]] = []
        words: list[int] = []
        numbers = []
        for name, value in attributes(target).items():
            at = len(words)
            kind: Any
            if not is_usable(value):
                if not hasattr(type(target), name):
                    continue
                kind = None  # It hides a member of the class.
            elif isinstance(value, np.ndarray):
                kind = (value.dtype, value.ndim, value.flags.writeable)
                words += [value.ctypes.data, *value.shape]
            elif isinstance(value, np.random.Generator):
                kind = GENERATOR
                words += _generator_words(value)
            elif isinstance(value, Callback):
                kind = value.type
                words.append(id(value.function))
            elif is_compiled(type(value)):
                kind = tables.get(id(value)) or _Table(value, tables)
                words.append(0)
            else:
                kind = _number_class(value)
                numbers.append((name, kind, at))
                words.append(0)
            self._layout.append((name, kind, at))
        self._words = np.array(words, np.uint64)
        self._numbers = [(name, k, at, self._words[at:].view(k)) for name, k, at in numbers]
        self.address: int = self._words.ctypes.data

    def fill(self) -> None:
        """Write the numbers and the addresses of other tables, once all tables exist."""
        for name, *_, slot in self._numbers:
            slot[0] = getattr(self.target, name)
        for _, kind, at in self._layout:
            if isinstance(kind, _Table):
                self._words[at] = kind.address
        self._written = self._words.tobytes()

    def write_back(self) -> None:
        before, now = self._written, self._words.tobytes()
        if now != before:
            self._written = now
            for name, kind, at, slot in self._numbers:
                if now[8 * at : 8 * at + 8] != before[8 * at : 8 * at + 8]:
                    vars(self.target)[name] = self._values[name] = kind(slot[0])

    def is_current(self) -> bool:
        now, then = vars(self.target).values(), self._values.values()
        return len(now) == len(then) and all(map(operator.is_, now, then))

    def description(self, keys: dict[type, Any], above: tuple["_Table", ...] = ()) -> Any:
        """All that the machine code depends on. `keys` stand for the user's classes."""
        if self in above:
            return above.index(self)
        path, cls = (*above, self), type(self.target)
        fields = tuple(
            (name, kind.description(keys, path) if isinstance(kind, _Table) else kind)
            for name, kind, _ in self._layout
        )
        return keys.get(cls, cls), fields

    def numba_type(self, keys: dict[type, Any], seen: set[Any]) -> ObjectType:
        key, cls = self.description(keys), type(self.target)
        if key not in _TYPES:
            version = fingerprint(_lasting(key), source_digest("environments.native"))
            _TYPES[key] = ObjectType(f"{cls.__name__}_{version}")
        owner = _TYPES[key]
        if key not in seen:
            seen.add(key)
            # The class that first had this type may since have changed, as in a notebook.
            owner.cls = cls
            owner.numpy_numbers = {n for n, k, *_ in self._numbers if issubclass(k, np.generic)}
            for name, kind, at in self._layout:
                nested = isinstance(kind, _Table)
                owner.fields[name] = (
                    kind.numba_type(keys, seen) if nested else _numba_type(kind),
                    at,
                )
        return owner


def _number_class(number: Any) -> type:
    if isinstance(number, np.generic):
        return type(number)
    return next(cls for cls in (bool, int, float) if isinstance(number, cls))


def _generator_words(generator: np.random.Generator) -> list[int]:
    c = generator.bit_generator.ctypes
    calls = (c.next_uint64, c.next_uint32, c.next_double)
    return [c.state_address, *(ctypes.cast(call, ctypes.c_void_p).value or 0 for call in calls)]


def _lasting(description: Any) -> Any:
    """A description without Numba's objects, whose content differs between processes."""
    if isinstance(description, tuple):
        return tuple(map(_lasting, description))
    is_our_class = isinstance(description, type) and is_ours(description)
    return description if is_our_class else str(description)


def _numba_type(kind: Any) -> Any:
    if isinstance(kind, tuple):
        dtype, dimensions, writeable = kind
        return types.Array(numba.from_dtype(dtype), dimensions, "C", readonly=not writeable)
    return numba.from_dtype(np.dtype(kind)) if isinstance(kind, type) else kind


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
