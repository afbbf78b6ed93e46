"""`is`, `==` and truth for objects in compiled code, where Numba would guess or refuse."""

import operator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, overload

from .lowering import ObjectType
from .plain_types import unless_none


@lower_builtin(operator.is_, ObjectType, ObjectType)
@lower_builtin(operator.is_, ObjectType, types.Optional)
@lower_builtin(operator.is_, types.Optional, ObjectType)
def _is(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    if not all(isinstance(unless_none(kind), ObjectType) for kind in signature.args):
        return cgutils.false_bit
    addresses = []
    for kind, value in zip(signature.args, args, strict=True):
        if isinstance(kind, types.Optional):
            parts = context.make_helper(builder, kind, value)
            is_there = cgutils.as_bool_bit(builder, parts.valid)
            value = builder.select(is_there, parts.data, cgutils.voidptr_t(None))
        addresses.append(value)
    return builder.icmp_unsigned("==", *addresses)


def _keeps_default(kind: Any, *methods: str) -> bool:
    kind = unless_none(kind)
    return isinstance(kind, ObjectType) and all(
        getattr(kind.cls, name, None) is getattr(object, name, None) for name in methods
    )


def _go_by_identity(*kinds: Any) -> bool:
    is_certain = any(isinstance(kind, ObjectType) for kind in kinds)
    return is_certain and all(_keeps_default(kind, "__eq__", "__ne__") for kind in kinds)


@overload(operator.eq, strict=False)
def _equal(one: Any, other: Any) -> Any:
    return (lambda one, other: one is other) if _go_by_identity(one, other) else None


@overload(operator.ne, strict=False)
def _unequal(one: Any, other: Any) -> Any:
    return (lambda one, other: one is not other) if _go_by_identity(one, other) else None


@overload(bool, strict=False)
def _truth(thing: Any) -> Any:
    return (
        (lambda thing: thing is not None) if _keeps_default(thing, "__bool__", "__len__") else None
    )


@overload(operator.not_, strict=False)
def _not(thing: Any) -> Any:
    return (lambda thing: thing is None) if _keeps_default(thing, "__bool__", "__len__") else None
