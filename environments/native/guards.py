"""Turns a user's function into machine code that checks what Numba would let pass."""

import math
import operator
import random
from functools import cached_property, partial
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, errors, ir
from numba.core.unsafe import eh
from numba.np.arrayobj import extents_may_overlap, get_array_memory_extents

from .arithmetic import Arithmetic, Number
from .elements import ElementLower
from .places import forget_place, record_place
from .plain_types import NUMBER, PlainTypes, function_of, unless_none
from .primitives import round_to_digits

_TRUNCATING = (int, round, math.floor, math.ceil, math.trunc)
_RAW_MEMORY = (np.lib.stride_tricks.as_strided,)


class IndexGuards(ElementLower):
    """Adds the checks that Numba's `boundscheck` lacks, and notes the line of every error."""

    methods_unroll = True  # A user writes no kernels.

    @property
    def emit(self) -> Arithmetic:
        return Arithmetic(self.context, self.builder)

    def lower_inst(self, step: Any) -> None:
        builder = self.builder
        first, known = builder.block, len(builder.function.blocks)
        try:
            self.lower_step(step)
        except Exception as error:
            vars(error)["loc"] = step.loc  # Where Numba's own errors keep their line.
            raise
        is_global = isinstance(step, ir.Assign) and isinstance(step.value, ir.Global)
        if is_global and step.value.value is eh.end_try_block:
            forget_place(builder)
        if not isinstance(step, ir.Return) and not self.generator_info:
            for block in (first, *builder.function.blocks[known:]):
                if block.is_terminated and block.terminator.opname == "ret":
                    with builder.goto_block(block):
                        record_place(self.context, builder, step.loc)

    def lower_step(self, step: Any) -> None:
        if isinstance(step, ir.DelItem):
            self.check_index(step.target, step.index)
        super().lower_inst(step)

    def lower_getitem(self, result: Any, expr: Any, target: Any, index: Any, signature: Any) -> Any:
        position = self.check_index(target, index)
        if position is None:
            return super().lower_getitem(result, expr, target, index, signature)
        item = self.apply(operator.getitem, signature.return_type, target, (position, types.intp))
        return self.context.cast(self.builder, item, signature.return_type, result)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        position = self.check_index(target, index)
        if position is None:
            return super().lower_setitem(target, index, value, signature)
        item = self._cast_var(value, signature.args[2]), signature.args[2]
        return self.apply(operator.setitem, types.none, target, (position, types.intp), item)

    def lower_binop(self, result: Any, expr: Any, op: Any) -> Any:
        if expr.op == "inplace_binop" and op is not operator.imatmul:
            self.check_broadcast([expr.rhs], expr.lhs)
        return super().lower_binop(result, expr, op)

    def lower_call(self, result: Any, expr: Any) -> Any:
        function = function_of(self.typeof(expr.func.name))
        if function in _RAW_MEMORY:
            message = f"{function.__name__} cannot be checked against the array's end; use slices"
            raise errors.TypingError(message)
        if isinstance(function, np.ufunc):
            for output in expr.args[function.nin :]:
                self.check_broadcast(expr.args, output)
        return super().lower_call(result, expr)

    def check_index(self, target: Any, index: Any) -> Any:
        """Check an index. For a list or `x.flat`, return it as counted from the start."""
        builder, kind, by = self.builder, self.kind(target), self.kind(index)
        if isinstance(kind, types.Array):
            self.check_masks(target, index)
        if not (isinstance(kind, types.List | types.NumpyFlatType) and isinstance(by, NUMBER)):
            return None
        length, position = self.apply(len, types.intp, target), self._cast_var(index, types.intp)
        is_negative = cgutils.is_neg_int(builder, position)
        position = builder.select(is_negative, builder.add(position, length), position)
        is_inside = builder.icmp_unsigned("<", position, length)
        self.emit.require(is_inside, IndexError, "index is out of bounds")
        return position

    def check_masks(self, target: Any, index: Any) -> None:
        by, value = self.kind(index), self._cast_var(index, self.kind(index))
        parts = [(value, by)]
        if isinstance(by, types.BaseTuple):
            parts = list(zip(cgutils.unpack_tuple(self.builder, value, len(by)), by, strict=True))
        widths = [part.ndim if _is_mask(part) else int(part != types.none) for _, part in parts]
        axis = 0
        for (value, part), width in zip(parts, widths, strict=True):
            if _is_mask(part):
                axes = self.shape(*self.typed(target))[axis:]
                for pair in zip(self.shape(value, part), axes, strict=False):
                    message = "the mask and the array differ in length"
                    self.emit.require(self.builder.icmp_signed("==", *pair), IndexError, message)
            axis += width + (self.kind(target).ndim - sum(widths)) * (part == types.ellipsis)

    def check_broadcast(self, inputs: list[Any], output: Any) -> None:
        builder = self.builder
        for source in inputs:
            if all(isinstance(self.kind(array), types.Array) for array in (source, output)):
                shapes = (reversed(self.shape(*self.typed(array))) for array in (source, output))
                for given, needed in zip(*shapes, strict=False):
                    options = (builder.icmp_signed("==", given, n) for n in (needed, given.type(1)))
                    message = "the shapes of the arrays do not match"
                    self.emit.require(builder.or_(*options), ValueError, message)

    def kind(self, variable: Any) -> Any:
        return unless_none(self.typeof(variable.name))

    def typed(self, variable: Any) -> tuple[Any, Any]:
        return self._cast_var(variable, self.kind(variable)), self.kind(variable)

    def shape(self, value: Any, kind: Any) -> list[Any]:
        array = self.context.make_array(kind)(self.context, self.builder, value)
        return cgutils.unpack_tuple(self.builder, array.shape, kind.ndim)

    def apply(self, function: Any, returns: Any, target: Any, *others: tuple[Any, Any]) -> Any:
        values, kinds = zip(self.typed(target), *others, strict=True)
        return self.context.get_function(function, returns(*kinds))(self.builder, values)


