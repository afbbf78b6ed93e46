"""Operations that Numba lacks, or does not vectorise."""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, errors
from numba.extending import intrinsic, overload

from ..errors import PolicyError
from .decorators import kernel

LANES = 8


def whole_number(choice: Any) -> int:
    """A policy's choice as an `int`. Anything else is an error, in Python and compiled code."""
    try:
        return operator.index(choice)
    except TypeError:
        raise PolicyError(f"choose() returned {choice!r}; return an ad's number") from None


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


@kernel
def first_best(base: np.ndarray, bonus: np.ndarray | None, scale: float) -> int:
    """The first index at which `base + scale * bonus` is greatest, in the arrays' precision."""
    if len(base) >= LANES:
        return _first_best(base, bonus, scale)
    best, top = 0, base.dtype.type(-np.inf)
    for index in range(len(base)):
        score = base[index]
        if bonus is not None:
            score += base.dtype.type(scale) * bonus[index]
        if score > top:
            best, top = index, score
    return best


@intrinsic
def _first_best(typing: Any, base: Any, bonus: Any, scale: Any) -> Any:
    """Each of eight lanes keeps its greatest score and where it first saw it."""
    arrays = [base] if bonus == types.none else [base, bonus]
    for array in arrays:
        if array.layout != "C" or array.dtype != base.dtype or array.dtype not in types.real_domain:
            raise errors.TypingError("scores must be a contiguous array of floats")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = [
            context.make_array(kind)(context, builder, args[i]) for i, kind in enumerate(arrays)
        ]
        scores = ir.VectorType(args[2].type, LANES)
        places = ir.VectorType(ir.IntType(32), LANES)

        def shuffled(vector: Any, lanes: list[int]) -> Any:
            return builder.shuffle_vector(vector, vector, places(lanes))

        def in_every_lane(kind: Any, value: Any) -> Any:
            return shuffled(builder.insert_element(kind(None), value, places.element(0)), [0] * 8)

        def across_lanes(vector: Any, compare: Any, sign: str) -> Any:
            for distance in (4, 2, 1):
                other = shuffled(vector, [lane ^ distance for lane in range(LANES)])
                vector = builder.select(compare(sign, other, vector), other, vector)
            return vector

        top = cgutils.alloca_once_value(builder, scores([-np.inf] * LANES))
        start = cgutils.alloca_once_value(builder, places(None))
        factor = in_every_lane(scores, args[2])

        def visit(at: Any) -> None:
            score, *extra = (
                builder.load(
                    builder.bitcast(builder.gep(row.data, [at]), scores.as_pointer()), align=4
                )
                for row in rows
            )
            if extra:
                score = builder.fadd(score, builder.fmul(factor, extra[0]))
            better = builder.fcmp_ordered(">", score, builder.load(top))
            here = in_every_lane(places, builder.trunc(at, places.element))
            builder.store(builder.select(better, score, builder.load(top)), top)
            builder.store(builder.select(better, here, builder.load(start)), start)

        size = rows[0].nitems.type
        last = builder.sub(rows[0].nitems, size(LANES))
        with cgutils.for_range_slice(builder, size(0), last, size(LANES)) as (at, _):
            visit(at)
        visit(last)  # It may overlap the one before, which changes nothing.

        greatest = across_lanes(builder.load(top), builder.fcmp_ordered, ">")
        holds_it = builder.fcmp_ordered("==", builder.load(top), greatest)
        index = builder.add(builder.load(start), places(list(range(LANES))))
        index = builder.select(holds_it, index, places([2**31 - 1] * LANES))
        first = across_lanes(index, builder.icmp_signed, "<")
        return builder.zext(builder.extract_element(first, places.element(0)), size)

    return types.int64(base, bonus, base.dtype), generate
