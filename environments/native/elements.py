"""Numba's lowering, with a short way to the elements of arrays."""

import operator
from typing import Any

from numba import types
from numba.core.lowering import Lower


class ElementLower(Lower):
    """Numba tries each of its overloads of `[]` again at every use, a third of all its work."""

    def pre_lower(self) -> None:
        super().pre_lower()
        if not self.fndesc.inline:  # Or LLVM inlines whatever has one caller.
            self.function.attributes.add("noinline")

    def lower_getitem(self, result: Any, expr: Any, target: Any, index: Any, signature: Any) -> Any:
        if not _is_basic(signature):
            return super().lower_getitem(result, expr, target, index, signature)
        item = self._access(operator.getitem, signature, target, index)
        return self.context.cast(self.builder, item, signature.return_type, result)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        if not (_is_basic(signature) and isinstance(signature.args[2], types.Number)):
            return super().lower_setitem(target, index, value, signature)
        return self._access(operator.setitem, signature, target, index, value)

    def _access(self, how: Any, signature: Any, *variables: Any) -> Any:
        values = list(map(self._cast_var, variables, signature.args))
        return self.context.get_function(how, signature)(self.builder, values)


def _is_basic(signature: Any) -> bool:
    target, index = signature.args[:2]
    parts = index if isinstance(index, types.BaseTuple) else [index]
    is_array = type(target) in (types.Array, types.NumpyFlatType)
    return is_array and all(isinstance(part, types.Integer | types.SliceType) for part in parts)
