"""Moves among the lanes of LLVM's vectors."""

from typing import Any

from llvmlite import ir

_PLACE = ir.IntType(32)


def in_every_lane(builder: Any, value: Any, width: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, width)(None), value, _PLACE(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_PLACE, width)(None))


def swapped(builder: Any, vector: Any, distance: int) -> Any:
    """Each lane changes places with its partner at that distance, a power of two."""
    partners = [lane ^ distance for lane in range(vector.type.count)]
    return builder.shuffle_vector(vector, vector, ir.VectorType(_PLACE, len(partners))(partners))
