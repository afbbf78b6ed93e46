"""Reads Python's objects and NumPy's arrays from compiled code, which knows each by its `id`.

These layouts cannot change under a library: the macros of both C interfaces are built on them.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .decorators import kernel

_HEADER = object.__basicsize__
_DATA, _NDIM, _SHAPE, _, _, _DTYPE, _FLAGS = range(_HEADER, _HEADER + 56, 8)
_CONTIGUOUS_AND_WRITEABLE = 0x401


@intrinsic
def _word_at(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(builder.inttoptr(args[0], args[0].type.as_pointer()))

    return types.int64(types.int64), generate


@intrinsic
def attribute_of(typing: Any, owner: Any, name: Any) -> Any:
    """`getattr`, or 0. Only the owner keeps the value alive."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python = context.get_python_api(builder)
        value = python.object_getattr(*(builder.inttoptr(arg, python.pyobj) for arg in args))
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, value)):
            python.err_clear()
        python.decref(value)
        return builder.ptrtoint(value, args[0].type)

    return types.int64(types.int64, types.int64), generate


@intrinsic
def whole_value(typing: Any, number: Any) -> Any:
    """The value of an `int`, and whether it fits a word."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python = context.get_python_api(builder)
        value = python.long_as_longlong(builder.inttoptr(args[0], python.pyobj))
        with cgutils.if_unlikely(builder, failed := python.c_api_error()):
            python.err_clear()
        return context.make_tuple(builder, signature.return_type, (value, builder.not_(failed)))

    return types.Tuple((types.int64, types.boolean))(types.int64), generate


@kernel
def bits_of(number: int) -> int:
    """A word that starts with the value of a `float`, or of one of NumPy's numbers."""
    return _word_at(number + _HEADER)


@kernel
def class_of(thing: int) -> int:
    return _word_at(thing + _HEADER - 8)


@kernel
def kind_of(cells: int) -> int:
    """One number for an array's dtype, dimensions, and whether it is contiguous and writeable."""
    dtype = _word_at(_word_at(cells + _DTYPE) + _HEADER + 8) & 0xFFFFFF  # Kind, code, byte order.
    flags = _word_at(cells + _FLAGS) & _CONTIGUOUS_AND_WRITEABLE
    return dtype << 24 | flags << 8 | _word_at(cells + _NDIM) & 0xFF


@kernel
def write_array(cells: int, words: np.ndarray, start: int) -> None:
    """The words that `tables.encoded` gives an array."""
    words[start] = _word_at(cells + _DATA)
    for axis in range(_word_at(cells + _NDIM) & 0xFF):
        words[start + 1 + axis] = _word_at(_word_at(cells + _SHAPE) + 8 * axis)
