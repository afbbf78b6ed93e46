"""Changes to a user's function before it is typed, where Numba's types would not be Python's."""

import math
import operator
from collections.abc import Iterator
from typing import Any

from numba import types
from numba.core import analysis, ir, ir_utils
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic, register_jitable

# These take and give Python's own numbers, where Numba would keep a narrow type.
_WIDENING = (int, float, *filter(callable, vars(math).values()))


@register_pass(mutates_CFG=False, analysis_only=False)
class FollowPython(FunctionPass):
    _name = "adcascade_follow_python"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        function = state.func_ir
        function._definitions = ir_utils.build_definitions(function.blocks)
        rewriter = _Rewriter(function)
        for label, block in function.blocks.items():
            start = rewriter.prologue(block.loc) if label == min(function.blocks) else ()
            block.body = [*start, *(new for step in block.body for new in rewriter.steps(step))]
        function._definitions = ir_utils.build_definitions(function.blocks)
        return True


class _Rewriter:
    def __init__(self, function: Any) -> None:
        self.function = function
        self.scope = function.blocks[min(function.blocks)].scope
        # Numba reads a variable that was never set as zero, so each doubtful one gets a flag.
        names = sorted(_read_unset(function.blocks).intersection(function.func_id.code.co_varnames))
        self.is_set = {name: self.scope.redefine(f"{name}$is_set", function.loc) for name in names}

    def prologue(self, loc: Any) -> Iterator[Any]:
        return (ir.Assign(ir.Const(False, loc), flag, loc) for flag in self.is_set.values())

    def steps(self, step: Any) -> list[Any]:
        """The steps that replace `step`."""
        before: list[Any] = []
        is_assignment = isinstance(step, ir.Assign)
        value = step.value if is_assignment else step
        read = value.list_vars() if isinstance(value, ir.Inst) else [value]
        for variable in read:
            if isinstance(variable, ir.Var) and variable.name in self.is_set:
                self.call(before, step.loc, _require_set, self.is_set[variable.name])
        if _is_expression(value, "call"):
            callee = self.constant(value.func)
            if any(callee is function for function in _WIDENING):
                value.args = [self.call(before, step.loc, _widened, arg) for arg in value.args]
        elif self.is_negative_power(value):
            one = self.assign(before, ir.Const(1.0, step.loc))
            value.rhs = self.assign(before, ir.Expr.binop(operator.mul, value.rhs, one, step.loc))
        if is_assignment and (flag := self.is_set.get(step.target.name)):
            return [*before, step, ir.Assign(ir.Const(True, step.loc), flag, step.loc)]
        return [*before, step]

    def is_negative_power(self, value: Any) -> bool:
        """Whether this reads like `2 ** -n` or `n ** -1`, which Numba would keep whole."""
        if not _is_expression(value, "binop") or value.fn is not operator.pow:
            return False
        definition = ir_utils.guard(ir_utils.get_definition, self.function, value.rhs)
        exponent = self.constant(value.rhs)
        is_negated = _is_expression(definition, "unary") and definition.fn is operator.neg
        return is_negated or (type(exponent) is int and exponent < 0)

    def constant(self, variable: Any) -> Any:
        """The constant, global or member of a module that a variable holds, or None."""
        definition = ir_utils.guard(ir_utils.get_definition, self.function, variable)
        if _is_expression(definition, "getattr"):
            return getattr(self.constant(definition.value), definition.attr, None)
        return (
            definition.value if isinstance(definition, ir.Const | ir.Global | ir.FreeVar) else None
        )

    def call(self, steps: list[Any], loc: Any, function: Any, argument: Any) -> Any:
        callee = self.assign(steps, ir.Global(function.__name__, function, loc))
        return self.assign(steps, ir.Expr.call(callee, [argument], (), loc))

    def assign(self, steps: list[Any], value: Any) -> Any:
        variable = self.scope.redefine("$rewritten", value.loc)
        steps.append(ir.Assign(value, variable, value.loc))
        return variable


def _read_unset(blocks: dict[int, Any]) -> set[str]:
    """The variables that some path from the start reads before it sets them."""
    needed, sets = analysis.compute_use_defs(blocks)
    known = -1
    while known < (known := sum(map(len, needed.values()))):
        for label, block in blocks.items():
            for following in block.terminator.get_targets():
                needed[label] |= needed[following] - sets[label]
    return needed[min(blocks)]


def _is_expression(value: Any, op: str) -> bool:
    return isinstance(value, ir.Expr) and value.op == op


@register_jitable(forceinline=True)
def _require_set(is_set: bool) -> None:
    if not is_set:
        raise UnboundLocalError("a variable is read before it is set; set it on every path")


@intrinsic
def _widened(typing: Any, number: Any) -> Any:
    wide = types.float64 if isinstance(number, types.Float) else number
    if isinstance(number, types.Boolean | types.Integer) and number != types.uint64:
        wide = types.int64

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return impl_ret_borrowed(context, builder, wide, args[0])

    return wide(wide), generate
