"""Sixteen floats that kernels compute on at once, with `+`, `-`, `*`, `/` and these functions.

Numba vectorises neither short loops nor `exp` and `log`. A plain float mixes with lanes as in
NumPy. None of this can be called from Python.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from .vectors import in_every_lane, swapped

WIDTH = 16
FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
WORDS = ir.VectorType(ir.IntType(64), WIDTH)


class LanesType(types.Type):
    pass


LANES = LanesType("lanes")
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))

# Callers leave out an intrinsic's first argument, which Numba's annotations do not tell mypy.
_intrinsic: Callable[..., Any] = intrinsic


@_intrinsic
def load(typing: Any, table: Any, row: Any) -> Any:
    """A row of a C-contiguous table of float64 with `WIDTH` columns."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row(context, builder, table, *args), align=8)

    return LANES(table, types.int64), generate


@_intrinsic
def store(typing: Any, table: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _row(context, builder, table, *args[:2]), align=8)

    return types.none(table, types.int64, LANES), generate


def _row(context: Any, builder: Any, kind: Any, table: Any, row: Any) -> Any:
    array = context.make_array(kind)(context, builder, table)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, builder.extract_value(array.shape, 0))
    return builder.gep(builder.bitcast(array.data, FLOATS.as_pointer()), [row])


def _on_lanes(emit: Callable[..., Any], result: Any = LANES) -> Any:
    """An intrinsic of one argument, from the function that emits its instructions."""

    def typer(typing: Any, x: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return emit(builder, _spread(builder, args[0]))

        return result(x if x == LANES else types.float64), generate

    typer.__name__, typer.__doc__ = emit.__name__, emit.__doc__
    return intrinsic(typer)


def _spread(builder: Any, x: Any) -> Any:
    """A float in every lane. Lanes stay as they are."""
    return x if x.type == FLOATS else in_every_lane(builder, x, WIDTH)


def _total(builder: Any, x: Any) -> Any:
    """The sum of the lanes."""
    for distance in (8, 4, 2, 1):
        x = builder.fadd(x, swapped(builder, x, distance))
    return builder.extract_element(x, WORDS.element(0))


def _exp(builder: Any, x: Any) -> Any:
    """`exp(x)` for `x` below 700. It never falls under `exp(-100)`, as subnormals are slow."""
    x = _greater(builder, x, _all(-100))
    # Adding this rounds to a whole number, and leaves it in the low bits, biased like an exponent.
    rounder = _all(1.5 * 2**52 + 1023)
    rounded = builder.fadd(builder.fmul(x, _all(1 / math.log(2))), rounder)
    rest = builder.fsub(x, builder.fmul(builder.fsub(rounded, rounder), _all(math.log(2))))
    power_of_two = builder.shl(builder.bitcast(rounded, WORDS), WORDS([52] * WIDTH))
    series = _polynomial(builder, rest, [1 / math.factorial(power) for power in range(13)])
    return builder.fmul(series, builder.bitcast(power_of_two, FLOATS))


def _log1p(builder: Any, x: Any) -> Any:
    """`log(1 + x)` for `x` from 0 to 1, as twice the series of `atanh(x / (2 + x))`."""
    ratio = builder.fdiv(x, builder.fadd(x, _all(2)))
    terms = [2 / power for power in range(1, 33, 2)]
    return builder.fmul(ratio, _polynomial(builder, builder.fmul(ratio, ratio), terms))


def _positive_part(builder: Any, x: Any) -> Any:
    """`max(x, 0)`."""
    return _greater(builder, x, _all(0))


def _all(number: float) -> Any:
    return FLOATS([float(number)] * WIDTH)


def _greater(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", x, y), x, y)


def _polynomial(builder: Any, x: Any, coefficients: Sequence[float]) -> Any:
    value = _all(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        value = builder.fadd(builder.fmul(value, x), _all(coefficient))
    return value


def _define(instruction: str, *operators: Any) -> None:
    def typer(x: Any, y: Any) -> Any:
        return LANES if LANES in (x, y) and {x, y} <= {LANES, types.float64} else None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*(_spread(builder, arg) for arg in args))

    for symbol in operators:
        type_callable(symbol)(lambda context: typer)
        for kinds in ((LANES, LANES), (LANES, types.float64), (types.float64, LANES)):
            lower_builtin(symbol, *kinds)(generate)


spread = _on_lanes(_spread)
total = _on_lanes(_total, types.float64)
exp = _on_lanes(_exp)
log1p = _on_lanes(_log1p)
positive_part = _on_lanes(_positive_part)
_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv)
