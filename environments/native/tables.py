"""The words that stand for an object in compiled code, and the Numba type that reads them."""

import ctypes
import functools
import struct
from array import array
from collections.abc import Sequence
from typing import Any, Protocol

import numba
import numpy as np
from numba import types

from ..support.digests import source_digest
from ..support.fingerprint import fingerprint
from ..support.origins import is_ours
from .addresses import data_of
from .layout import ARRAY, CALLBACK, MANY, NUMBER, OBJECT, RANDOM, attributes, role_of
from .lowering import GENERATOR, ObjectType
from .many import ManyType

_capsule_content = ctypes.PYFUNCTYPE(
    ctypes.POINTER(ctypes.c_size_t), ctypes.py_object, ctypes.c_char_p
)(("PyCapsule_GetPointer", ctypes.pythonapi))
_PLAIN_NUMBERS = (bool, int, float)
# Keyed by the content of a user's classes, so a fresh copy of one adds nothing.
_TYPES: dict[Any, ObjectType] = {}


class Places(Protocol):
    """Where each object lies. `Atlas` documents it."""

    def enter(self, shape: Shape, targets: Sequence[Any]) -> None: ...
    def shape_of(self, values: Sequence[Any]) -> Shape | None: ...
    def address_of(self, value: Any) -> int: ...


class Shape:
    """The attributes of some objects, each with its kind and its first word."""

    address: int
    stride = 0

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self._layout: list[tuple[str, Any, int]] = []
        self.nested: dict[int, Shape] = {}

    def fill(self, places: Places) -> None:
        """Write the numbers and the addresses of other objects, once all have their place."""
        raise NotImplementedError

    def write_back(self) -> None:
        raise NotImplementedError

    def description(self, keys: dict[type, Any], above: tuple[Shape, ...] = ()) -> Any:
        """All that the machine code depends on. `keys` stand for the user's classes."""
        if self in above:
            return above.index(self)
        path = (*above, self)
        nested = [shape.description(keys, path) for shape in self.nested.values()]
        return keys.get(self.cls, self.cls), tuple(self._layout), *nested

    def numba_type(self, keys: dict[type, Any], seen: set[Any]) -> ObjectType:
        key = self.description(keys)
        if key not in _TYPES:
            version = fingerprint(_lasting(key), source_digest("environments.native"))
            _TYPES[key] = ObjectType(f"{self.cls.__name__}_{version}")
        owner = _TYPES[key]
        if key not in seen:
            seen.add(key)
            # The class that first had this type may since have changed, as in a notebook.
            owner.cls = self.cls
            owner.numpy_numbers = {name for name, kind, _ in self._layout if _is_numpy(kind)}
            for name, kind, at in self._layout:
                if at in self.nested and kind is not None:
                    nested = self.nested[at].numba_type(keys, seen)
                    owner.fields[name] = nested if kind is OBJECT else ManyType(nested), at
                else:
                    owner.fields[name] = _numba_type(kind), at
        return owner


class Table(Shape):
    """One object. Objects may point at each other in a circle."""

    def __init__(self, target: Any, places: Places) -> None:
        super().__init__(type(target))
        places.enter(self, [target])
        self.target = target
        self.values = dict(vars(target))  # Also keeps the arrays alive.
        self._numbers: list[tuple[str, type, int]] = []
        self._pointers: list[tuple[Any, int]] = []
        words: list[int] = []
        for name, value in attributes(target).items():
            at, role = len(words), role_of(value)
            kind, own = encoded(value, role)
            if role is NUMBER:
                self._numbers.append((name, kind, at))
            elif role in (OBJECT, MANY) and (nested := places.shape_of([value])):
                self.nested[at] = nested
                self._pointers.append((value, at))
            elif role in (OBJECT, MANY, None):
                kind, own = None, ()
                if not hasattr(type(target), name):  # Else it hides a member of the class.
                    continue
            words += own
            self._layout.append((name, kind, at))
        self.has_numbers = bool(self._numbers)
        self._words = array("Q", words)
        self.address, self.size = self._words.buffer_info()

    def slots(self) -> list[tuple[str, Any, int]]:
        """The name, the kind and the first word of each attribute that has any."""
        return [(name, kind, at) for name, kind, at in self._layout if kind is not None]

    def fill(self, places: Places) -> None:
        for name, kind, at in self._numbers:
            word_format(kind).pack_into(self._words, 8 * at, getattr(self.target, name))
        for value, at in self._pointers:
            self._words[at] = places.address_of(value)
        self._written = self._words[:]

    def write_back(self) -> None:
        before, now = self._written, self._words
        if now != before:
            self._written = now[:]
            for name, kind, at in self._numbers:
                if now[at] != before[at]:
                    value = kind(*word_format(kind).unpack_from(now, 8 * at))
                    vars(self.target)[name] = self.values[name] = value


def encoded(value: Any, role: str | None) -> tuple[Any, Sequence[int]]:
    """A value's kind and its words. A number or an address is filled in later."""
    if role is ARRAY:
        return (value.dtype, value.ndim, value.flags.writeable), (data_of(value), *value.shape)
    if role is NUMBER:
        return _number_class(value), (0,)
    if role is RANDOM:  # The start of NumPy's `bitgen_t`: its state, and its three ways to draw.
        return GENERATOR, _capsule_content(value.bit_generator.capsule, b"BitGenerator")[:4]
    if role is CALLBACK:
        return value.type, (id(value.function),)
    return role, (0,)


def _number_class(number: Any) -> type:
    if type(number) in _PLAIN_NUMBERS or isinstance(number, np.generic):
        return type(number)
    return next(cls for cls in _PLAIN_NUMBERS if isinstance(number, cls))


def _is_numpy(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, np.generic)


@functools.cache
def word_format(number_class: type) -> struct.Struct:
    kind = np.dtype(number_class)
    return struct.Struct(kind.char + "x" * (8 - kind.itemsize))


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
