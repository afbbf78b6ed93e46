"""Where arrays lie in memory, which the processor fetches a line at a time."""

import ctypes
import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

ANY_COLUMN = -1
_LINE = 64
_MOST_BYTES = 8 * _LINE  # The processor finds the rest of a longer row by itself.
_WORD = ctypes.sizeof(ctypes.c_size_t)
# By an object's address, in words: the first word after its header.
_PAST_HEADER = ctypes.cast(object.__basicsize__, ctypes.POINTER(ctypes.c_size_t))


def data_of(cells: np.ndarray) -> int:
    """NumPy's `PyArray_DATA`, which is many times quicker than `cells.ctypes.data`."""
    return _PAST_HEADER[id(cells) // _WORD]


def aligned_zeros(shape: tuple[int, ...], dtype: type = np.float32) -> np.ndarray:
    """Zeros of four bytes or more that start on a line. Rows of whole vectors search fastest."""
    spare: np.ndarray = np.zeros(math.prod(shape) + _LINE // 4, dtype)
    return np.ndarray(shape, dtype, spare, -data_of(spare) % _LINE)


def prefetch(table: np.ndarray, row: int, column: int) -> None:
    """Have memory start to deliver `table[row, column]`, or with `ANY_COLUMN` the whole row.

    An array of one dimension ignores `column`. This is a hint to compiled code: it changes
    nothing, and no index can make it fail.
    """


@type_callable(prefetch)
def _type_prefetch(context: Any) -> Any:
    return lambda table, row, column: types.none(table, types.int64, types.int64)


@lower_builtin(prefetch, types.Array, types.int64, types.int64)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> None:
    table, row, column = args
    array, word = context.make_array(signature.args[0])(context, builder, table), row.type
    size, *strides = cgutils.unpack_tuple(builder, array.strides)
    start = builder.add(builder.ptrtoint(array.data, word), builder.mul(row, size))
    if not strides:
        _ask_for(builder, start)
        return
    with builder.if_else(builder.icmp_signed("==", column, word(ANY_COLUMN))) as (whole, one):
        with one:
            _ask_for(builder, builder.add(start, builder.mul(column, strides[0])))
        with whole:
            is_long = builder.icmp_signed(">", size, word(_MOST_BYTES))
            end = builder.add(start, builder.select(is_long, word(_MOST_BYTES), size))
            first = builder.and_(start, word(-_LINE))
            with cgutils.for_range_slice(builder, first, end, word(_LINE)) as (line, _):
                _ask_for(builder, line)


def _ask_for(builder: Any, address: Any) -> None:
    flag, pointer = ir.IntType(32), builder.inttoptr(address, cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, flag, flag, flag])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [pointer, flag(0), flag(3), flag(1)])  # To read, and keep, data.
