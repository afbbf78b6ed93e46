"""Lets compiled code call the methods of an ordinary Python object."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing import signature
from numba.extending import lower_builtin, models, register_model

from .decorators import compiled

_RETURNS: dict[type | None, Any] = {None: types.none, int: types.int64, float: types.float64}


@compiled
class Foreign:
    """Stands in for a Python object, given as its methods and what each returns.

    A method takes numbers and returns None, an int or a float.
    """

    def __init__(self, **methods: tuple[Callable[..., Any], type | None]) -> None:
        vars(self).update({name: Callback(*method) for name, method in methods.items()})


class Callback:
    def __init__(self, function: Callable[..., Any], returns: type | None) -> None:
        self.function = function
        self.returns = returns

    def __call__(self, *args: Any) -> Any:
        return self.function(*args)

    @property
    def type(self) -> CallbackType:
        return CallbackType(_RETURNS[self.returns])


class CallbackType(types.Callable):
    """The address of a Python function. Compiled code holds the interpreter lock throughout."""

    def __init__(self, returns: Any) -> None:
        self.returns = returns
        super().__init__(f"callback({returns})")

    def get_call_type(self, context: Any, args: Any, keywords: Any) -> Any:
        return signature(self.returns, *map(types.unliteral, args), recvr=self)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        return CallbackType


register_model(CallbackType)(models.OpaqueModel)


@lower_builtin(CallbackType, CallbackType, types.VarArg(types.Any))
def _call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    python = context.get_python_api(builder)
    kinds = signature.args[1:]
    boxed = [python.from_native_value(*pair) for pair in zip(kinds, args[1:], strict=True)]
    returned = python.call_function_objargs(args[0], boxed)
    for argument in boxed:
        python.decref(argument)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, returned)):
        context.call_conv.return_exc(builder)
    if signature.return_type == types.none:
        python.decref(returned)
        return context.get_dummy_value()
    result = python.to_native_value(signature.return_type, returned)
    python.decref(returned)
    with cgutils.if_unlikely(builder, result.is_error):
        context.call_conv.return_exc(builder)
    return result.value
