"""Calls from Python to machine code, where they are too short to bear any overhead."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..support.origins import is_ours
from .mirror import Mirror

Packed = Callable[[tuple[Any, ...]], Any]


class PackedMirror(Mirror):
    def __init__(self, target: Any) -> None:
        super().__init__(target)
        self._is_ours = is_ours(type(target))

    def packed_method(self, name: str, *examples: Any) -> Packed:
        """`method`, taking its arguments as one tuple. The caller must keep this mirror alive."""
        method: Any = self.method(name, *examples)
        if not self._is_ours:  # An error in the user's code must name its line.
            return packed(method)
        # Past Numba's dispatcher, which would work out the types again at each call.
        (machine_code,) = method.args[0].overloads.values()
        return partial(machine_code.entry_point, self._root.address)


def packed(function: Callable[..., Any]) -> Packed:
    return lambda arguments: function(*arguments)
