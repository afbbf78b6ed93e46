"""The parameters of the built-in policies: declared once, checked, and fixed once one starts."""

import inspect
from typing import Annotated, Any, TypeVar, dataclass_transform

import pydantic

from ..environments.native import compiled
from ..environments.support.origins import is_ours
from ..environments.support.spec import plain_errors

C = TypeVar("C", bound=type)

Positive = Annotated[float, pydantic.Field(gt=0, le=1e12)]
NonNegative = Annotated[float, pydantic.Field(ge=0, le=1e12)]


@dataclass_transform(kw_only_default=True)
def built_in(cls: C) -> C:
    """Make the annotated attributes of a policy its validated parameters, and compile it."""
    config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False)
    made: Any = pydantic.dataclasses.dataclass(cls, config=config, kw_only=True, eq=False)
    validate, signature = made.__init__, inspect.signature(made)
    guarded = {*made.__dataclass_fields__, *dict(inspect.getmembers(made, inspect.isfunction))}

    def __init__(self: Any, *args: Any, **parameters: Any) -> None:
        with plain_errors():
            validate(self, *args, **_defaults_of_subclass(type(self)) | parameters)

    def __setattr__(self: Any, name: str, value: Any) -> None:
        if name in guarded and type(self) is made:
            value = _checked(self, name, value)
        object.__setattr__(self, name, value)

    # On the class, the signature would hide that of a subclass's own `__init__`.
    del made.__signature__
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    vars(__init__)["__signature__"] = signature.replace(
        parameters=[own, *signature.parameters.values()]
    )
    made.__init__, made.__setattr__ = __init__, __setattr__
    return compiled(made)


def _defaults_of_subclass(cls: Any) -> dict[str, Any]:
    """The values that the user's class gives to parameters in its body."""
    return {
        name: value
        for parent in reversed(cls.__mro__)
        if not is_ours(parent)
        for name, value in vars(parent).items()
        if name in cls.__dataclass_fields__ and not isinstance(value, property)
    }


def _checked(policy: Any, name: str, value: Any) -> Any:
    """No new method would be called, and `start` may be all that reads a parameter."""
    kind, parameters = type(policy), policy.__dataclass_fields__
    has_started = not vars(policy).keys() <= parameters.keys()
    if has_started or name not in parameters:
        when = " once the policy has started" if name in parameters else ""
        raise AttributeError(
            f"{name} is read-only{when}; make a new {kind.__name__}, or change it in a subclass"
        )
    return getattr(kind(**vars(policy) | {name: value}), name)
