"""A vectorised argmax, since Numba does not vectorise one over floats."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, errors
from numba.extending import intrinsic

from .decorators import kernel
from .hints import mark_loop
from .vectors import in_every_lane, swapped

LANES = 8
_WIDTH = 2 * LANES
_WORDS = ir.VectorType(ir.IntType(32), _WIDTH)
_IN_ORDER, _ZEROS, _FIRST = _WORDS(list(range(_WIDTH))), _WORDS(None), _WORDS.element(0)
# A tie goes to the first of `LANES` columns, and there to the first place. A rank holds both,
# with its bits inverted so that the greater wins.
_PLACE_BITS = 28
_RANKS = _WORDS([2**31 - 1 - (lane % LANES << _PLACE_BITS | lane) for lane in range(_WIDTH)])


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
        # Floats that are not negative order as their bits do, and whole numbers are quicker.
        self.goes_by_bits = len(rows) == 2 and scale.type == ir.FloatType()

    def run(self) -> tuple[Any, Any]:
        """From the end, so that the ragged part can start the lanes off."""
        builder, length = self.builder, self.rows[0].nitems
        word = length.type
        whole = builder.and_(builder.sub(length, word(1)), word(-_WIDTH))
        last, offsets = self.ragged_end(length, whole)
        kept = [cgutils.alloca_once_value(builder, start) for start in (last, self.lowest, offsets)]
        ends = cgutils.for_range_slice(builder, whole, word(0), word(-_WIDTH), inc=False)
        with ends as (end, _):
            at = builder.sub(end, word(_WIDTH))
            self.visit(kept, self.scored([self.load(row, at, _WIDTH) for row in self.rows]))
            body = builder.block
        # Unrolled, a loop this short spends longer on its preamble than on its work.
        mark_loop([body.terminator], "unroll.disable")
        top, second, offsets = map(builder.load, kept)
        ranks = builder.sub(_RANKS, offsets)
        rank = self.winner(top, ranks)
        has_won = builder.icmp_signed("==", ranks, in_every_lane(builder, rank, _WIDTH))
        runner_up = self.greatest(builder.select(has_won, second, top))
        place = builder.and_(builder.not_(rank), rank.type(2**_PLACE_BITS - 1))
        return builder.zext(place, word), builder.extract_element(runner_up, _FIRST)

    def ragged_end(self, length: Any, whole: Any) -> tuple[Any, Any]:
        """The scores from `whole` on, and their offsets. Each half moves back until it fits."""
        builder, word = self.builder, length.type
        second = builder.sub(length, word(LANES))
        first = builder.select(builder.icmp_signed("<", whole, second), whole, second)
        halves = [[self.load(row, at, LANES) for at in (first, second)] for row in self.rows]
        scores = self.scored([builder.shuffle_vector(*pair, _IN_ORDER) for pair in halves])
        moves = builder.sub(whole, first), builder.sub(builder.add(whole, word(LANES)), second)
        lanes = (in_every_lane(builder, builder.trunc(by, _FIRST.type), LANES) for by in moves)
        moved = builder.shuffle_vector(*lanes, _IN_ORDER)
        # No score may count twice.
        is_new = builder.icmp_signed(">=", _WORDS([*range(LANES)] * 2), moved)
        offsets = builder.select(is_new, builder.neg(moved), _ZEROS)
        return builder.select(is_new, scores, self.lowest), offsets

    def visit(self, kept: list[Any], scores: Any) -> None:
        """Offsets count from the block in hand, which spares counting the blocks."""
        builder = self.builder
        top, second, offsets = map(builder.load, kept)
        is_as_good = builder.fcmp_ordered(">=", scores, top)
        lesser = builder.select(builder.fcmp_ordered("<", top, scores), top, scores)
        further = builder.add(offsets, _WORDS([_WIDTH] * _WIDTH))
        builder.store(self.greater(scores, top), kept[0])
        builder.store(self.greater(lesser, second), kept[1])
        builder.store(builder.select(is_as_good, _ZEROS, further), kept[2])

    def winner(self, top: Any, ranks: Any) -> Any:
        """The greatest rank among the greatest scores."""
        builder = self.builder
        if self.goes_by_bits:  # One pass, over each score with its rank as its low word.
            # This order of the lanes is one instruction for each half.
            lanes = sorted(range(_WIDTH), key=lambda lane: lane & 2)
            words = [word for lane in lanes for word in (lane, lane + _WIDTH)]
            order = ir.VectorType(_FIRST.type, 2 * _WIDTH)(words)
            pairs = builder.shuffle_vector(ranks, builder.bitcast(top, _WORDS), order)
            keys = builder.bitcast(pairs, ir.VectorType(ir.IntType(64), _WIDTH))
            return builder.trunc(_most(builder, keys), _FIRST.type)
        holds_it = builder.fcmp_ordered("==", top, self.greatest(top))
        return _most(builder, builder.select(holds_it, ranks, _ZEROS))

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
        if not self.goes_by_bits:
            return builder.select(builder.fcmp_ordered(">", one, other), one, other)
        one, other = builder.bitcast(one, _WORDS), builder.bitcast(other, _WORDS)
        greater = builder.select(builder.icmp_signed(">", one, other), one, other)
        return builder.bitcast(greater, self.scores)

    def greatest(self, scores: Any) -> Any:
        for distance in (8, 4, 2, 1):
            scores = self.greater(swapped(self.builder, scores, distance), scores)
        return scores


def _most(builder: Any, words: Any) -> Any:
    word = words.type.element
    name = f"llvm.vector.reduce.smax.v{_WIDTH}{word}"
    kind = ir.FunctionType(word, [words.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [words])
