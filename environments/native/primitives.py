"""Operations that Numba lacks."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from ..support.errors import PolicyError
from .plain_types import NUMBER, unless_none

_WHOLE = (int, np.integer, np.bool_)


def whole_number(choice: Any) -> int:
    """A policy's choice as an `int`. Anything else is an error, in Python and compiled code."""
    if isinstance(choice, _WHOLE) and -(2**63) <= (ad := int(choice)) < 2**63:
        return ad
    raise PolicyError(f"choose() returned {choice!r}; return an ad's number")


@overload(whole_number, jit_options={"forceinline": True}, strict=False)
def _whole_number(choice: Any) -> Any:
    if isinstance(choice, types.Integer | types.Boolean):
        return lambda choice: np.int64(choice)

    def refuse(choice: Any) -> int:
        if choice is None or choice is not None:  # An unconditional raise has no return type.
            raise PolicyError(message)
        return 0

    message = f"choose() returns {choice}; return an ad's number on every path"
    return refuse


def fill_row(table: np.ndarray, row: int, values: Any) -> bool:
    """`table[row] = values`, if there is one number for each column. Says whether there was."""
    try:
        table[row] = values
        return len(values) == table.shape[1]
    except TypeError, ValueError:
        return False


@overload(fill_row, jit_options={"forceinline": True, "boundscheck": False}, strict=False)
def _fill_row(table: Any, row: Any, values: Any) -> Any:
    def fill(table: np.ndarray, row: int, values: Any) -> bool:
        cells = table[row]
        if len(values) != len(cells):
            return False
        for column in range(len(cells)):  # Numba's own assignment is several times slower.
            cells[column] = values[column]
        return True

    values = unless_none(values)
    is_flat = isinstance(values, types.Sequence) or getattr(values, "ndim", 0) == 1
    return fill if is_flat else lambda table, row, values: False


def float_or_nan(value: Any) -> float:
    """NaN for anything but one number. Unlike `float`, it compiles for every type."""
    try:
        return float(value)
    except TypeError, ValueError:
        return math.nan


@overload(float_or_nan, jit_options={"forceinline": True}, strict=False)
def _float_or_nan(value: Any) -> Any:
    if isinstance(unless_none(value), NUMBER):
        return lambda value: math.nan if value is None else np.float64(1) * value
    if getattr(value, "ndim", None) == 0:  # As `np.where` gives for numbers.
        return lambda value: np.float64(value.item())
    return lambda value: math.nan


@intrinsic
def wide_product(typing: Any, one: Any, other: Any) -> Any:
    """The high and low words of the product of two unsigned words. For compiled callers only."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(word, wide) for word in args))
        words = (builder.lshr(product, wide(64)), product)
        halves = [builder.trunc(word, args[0].type) for word in words]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(types.uint64, 2)(types.uint64, types.uint64), generate


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """The place of the lowest 1 in a word that has one. For compiled callers only."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(1))

    return types.int64(types.int64), generate


def whole_power(base: int, exponent: int) -> int:
    """`base ** exponent` in words alone. Numba's goes through floats for a large exponent."""
    power, square, left = np.uint64(1), np.uint64(base), np.uint64(exponent)
    while left:
        if left & np.uint64(1):
            power *= square
        square *= square
        left >>= np.uint64(1)
    return int(power)


def round_to_digits(number: float, digits: int) -> float:
    """Python's `round`. Numba's takes a product that merely rounds to a half for a tie."""
    if not 0 < digits <= 22:  # Only these powers of ten are exact.
        return round(number, digits)
    scale = 10.0**digits
    scaled = number * scale
    if not abs(scaled) < 2.0**53:
        return number
    lost = _multiply_add(number, scale, -scaled)
    if scaled - np.floor(scaled) == 0.5 and lost:
        scaled += math.copysign(0.5, lost)
    return np.rint(scaled) / scale


@intrinsic
def _multiply_add(typing: Any, one: Any, other: Any, addend: Any) -> Any:
    """`one * other + addend`, rounded once."""
    signature = types.float64(types.float64, types.float64, types.float64)
    return signature, lambda context, builder, signature, args: builder.fma(*args)
