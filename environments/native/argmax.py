"""A vectorised argmax, since Numba does not vectorise one over floats."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, errors
from numba.extending import intrinsic

from .decorators import kernel

LANES = 8
_PLACES = ir.VectorType(ir.IntType(32), LANES)


def aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """Single-precision zeros that start on a cache line. Rows of whole vectors search fastest."""
    size = math.prod(shape)
    spare = np.zeros(size + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + size].reshape(shape)


@kernel
def top_two(base: np.ndarray, bonus: np.ndarray | None, scale: float) -> tuple[int, float]:
    """An index at which `base + scale * bonus` is greatest, and the greatest other score.

    Scores have the precision of the arrays, which must be of one length. With a bonus, no finite
    score may be negative. Among equal scores, a fixed order of the indices decides.
    """
    if len(base) >= LANES:
        return _top_two(base, bonus, scale)
    best = 0
    top = second = base.dtype.type(-np.inf)
    for index in range(len(base)):
        score = base[index]
        if bonus is not None:
            score += base.dtype.type(scale) * bonus[index]
        second = max(second, min(top, score))
        if score > top:
            best, top = index, score
    return best, second


@intrinsic
def _top_two(typing: Any, base: Any, bonus: Any, scale: Any) -> Any:
    arrays = [base] if bonus == types.none else [base, bonus]
    for array in arrays:
        if array.layout != "C" or array.dtype != base.dtype or array.dtype not in types.real_domain:
            raise errors.TypingError("scores must be a contiguous array of floats")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = [
            context.make_array(kind)(context, builder, args[i]) for i, kind in enumerate(arrays)
        ]
        found = _Search(builder, rows, scale=args[2]).run()
        return context.make_tuple(builder, signature.return_type, found)

    return types.Tuple([types.int64, base.dtype])(base, bonus, base.dtype), generate


class _Search:
    """Emits the search. Each lane keeps its two greatest scores, and where it saw the greatest."""

    def __init__(self, builder: Any, rows: list[Any], scale: Any) -> None:
        self.builder = builder
        self.rows = rows
        self.scores = ir.VectorType(scale.type, LANES)
        self.scale = self.in_every_lane(scale)
        self.lowest = self.scores([-np.inf] * LANES)
        self.lanes = _PLACES(list(range(LANES)))
        starts = (self.lowest, self.lowest, self.lanes)
        self.kept = [cgutils.alloca_once_value(builder, start) for start in starts]

    def run(self) -> tuple[Any, Any]:
        builder, length = self.builder, self.rows[0].nitems
        whole = builder.and_(length, length.type(-LANES))
        places = cgutils.alloca_once_value(builder, self.lanes)
        with cgutils.for_range_slice(builder, length.type(0), whole, length.type(LANES)) as (at, _):
            self.visit(self.scores_at(at), builder.load(places))
            builder.store(builder.add(builder.load(places), _PLACES([LANES] * LANES)), places)
            body = builder.block
        self.keep_rolled(body.terminator)
        with builder.if_then(builder.icmp_signed("<", whole, length)):
            # The last eight overlap those before, and no score may count twice.
            at = builder.sub(length, length.type(LANES))
            start, seen = (
                self.in_every_lane(builder.trunc(n, _PLACES.element)) for n in (at, whole)
            )
            here = builder.add(start, self.lanes)
            is_new = builder.icmp_signed(">=", here, seen)
            self.visit(builder.select(is_new, self.scores_at(at), self.lowest), here)
        return self.winner()

    def visit(self, scores: Any, here: Any) -> None:
        builder = self.builder
        top, second, place = map(builder.load, self.kept)
        better = builder.fcmp_ordered(">", scores, top)
        lesser = builder.select(builder.fcmp_ordered("<", top, scores), top, scores)
        builder.store(self.greater(scores, top), self.kept[0])
        builder.store(self.greater(lesser, second), self.kept[1])
        builder.store(builder.select(better, here, place), self.kept[2])

    def winner(self) -> tuple[Any, Any]:
        builder = self.builder
        top, second, place = map(builder.load, self.kept)
        holds_it = builder.fcmp_ordered("==", top, self.greatest(top))
        lane = builder.cttz(builder.bitcast(holds_it, ir.IntType(LANES)), cgutils.true_bit)
        is_winner = builder.icmp_signed(
            "==", self.lanes, self.in_every_lane(builder.zext(lane, _PLACES.element))
        )
        runner_up = self.greatest(builder.select(is_winner, second, top))
        index = builder.zext(builder.extract_element(place, lane), ir.IntType(64))
        return index, builder.extract_element(runner_up, _PLACES.element(0))

    def scores_at(self, at: Any) -> Any:
        builder = self.builder
        starts = (builder.gep(row.data, [at]) for row in self.rows)
        vectors = (builder.bitcast(start, self.scores.as_pointer()) for start in starts)
        base, *bonus = (builder.load(vector, align=4) for vector in vectors)
        if not bonus:
            return base
        name = f"llvm.fma.v{LANES}{self.scores.element.intrinsic_name}"
        kind = ir.FunctionType(self.scores, [self.scores] * 3)
        fma = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(fma, [self.scale, *bonus, base])

    def greater(self, one: Any, other: Any) -> Any:
        builder = self.builder
        if len(self.rows) == 1 or self.scores.element != ir.FloatType():
            return builder.select(builder.fcmp_ordered(">", one, other), one, other)
        # Floats that are not negative order as their bits do, and an integer maximum is quicker.
        one, other = builder.bitcast(one, _PLACES), builder.bitcast(other, _PLACES)
        greater = builder.select(builder.icmp_signed(">", one, other), one, other)
        return builder.bitcast(greater, self.scores)

    def greatest(self, scores: Any) -> Any:
        for distance in (4, 2, 1):
            partners = _PLACES([lane ^ distance for lane in range(LANES)])
            scores = self.greater(self.builder.shuffle_vector(scores, scores, partners), scores)
        return scores

    def in_every_lane(self, value: Any) -> Any:
        empty = ir.VectorType(value.type, LANES)(None)
        vector = self.builder.insert_element(empty, value, _PLACES.element(0))
        return self.builder.shuffle_vector(vector, vector, _PLACES(None))

    def keep_rolled(self, back_edge: Any) -> None:
        """Unrolled, a loop this short spends longer on its preamble than on its work."""
        module = self.builder.module
        hint = module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.disable")])
        loop = ir.MDValue(module, [], name=str(len(module.metadata)))
        loop.operands = (loop, hint)
        back_edge.set_metadata("llvm.loop", loop)
