"""Which classes the numbers of a compiled function would have in Python.

Numba has one type for `float` and `np.float64`, yet only one of them may be divided by zero, and
only one widens a `np.float32`. A number of unknown origin counts as Python's, whose rules are the
stricter.
"""

import itertools
from collections import defaultdict
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.np.numpy_support import as_dtype

NUMBER = (types.Boolean, types.Integer, types.Float)
_PYTHON = {types.boolean: bool, types.int64: int, types.float64: float}


def numpy_class(kind: Any) -> type:
    return as_dtype(types.unliteral(kind)).type


def unless_none(kind: Any) -> Any:
    """A type, past the chance that the value is None, which raises when it is used."""
    return kind.type if isinstance(kind, types.Optional) else kind


def common_classes(*operands: set[type]) -> set[type]:
    """The classes in which Python may compute, given those that each operand may have."""
    return {type(pair[0](1) + pair[-1](1)) for pair in itertools.product(*operands)}


def function_of(kind: Any) -> Any:
    """The Python function that a Numba type stands for, if any."""
    if isinstance(kind, types.NumberClass):
        return numpy_class(kind.instance_type)
    return kind.typing_key if isinstance(kind, types.Function) else None


class PlainTypes:
    """The classes that each variable may have, by its name."""

    def __init__(self, function: Any, typemap: dict[str, Any]) -> None:
        self._typemap = typemap
        self._classes: dict[str, set[type]] = defaultdict(set)
        blocks = function.blocks.values()
        steps = [step for block in blocks for step in block.find_insts(ir.Assign)]
        self._definitions = {step.target.name: step.value for step in steps}
        numbers = [step for step in steps if self._are_numbers([step.target])]
        known = -1
        while known < (known := sum(map(len, self._classes.values()))):
            for step in numbers:
                kind = types.unliteral(self._kind(step.target))
                self._classes[step.target.name] |= self._infer(step.value, kind)

    def __getitem__(self, variable: Any) -> set[type]:
        return self._classes[variable.name]

    def _infer(self, value: Any, kind: Any) -> set[type]:
        if isinstance(value, ir.Var) and self._are_numbers([value]):
            return self[value]
        if isinstance(value, ir.Const | ir.Global | ir.FreeVar) and type(value.value) is int:
            return {int}  # Even one so large that Numba takes it for unsigned.
        if isinstance(value, ir.Expr):
            operands = value.list_vars()
            if value.op in ("binop", "inplace_binop", "unary") and self._are_numbers(operands):
                return {_result(common, kind) for common in self._common(operands)}
            picks = value.op == "call" and function_of(self._kind(value.func)) in (min, max, abs)
            if picks and value.args and self._are_numbers(value.args):
                return set().union(*(self[argument] for argument in value.args))
        is_python = kind in _PYTHON and not self._is_numpy(value)
        return {_PYTHON[kind] if is_python else numpy_class(kind)}

    def _common(self, operands: list[Any]) -> set[type]:
        return common_classes(*(self[operand] for operand in operands))

    def _is_numpy(self, value: Any) -> bool:
        if not isinstance(value, ir.Expr):
            return isinstance(getattr(value, "value", None), np.generic)
        if value.op == "call":
            callee = self._kind(value.func)
            if isinstance(callee, types.BoundFunction):
                return isinstance(callee.this, types.Array) and callee.typing_key != "array.item"
            function = function_of(callee)
            module = getattr(function, "__module__", None) or ""
            return isinstance(function, np.ufunc) or module.startswith("numpy")
        if value.op == "getattr":
            return value.attr in getattr(self._kind(value.value), "numpy_numbers", ())
        if value.op == "pair_first":
            return self._is_numpy(self._definitions[value.value.name])
        sources = (types.Array, types.ArrayIterator, types.NumpyFlatType)
        takes = value.op in ("getitem", "static_getitem", "iternext")
        return takes and isinstance(self._kind(value.value), sources)

    def _kind(self, variable: Any) -> Any:
        return unless_none(self._typemap[variable.name])

    def _are_numbers(self, variables: list[Any]) -> bool:
        return all(isinstance(self._kind(variable), NUMBER) for variable in variables)


def _result(common: type, kind: Any) -> type:
    """The class of what an operator gives, from that of its operands and from Numba's type."""
    is_numpy = issubclass(common, np.generic)
    if isinstance(kind, types.Boolean):
        return np.bool_ if is_numpy else bool
    if isinstance(kind, types.Float) and not issubclass(common, float | np.floating):
        return np.float64 if is_numpy else float
    return common
