"""Which attributes of an object compiled code can use."""

from typing import Any, ClassVar

import numpy as np

from ..support.origins import is_ours
from .decorators import is_compiled
from .foreign import Callback
from .many import Many
from .reach import class_members

_DTYPES = {np.dtype(code) for code in "?bhilqBHILQfd"}
ARRAY, NUMBER, OBJECT, RANDOM, CALLBACK = "array", "number", "object", "random", "callback"
MANY = "many"


class Visible:
    """Compiled code can use the data of any subclass, though none of a user's methods.

    Python may assign to it between any two calls. `changing` names the attributes that the package
    assigns to, and reads in compiled code.
    """

    changing: ClassVar[tuple[str, ...]] = ()


_OTHER_ROLES = (
    (float, NUMBER),
    (np.random.Generator, RANDOM),
    (Callback, CALLBACK),
    (Visible, OBJECT),
)


def attributes(target: Any) -> dict[str, Any]:
    """What `target.name` gives, for the data of the object and of a user's class."""
    if is_ours(type(target)):
        return vars(target)
    members = class_members(type(target))
    shared = {
        name: value for name, value in members.items() if name[:2] != "__" and is_usable(value)
    }
    own = (name for name in vars(target) if not isinstance(members.get(name), property))
    return shared | {name: vars(target)[name] for name in own}


def is_usable(value: Any) -> bool:
    return role_of(value) is not None


def role_of(value: Any) -> str | None:
    """What compiled code takes a value for, or None if it cannot use it."""
    cls = type(value)
    if cls is np.ndarray or cls is np.memmap:  # A matrix or a mask has other rules.
        is_plain = value.flags.c_contiguous and value.ndim > 0 and value.dtype in _DTYPES
        return ARRAY if is_plain else None
    if isinstance(value, int):
        return NUMBER if -(2**63) <= value < 2**63 else None
    if is_compiled(cls):
        return OBJECT
    if cls is Many:
        return MANY if value.is_usable else None
    if isinstance(value, np.generic):
        return NUMBER if value.dtype in _DTYPES else None
    for kind, role in _OTHER_ROLES:
        if isinstance(value, kind):
            return role
    return None
