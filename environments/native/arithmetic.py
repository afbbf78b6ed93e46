"""Emits arithmetic that gives Python's result, or raises where machine words cannot hold it."""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from .plain_types import common_classes, numpy_class
from .primitives import whole_power

# Wide enough for the exact result of any operator below on two words.
_EXACT = ir.IntType(128)
_INSTRUCTIONS = {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.lshift: "shl",
    operator.rshift: "ashr",
}
_DIVISIONS = (operator.truediv, operator.floordiv, operator.mod, divmod)
_WHOLE = (types.Boolean, types.Integer)


class Number(NamedTuple):
    """A value in machine code, with its Numba type and the classes it may have in Python."""

    value: Any
    kind: Any
    classes: set[type]


class Arithmetic:
    def __init__(self, context: Any, builder: Any) -> None:
        self.context = context
        self.builder = builder

    def require(self, holds: Any, error: type[Exception], message: str) -> None:
        with cgutils.if_unlikely(self.builder, self.builder.not_(holds)):
            self.context.call_conv.return_user_exc(self.builder, error, (message,))

    def binary(
        self, op: Any, one: Number, other: Number, result: Any, unchecked: Callable[[], Any]
    ) -> Any:
        """`op(one, other)` as a value of type `result`. `unchecked` emits Numba's own version."""
        common = common_classes(one.classes, other.classes)
        is_whole = isinstance(result, types.Integer)
        if op in _DIVISIONS and (is_whole or common & {int, float}):
            is_nonzero = self.cast(other, types.boolean)
            self.require(is_nonzero, ZeroDivisionError, "division by zero; test the divisor first")
        if op is divmod:
            return unchecked()
        if is_whole:
            return self._whole(op, one, other, result, unchecked)
        if common == {np.float32} or op is operator.pow:
            # Numba widens a float32, and multiplies where Python calls `pow`.
            kind = types.float32 if common == {np.float32} else types.float64
            returns = result if result == types.boolean else kind
            emit = self.context.get_function(op, returns(kind, kind))
            value = emit(self.builder, [self.cast(one, kind), self.cast(other, kind)])
            if op is operator.pow and common & {int, float}:
                self.require_defined("the power", Number(value, kind, common), [one, other])
            return self.context.cast(self.builder, value, returns, result)
        return unchecked()

    def unary(self, op: Any, number: Number, result: Any) -> Any:
        """`-number` or `~number`, for a whole number."""
        start = _EXACT(0 if op is operator.neg else -1)
        return self._narrowed(self.builder.sub(start, self._exact(number)), [number], result)

    def require_defined(self, name: str, result: Number, arguments: list[Number]) -> None:
        """Python's rule for `math`: no NaN out of numbers, and no infinity out of finite ones."""
        builder = self.builder
        sizes = [self._size(number) for number in (result, *arguments)]
        infinity = ir.DoubleType()(math.inf)
        with cgutils.if_unlikely(builder, builder.fcmp_unordered("==", sizes[0], infinity)):
            for comparison in ("<", "<="):
                holds, *held = (builder.fcmp_ordered(comparison, size, infinity) for size in sizes)
                for was_so in held:
                    holds = builder.or_(holds, builder.not_(was_so))
                message = f"{name} is undefined or too large here; test its argument first"
                self.require(holds, ValueError, message)

    def require_fit(self, number: Number, kind: Any) -> None:
        """Raise unless the whole part of `number` lies in the range of an integer type."""
        if isinstance(number.kind, _WHOLE):
            return self._require_range(self._exact(number), numpy_class(kind))
        value, limits = self.cast(number, types.float64), np.iinfo(numpy_class(kind))
        above = self.builder.fcmp_ordered(">", value, value.type(float(limits.min - 1)))
        below = self.builder.fcmp_ordered("<", value, value.type(float(limits.max + 1)))
        message = f"the number is NaN or does not fit in {kind}; test it first"
        return self.require(self.builder.and_(above, below), OverflowError, message)

    def require_unchanged(self, number: Number, kind: Any, message: str) -> None:
        """Raise unless `number` is the same number as a `kind`."""
        builder, converted = self.builder, Number(self.cast(number, kind), kind, set())
        if isinstance(number.kind, types.Float):
            is_same = builder.fcmp_unordered("==", self.cast(converted, number.kind), number.value)
        elif isinstance(kind, types.Float):
            size = self._size(converted)
            exact_up_to = 2.0 ** (np.finfo(numpy_class(kind)).nmant + 1)
            is_same = builder.fcmp_ordered("<", size, size.type(exact_up_to))
        else:
            is_same = builder.icmp_signed("==", self._exact(converted), self._exact(number))
        self.require(is_same, TypeError, message)

    def cast(self, number: Number, kind: Any) -> Any:
        return self.context.cast(self.builder, number.value, number.kind, kind)

    def _whole(
        self, op: Any, one: Number, other: Number, result: Any, unchecked: Callable[[], Any]
    ) -> Any:
        builder, operands = self.builder, [one, other]
        left, right = map(self._exact, operands)
        for common in common_classes(one.classes, other.classes) - {int}:
            for operand, exact in ((one, left), (other, right)):
                if int in operand.classes:  # NumPy converts it to the class of the other.
                    self._require_range(exact, common)
        is_natural = builder.icmp_signed(">=", right, _EXACT(0))
        if op in (operator.lshift, operator.rshift):
            self.require(is_natural, ValueError, "negative shift count")
            right = builder.select(builder.icmp_signed("<", right, _EXACT(64)), right, _EXACT(64))
        if op in _INSTRUCTIONS:
            return self._narrowed(
                getattr(builder, _INSTRUCTIONS[op])(left, right), operands, result
            )
        if op is operator.pow:
            message = "a whole number has a negative power; make it a float, as in 2.0 ** n"
            self.require(is_natural, ValueError, message)
            floats = [self.cast(operand, types.float64) for operand in operands]
            power = builder.call(self._intrinsic("llvm.pow"), floats)
            self.require_fit(Number(power, types.float64, set()), result)
            values = [self.cast(operand, result) for operand in operands]
            value = self.context.compile_internal(
                builder, whole_power, result(result, result), values
            )
        else:
            self.require_fit(one, result)
            self.require_fit(other, result)
            if op is operator.floordiv:  # Only a division by -1 can overflow.
                negates = builder.icmp_signed("==", right, _EXACT(-1))
                quotient = builder.select(negates, builder.neg(left), left)
                self._require_range(quotient, numpy_class(result))
            value = unchecked()
        return self._narrowed(self._exact(Number(value, result, set())), operands, result)

    def _narrowed(self, exact: Any, operands: list[Number], result: Any) -> Any:
        """An exact result as a `result`. It wraps around only where NumPy is sure to wrap it."""
        classes = common_classes(*(operand.classes for operand in operands))
        is_sure = all(int not in n.classes or isinstance(n.kind, types.Literal) for n in operands)
        for cls in classes:
            is_as_wide = cls is numpy_class(result) and np.dtype(cls).itemsize == 8
            if len(classes) == 1 and issubclass(cls, np.integer) and (is_sure or is_as_wide):
                kind = getattr(types, np.dtype(cls).name)
                wrapped = self.builder.trunc(exact, ir.IntType(kind.bitwidth))
                exact = self._exact(Number(wrapped, kind, classes))
            else:
                self._require_range(exact, cls)
        self._require_range(exact, numpy_class(result))
        return self.builder.trunc(exact, self.context.get_value_type(result))

    def _require_range(self, exact: Any, cls: Any) -> None:
        if cls is not int and np.dtype(cls).kind in "biu":
            low, high = (0, 1) if cls is np.bool_ else (np.iinfo(cls).min, np.iinfo(cls).max)
            above_low = self.builder.sub(exact, _EXACT(low))
            fits = self.builder.icmp_unsigned("<=", above_low, _EXACT(high - low))
            fix = "use floats" if high >= 2**63 - 1 else "use a wider type"
            self.require(fits, OverflowError, f"the number does not fit in {np.dtype(cls)}; {fix}")

    def _exact(self, number: Number) -> Any:
        extend = self.builder.sext if getattr(number.kind, "signed", False) else self.builder.zext
        return extend(number.value, _EXACT)

    def _size(self, number: Number) -> Any:
        return self.builder.call(self._intrinsic("llvm.fabs"), [self.cast(number, types.float64)])

    def _intrinsic(self, name: str) -> Any:
        return self.builder.module.declare_intrinsic(name, [ir.DoubleType()])
