"""Which attributes of an object compiled code can use."""

from typing import Any

import numpy as np

from ..support.origins import is_ours
from .decorators import is_compiled
from .foreign import Callback
from .reach import class_members

_DTYPES = {np.dtype(code) for code in "?bhilqBHILQfd"}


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
    if isinstance(value, np.ndarray):
        is_plain = type(value) in (np.ndarray, np.memmap)  # A matrix or a mask has other rules.
        return is_plain and value.flags.c_contiguous and value.ndim > 0 and value.dtype in _DTYPES
    if isinstance(value, np.generic):
        return value.dtype in _DTYPES
    if isinstance(value, int):
        return -(2**63) <= value < 2**63
    return isinstance(value, float | np.random.Generator | Callback) or is_compiled(type(value))
