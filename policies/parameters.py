"""The parameters of the built-in policies: declared once, checked, and fixed once one starts."""

import dataclasses
import inspect
from typing import Annotated, Any, dataclass_transform

import pydantic

from ..environments.native import compiled
from ..environments.support.origins import is_ours
from ..environments.support.spec import plain_errors
from ..environments.support.usercode import check_arguments

Positive = Annotated[float, pydantic.Field(gt=0, le=1e12)]
NonNegative = Annotated[float, pydantic.Field(ge=0, le=1e12)]


@dataclass_transform(kw_only_default=True)
def built_in[C: type](cls: C) -> C:
    """Make the annotated attributes of a policy its validated parameters, and compile it."""
    config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False)
    made: Any = pydantic.dataclasses.dataclass(cls, config=config, kw_only=True, eq=False)
    validate, signature = made.__init__, inspect.signature(made)
    fields = made.__dataclass_fields__
    guarded = {*fields, *dict(inspect.getmembers(made, inspect.isfunction))}

    def __init__(self: Any, *args: Any, **parameters: Any) -> None:
        earlier = dict(vars(self))  # What a subclass has set so far, which pydantic would wipe.
        defaults = {name: earlier.pop(name) for name in earlier.keys() & fields}
        with plain_errors():
            validate(self, *args, **_defaults_of_subclass(type(self)) | defaults | parameters)
        vars(self).update(earlier)

    def __setattr__(self: Any, name: str, value: Any) -> None:
        if name in guarded:
            if type(self) is made:
                value = _checked(self, name, value)
            elif name in fields and name not in vars(self):  # As a dataclass's `__init__` does.
                value = getattr(made(**{name: value}), name)
        object.__setattr__(self, name, value)

    # On the class, the signature would hide that of a subclass's own `__init__`.
    del made.__signature__
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    vars(__init__)["__signature__"] = signature.replace(
        parameters=[own, *signature.parameters.values()]
    )
    made.__init__, made.__setattr__ = __init__, __setattr__
    return compiled(made)


def parameters_of(policy: Any) -> dict[str, Any]:
    """Those of a built-in policy's object. Any other attribute that it was given is refused."""
    if not _has_started(policy):
        check_arguments(type(policy), 0, vars(policy))
    return dataclasses.asdict(policy)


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
    if _has_started(policy) or name not in parameters:
        when = " once the policy has started" if name in parameters else ""
        raise AttributeError(
            f"{name} is read-only{when}; make a new {kind.__name__}, or change it in a subclass"
        )
    return getattr(kind(**parameters_of(policy) | {name: value}), name)


def _has_started(policy: Any) -> bool:
    """Every `start` keeps more than numbers and text."""
    own = (value for name, value in vars(policy).items() if name not in policy.__dataclass_fields__)
    return not all(isinstance(value, str | int | float | list | tuple) for value in own)
