"""A vectorised argmax, since Numba does not vectorise one over floats."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, errors
from numba.extending import intrinsic

from .decorators import kernel
from .vectors import in_every_lane, swapped

LANES = 8
_WIDTH = 2 * LANES
_PLACES = ir.VectorType(ir.IntType(32), _WIDTH)
_IN_ORDER, _FIRST = _PLACES(list(range(_WIDTH))), _PLACES.element(0)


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
        self.scores = ir.VectorType(scale.type, _WIDTH)
        self.scale = in_every_lane(builder, scale, _WIDTH)
        self.lowest = self.scores([-np.inf] * _WIDTH)

    def run(self) -> tuple[Any, Any]:
        """From the end, so that the ragged part can start the lanes off."""
        builder, length = self.builder, self.rows[0].nitems
        word = length.type
        whole = builder.and_(builder.sub(length, word(1)), word(-_WIDTH))
        last, places = self.ragged_end(length, whole)
        kept = [cgutils.alloca_once_value(builder, start) for start in (last, self.lowest, places)]
        here = cgutils.alloca_once_value(builder, self.places_from(whole))
        ends = cgutils.for_range_slice(builder, whole, word(0), word(-_WIDTH), inc=False)
        with ends as (end, _):
            builder.store(builder.sub(builder.load(here), _PLACES([_WIDTH] * _WIDTH)), here)
            at = builder.sub(end, word(_WIDTH))
            scores = self.scored([self.load(row, at, _WIDTH) for row in self.rows])
            self.visit(kept, scores, builder.load(here))
            body = builder.block
        self.keep_rolled(body.terminator)
        return self.winner(*map(builder.load, kept))

    def ragged_end(self, length: Any, whole: Any) -> tuple[Any, Any]:
        """The scores from `whole` on, and their places, in two halves that may overlap."""
        builder, word = self.builder, length.type
        second = builder.sub(length, word(LANES))
        first = builder.select(builder.icmp_signed("<", whole, second), whole, second)
        halves = [[self.load(row, at, LANES) for at in (first, second)] for row in self.rows]
        scores = self.scored([builder.shuffle_vector(*pair, _IN_ORDER) for pair in halves])
        low, high = self.places_from(first), self.places_from(second)
        joined = _PLACES([*range(LANES), *range(_WIDTH, _WIDTH + LANES)])
        places = builder.shuffle_vector(low, high, joined)
        # No score may count twice.
        firsts = self.places_from(whole, _PLACES([0] * LANES + [LANES] * LANES))
        is_new = builder.icmp_signed(">=", places, firsts)
        return builder.select(is_new, scores, self.lowest), places

    def visit(self, kept: list[Any], scores: Any, here: Any) -> None:
        builder = self.builder
        top, second, place = map(builder.load, kept)
        is_as_good = builder.fcmp_ordered(">=", scores, top)
        lesser = builder.select(builder.fcmp_ordered("<", top, scores), top, scores)
        builder.store(self.greater(scores, top), kept[0])
        builder.store(self.greater(lesser, second), kept[1])
        builder.store(builder.select(is_as_good, here, place), kept[2])

    def winner(self, top: Any, second: Any, place: Any) -> tuple[Any, Any]:
        builder = self.builder
        holds_it = builder.fcmp_ordered("==", top, self.greatest(top))
        # A tie goes to the first of `LANES` columns, and there to the first place.
        held = builder.select(holds_it, place, _PLACES([-1] * _WIDTH))
        across = swapped(builder, held, LANES)
        firsts = builder.select(builder.icmp_unsigned("<", held, across), held, across)
        bits = builder.bitcast(holds_it, ir.IntType(_WIDTH))
        columns = builder.or_(bits, builder.lshr(bits, bits.type(LANES)))
        index = builder.extract_element(firsts, builder.cttz(columns, cgutils.true_bit))
        one_holder = builder.bitcast(builder.and_(bits, builder.neg(bits)), holds_it.type)
        runner_up = self.greatest(builder.select(one_holder, second, top))
        return builder.zext(index, ir.IntType(64)), builder.extract_element(runner_up, _FIRST)

    def load(self, row: Any, at: Any, count: int) -> Any:
        kind = ir.VectorType(self.scores.element, count).as_pointer()
        return self.builder.load(
            self.builder.bitcast(self.builder.gep(row.data, [at]), kind), align=4
        )

    def scored(self, vectors: list[Any]) -> Any:
        base, *bonus = vectors
        if not bonus:
            return base
        name = f"llvm.fma.v{_WIDTH}{self.scores.element.intrinsic_name}"
        kind = ir.FunctionType(self.scores, [self.scores] * 3)
        fma = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(fma, [self.scale, *bonus, base])

    def greater(self, one: Any, other: Any) -> Any:
        builder = self.builder
        if len(self.rows) == 1 or self.scores.element != ir.FloatType():
            return builder.select(builder.fcmp_ordered(">", one, other), one, other)
        # Floats that are not negative order as their bits do, and an integer maximum is quicker.
        one, other = builder.bitcast(one, _PLACES), builder.bitcast(other, _PLACES)
        greater = builder.select(builder.icmp_signed(">", one, other), one, other)
        return builder.bitcast(greater, self.scores)

    def greatest(self, scores: Any) -> Any:
        for distance in (8, 4, 2, 1):
            scores = self.greater(swapped(self.builder, scores, distance), scores)
        return scores

    def places_from(self, start: Any, steps: Any = _IN_ORDER) -> Any:
        builder = self.builder
        return builder.add(in_every_lane(builder, builder.trunc(start, _FIRST.type), _WIDTH), steps)

    def keep_rolled(self, back_edge: Any) -> None:
        """Unrolled, a loop this short spends longer on its preamble than on its work."""
        module = self.builder.module
        hint = module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.disable")])
        loop = ir.MDValue(module, [], name=str(len(module.metadata)))
        loop.operands = (loop, hint)
        back_edge.set_metadata("llvm.loop", loop)