class PythonGuards(IndexGuards):
    """Also holds arithmetic and stores to the results that Python gives."""

    @cached_property
    def plain(self) -> PlainTypes:
        return PlainTypes(self.func_ir, self.fndesc.typemap)

    def numbers(self, *variables: Any) -> list[Number]:
        """These variables as numbers, or nothing if any of them is something else."""
        if not all(isinstance(self.kind(variable), NUMBER) for variable in variables):
            return []
        return [Number(*self.typed(variable), self.plain[variable]) for variable in variables]

    def lower_step(self, step: Any) -> None:
        if isinstance(step, ir.SetAttr) and hasattr(self.kind(step.target), "assign"):
            owner, (value, kind) = self.kind(step.target), self.typed(step.value)
            number = Number(value, kind, set())
            return owner.assign(self.emit, self.loadvar(step.target.name), step.attr, number)
        return super().lower_step(step)

    def lower_assign(self, kind: Any, step: Any) -> Any:
        source = step.value
        is_copy = isinstance(source, ir.Var) and isinstance(self.typeof(source.name), types.Integer)
        if is_copy and isinstance(kind, types.Float):
            message = "a variable holds both floats and a large whole number; use two variables"
            self.emit.require_unchanged(self.numbers(source)[0], kind, message)
        return super().lower_assign(kind, step)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        cells = getattr(self.kind(target), "array_type", self.kind(target))
        if isinstance(cells, types.Array | types.List):
            for number in self.numbers(value):
                if isinstance(cells, types.List):
                    message = f"the list holds {cells.dtype}; start it with floats"
                    self.emit.require_unchanged(number, cells.dtype, message)
                elif isinstance(cells.dtype, types.Integer):
                    self.emit.require_fit(number, cells.dtype)
        return super().lower_setitem(target, index, value, signature)

    def lower_binop(self, result: Any, expr: Any, op: Any) -> Any:
        are_arrays = all(isinstance(self.kind(side), types.Array) for side in (expr.lhs, expr.rhs))
        if are_arrays and expr.op == "inplace_binop":
            return self.update_array(result, expr, op)
        operands = self.numbers(expr.lhs, expr.rhs)
        if not operands:
            return super().lower_binop(result, expr, op)
        returns = self.fndesc.calltypes[expr].return_type
        unchecked = partial(super().lower_binop, returns, expr, op)
        value = self.emit.binary(op, operands[0], operands[1], returns, unchecked)
        return self.context.cast(self.builder, value, returns, result)

    def update_array(self, result: Any, expr: Any, op: Any) -> Any:
        """In `x -= x[0]`, NumPy reads the old values, where Numba would read those just written."""
        context, builder = self.context, self.builder
        values, kinds = zip(self.typed(expr.lhs), self.typed(expr.rhs), strict=True)
        extents = []
        for value, kind in zip(values, kinds, strict=True):
            array = context.make_array(kind)(context, builder, value)
            shape, strides = self.shape(value, kind), cgutils.unpack_tuple(builder, array.strides)
            extents += get_array_memory_extents(
                context, builder, kind, array, shape, strides, array.data
            )

        def update_from_copy(target: np.ndarray, source: np.ndarray) -> None:
            op(target, source.copy())

        with builder.if_else(extents_may_overlap(context, builder, *extents)) as (overlap, apart):
            with overlap:
                self.check_broadcast([expr.rhs], expr.lhs)
                context.compile_internal(builder, update_from_copy, types.none(*kinds), values)
            with apart:
                self.decref(result, super().lower_binop(result, expr, op))
        self.incref(kinds[0], values[0])
        return context.cast(builder, values[0], kinds[0], result)

    def lower_expr(self, result: Any, expr: Any) -> Any:
        if expr.op == "unary" and expr.fn in (operator.neg, operator.invert):
            returns = self.fndesc.calltypes[expr].return_type
            for number in self.numbers(expr.value):
                if not isinstance(returns, types.Float) and number.classes != {np.bool_}:
                    value = self.emit.unary(expr.fn, number, returns)
                    return self.context.cast(self.builder, value, returns, result)
        return super().lower_expr(result, expr)

    def lower_call(self, result: Any, expr: Any) -> Any:
        function = function_of(self.typeof(expr.func.name))
        if isinstance(getattr(function, "__self__", None), np.random.RandomState | random.Random):
            raise errors.TypingError("Numba has its own global random numbers; draw from rng")
        unchecked = partial(super().lower_call, result, expr)
        numbers = self.numbers(*expr.args) if function else []
        if not numbers or expr.vararg or expr.kws:
            return unchecked()
        first = numbers[0]
        if function is divmod or (function is pow and len(numbers) == 2):
            op = operator.pow if function is pow else divmod
            return self.emit.binary(op, first, numbers[1], result, unchecked)
        if isinstance(result, types.Integer):
            converts = isinstance(function, type) and not first.classes.isdisjoint({int, float})
            if converts or function in _TRUNCATING:
                self.emit.require_fit(first, result)
            elif function is abs and first.classes == {int}:
                self.emit.unary(operator.neg, first, result)  # Raises for the least number.
        elif function is round and float in first.classes and result == types.float64:
            values = [first.value, self.emit.cast(numbers[1], types.int64)]
            signature = result(result, types.int64)
            return self.context.compile_internal(self.builder, round_to_digits, signature, values)
        value = unchecked()
        if isinstance(result, types.Float) and getattr(function, "__module__", "") == "math":
            name = f"math.{function.__name__}"
            self.emit.require_defined(name, Number(value, result, {float}), numbers)
        return value


def _is_mask(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.dtype == types.boolean
