"""Numba's lowering, with less to write for variables, references, arithmetic and loops.

Compiling takes as long as the draft is. Nothing here changes a result.
"""

import functools
import operator
from collections import Counter
from typing import Any

from numba import types
from numba.core import ir
from numba.core.datamodel import default_manager
from numba.core.lowering import Lower

from .hints import mark_loop

SCALAR = (types.Number, types.Boolean)


class DraftLower(Lower):
    """An emitted array may be marked `owns_nothing`, and its references are then not counted."""

    methods_unroll = False

    def init(self) -> None:
        """An argument that is never assigned to needs no place in memory."""
        super().init()
        self._last_steps: dict[Any, Any] = {}
        steps = [step for block in self.blocks.values() for step in block.find_insts(ir.Assign)]
        assignments = Counter(step.target.name for step in steps)
        arguments = [step.target.name for step in steps if isinstance(step.value, ir.Arg)]
        for name in [] if self.generator_info else arguments:
            if assignments[name] == 1 and not _has_owner(self.typeof(name)):
                self._singly_assigned_vars.add(name)

    def pre_lower(self) -> None:
        super().pre_lower()
        if not self.fndesc.inline:  # Or LLVM inlines whatever has one caller.
            self.function.attributes.add("noinline")

    def post_block(self, block: Any) -> None:
        super().post_block(block)
        self._last_steps[block] = self.builder.block.terminator

    def post_lower(self) -> None:
        """Unrolling loops of unknown length is a fifth of LLVM's work, and pays in kernels."""
        super().post_lower()
        if "self" in self.fndesc.args and not self.methods_unroll:
            graph = self.func_ir.variable_lifetime.cfg
            for loop in graph.loops().values():
                ends = (label for label, _ in graph.predecessors(loop.header) if label in loop.body)
                back_edges = [self._last_steps[self.blocks[label]] for label in ends]
                mark_loop(back_edges, "unroll.runtime.disable")

    def lower_binop(self, result: Any, expr: Any, op: Any) -> Any:
        """Numba first looks for a version for constants, three times. Only powers have one."""
        signature = self.fndesc.calltypes[expr]
        is_plain = all(isinstance(kind, SCALAR) for kind in signature.args)
        if not is_plain or op in (operator.pow, operator.ipow):
            return super().lower_binop(result, expr, op)
        typing = self.context.typing_context
        function = typing.resolve_value_type(op)
        exact = function.get_call_type(typing, signature.args, {})
        operands = list(map(self._cast_var, (expr.lhs, expr.rhs), signature.args, strict=True))
        value = self.context.get_function(function, exact)(self.builder, operands)
        return self.context.cast(self.builder, value, signature.return_type, result)

    def incref(self, kind: Any, value: Any) -> None:
        if counted := self._counted(kind, value):
            super().incref(*counted)

    def decref(self, kind: Any, value: Any) -> None:
        if counted := self._counted(kind, value):
            super().decref(*counted)

    def delvar(self, name: str) -> None:
        if _has_owner(self.typeof(name)):
            super().delvar(name)

    def member(self, array: Any, kind: Any, name: str, *axis: int) -> Any:
        """Numba would copy the whole array to memory, to read one part of it."""
        place = default_manager[kind].get_field_position(name)
        return self.builder.extract_value(array, [place, *axis])

    def _counted(self, kind: Any, value: Any) -> tuple[Any, Any] | None:
        """The type and the value of the part that holds references."""
        if getattr(value, "owns_nothing", False) or not _has_owner(kind):
            return None
        if type(kind) is types.Array:
            return types.MemInfoPointer(kind.dtype), self.member(value, kind, "meminfo")
        return kind, value


@functools.cache
def _has_owner(kind: Any) -> bool:
    return default_manager[kind].contains_nrt_meminfo()
