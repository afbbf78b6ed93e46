"""Many biased coins at once, since Numba does not vectorise a hash."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .vectors import in_every_lane

COINS = 32
_WORD = ir.IntType(32)
_WORDS = ir.VectorType(_WORD, COINS)


@intrinsic
def toss_coins(typing: Any, thresholds: Any, start: Any, key: Any) -> Any:
    """A bit for each of `COINS` places from `start`, set with chance `thresholds[place] / 2**31`.

    A coin is a hash of its place and both halves of `key`. For compiled callers only.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def low_halves(value: Any) -> Any:
            return in_every_lane(builder, builder.trunc(value, _WORD), COINS)

        def folded(words: Any, shift: int) -> Any:
            return builder.xor(words, builder.lshr(words, _all(shift)))

        table, start, key = args
        low, high = low_halves(key), low_halves(builder.lshr(key, key.type(32)))
        places = builder.add(low_halves(start), _WORDS(list(range(COINS))))
        mixed = builder.add(builder.mul(places, _all(0x9E3779B9)), low)
        mixed = builder.mul(folded(mixed, 16), _all(0x21F0AAAD))
        mixed = builder.mul(builder.add(folded(mixed, 15), high), _all(0x735A2D97))
        coins = builder.lshr(folded(mixed, 15), _all(1))
        data = builder.gep(context.make_array(thresholds)(context, builder, table).data, [start])
        limits = builder.load(builder.bitcast(data, _WORDS.as_pointer()), align=4)
        hits = builder.bitcast(builder.icmp_unsigned("<", coins, limits), ir.IntType(COINS))
        return builder.zext(hits, ir.IntType(64))

    return types.int64(thresholds, types.int64, types.int64), generate


def _all(number: int) -> Any:
    return _WORDS([number] * COINS)
