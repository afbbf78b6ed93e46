"""A Python object, seen from compiled code."""

import ctypes
import functools
import operator
import struct
from array import array
from collections.abc import Callable
from itertools import chain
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
from .layout import ARRAY, CALLBACK, NUMBER, OBJECT, RANDOM, attributes, role_of
from .lowering import GENERATOR, ObjectType, entry_point
from .places import call_naming_place
from .reach import Reach

_type_of = functools.lru_cache(typed=True)(numba.typeof)
_capsule_content = ctypes.PYFUNCTYPE(
    ctypes.POINTER(ctypes.c_size_t), ctypes.py_object, ctypes.c_char_p
)(("PyCapsule_GetPointer", ctypes.pythonapi))
_PLAIN_NUMBERS = (bool, int, float)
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
        self._now = [vars(table.target).values() for table in self._tables]
        self._then = [table.values.values() for table in self._tables]
        self._size = sum(map(len, self._then))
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
        now, then = chain.from_iterable(self._now), chain.from_iterable(self._then)
        is_same = sum(map(len, self._now)) == self._size and all(map(operator.is_, now, then))
        return is_same and all(map(Reach.is_current, self._reaches))


class _Table:
    """The words that stand for one object. Objects may point at each other in a circle."""

    def __init__(self, target: Any, tables: dict[int, "_Table"]) -> None:
        tables[id(target)] = self
        self.target = target
        self.values = dict(vars(target))  # Also keeps the arrays alive.
        self._layout: list[tuple[str, Any, int]] = []
        self._numbers: list[tuple[str, type, int]] = []
        self._nested: dict[int, _Table] = {}
        words: list[int] = []
        for name, value in attributes(target).items():
            at, role = len(words), role_of(value)
            kind: Any = role
            if role is ARRAY:
                kind = (value.dtype, value.ndim, value.flags.writeable)
                words += (_address_of(value), *value.shape)
            elif role is NUMBER:
                kind = _number_class(value)
                self._numbers.append((name, kind, at))
                words.append(0)
            elif role is OBJECT:
                self._nested[at] = tables.get(id(value)) or _Table(value, tables)
                words.append(0)
            elif role is RANDOM:
                kind = GENERATOR
                words += _generator_words(value)
            elif role is CALLBACK:
                kind = value.type
                words.append(id(value.function))
            elif not hasattr(type(target), name):  # Else it hides a member of the class.
                continue
            self._layout.append((name, kind, at))
        self._words = array("Q", words)
        self.address: int = self._words.buffer_info()[0]

    def fill(self) -> None:
        """Write the numbers and the addresses of other tables, once all tables exist."""
        for name, kind, at in self._numbers:
            _format(kind).pack_into(self._words, 8 * at, getattr(self.target, name))
        for at, table in self._nested.items():
            self._words[at] = table.address
        self._written = self._words[:]

    def write_back(self) -> None:
        before, now = self._written, self._words
        if now != before:
            self._written = now[:]
            for name, kind, at in self._numbers:
                if now[at] != before[at]:
                    value = kind(*_format(kind).unpack_from(now, 8 * at))
                    vars(self.target)[name] = self.values[name] = value

    def description(self, keys: dict[type, Any], above: tuple["_Table", ...] = ()) -> Any:
        """All that the machine code depends on. `keys` stand for the user's classes."""
        if self in above:
            return above.index(self)
        path, cls = (*above, self), type(self.target)
        nested = [table.description(keys, path) for table in self._nested.values()]
        return keys.get(cls, cls), tuple(self._layout), *nested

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
                is_object = kind is OBJECT
                field = self._nested[at].numba_type(keys, seen) if is_object else _numba_type(kind)
                owner.fields[name] = field, at
        return owner


def _number_class(number: Any) -> type:
    if type(number) in _PLAIN_NUMBERS or isinstance(number, np.generic):
        return type(number)
    return next(cls for cls in _PLAIN_NUMBERS if isinstance(number, cls))


@functools.cache
def _format(number_class: type) -> struct.Struct:
    return struct.Struct(np.dtype(number_class).char)


def _address_of(cells: np.ndarray) -> int:
    """NumPy's `PyArray_DATA`, which is ten times quicker than `cells.ctypes.data`."""
    return ctypes.c_size_t.from_address(id(cells) + object.__basicsize__).value


def _generator_words(generator: np.random.Generator) -> list[int]:
    """The start of NumPy's `bitgen_t`: its state, and its three ways to draw."""
    return _capsule_content(generator.bit_generator.capsule, b"BitGenerator")[:4]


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
