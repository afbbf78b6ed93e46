"""A sequence of objects of one compiled class, which compiled code can index."""

import operator
from functools import cached_property
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from .decorators import is_compiled


class Many[T](tuple[T, ...]):
    """None may stand for an absent member, which compiled code must not ask for."""

    @cached_property
    def members(self) -> list[T]:
        return [member for member in self if member is not None]

    @cached_property
    def is_usable(self) -> bool:
        classes = set(map(type, self.members))
        return len(classes) == 1 and is_compiled(*classes)


class ManyType(types.Type):
    """The address of some words: the length, and then the address of each member's table."""

    def __init__(self, member: Any) -> None:
        self.member = member
        super().__init__(f"many({member})")


register_model(ManyType)(models.OpaqueModel)


@overload(len, jit_options={"forceinline": True}, strict=False)
def _length(many: Any) -> Any:
    return (lambda many: _word(many, 0)) if isinstance(many, ManyType) else None


@overload(operator.getitem, jit_options={"forceinline": True}, strict=False)
def _member(many: Any, index: Any) -> Any:
    def member(many: Any, index: int) -> Any:
        place = index + len(many) if index < 0 else index
        if not (0 <= place < len(many) and _word(many, 1 + place)):
            raise IndexError("index is out of bounds")
        return _as_member(many, _word(many, 1 + place))

    return member if isinstance(many, ManyType) and isinstance(index, types.Integer) else None


@intrinsic
def _word(typing: Any, many: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = builder.bitcast(args[0], ir.IntType(64).as_pointer())
        return builder.load(builder.gep(words, [args[1]]))

    return types.int64(many, types.int64), generate


@intrinsic
def _as_member(typing: Any, many: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[1], args[0].type)

    return many.member(many, types.int64), generate
