"""Python functions as compiled code should see them: compiled afresh, with all that they call."""

import inspect
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.extending import is_jitted

from ..support.anatomy import names_in
from ..support.origins import is_library, is_ours, module_of
from .decorators import is_compiled
from .pipeline import TRANSLATED, IndexChecked, LikePython, Trusted


class Translation:
    """Numba freezes globals when it compiles, so reusing a user's compiled helper could be stale.

    A user's functions are always checked, and the package's own are if `checked`.
    """

    def __init__(self, checked: bool) -> None:
        self._checked = checked
        self._done: dict[Any, Any] = {}

    def of(self, value: Any, names: tuple[str, ...] = ()) -> Any:
        """`value` translated. Of a module or class, only the members in `names` are."""
        if isinstance(value, MethodType) and isinstance(value.__self__, type):
            return self._class_method(value) if is_compiled(value.__self__) else value
        source = value.py_func if is_jitted(value) else value
        is_class = isinstance(value, type) and is_compiled(value)
        if not (is_class or isinstance(source, FunctionType | ModuleType)) or is_library(source):
            return value
        is_kernel = source is not value and is_ours(source)
        if module_of(source).startswith(__package__) or (is_kernel and not self._checked):
            return value
        if isinstance(source, FunctionType):
            return self._done.get(value) or self._function(value, source)
        return self._done.get((value, names)) or self._namespace(value, names)

    def _function(self, value: Any, source: FunctionType) -> Any:
        space = {"__name__": TRANSLATED}
        cells = tuple(CellType() for _ in source.__closure__ or ())
        copy = FunctionType(source.__code__, space, None, source.__defaults__, cells)
        copy.__kwdefaults__ = source.__kwdefaults__
        self._done[value] = numba.njit(copy, **self._options(value, source))
        names = tuple(names_in(source.__code__))
        for name in source.__globals__.keys() & names - space.keys():
            space[name] = self.of(source.__globals__[name], names)
        for cell, original in zip(cells, source.__closure__ or (), strict=True):
            cell.cell_contents = self.of(original.cell_contents, names)
        return self._done[value]

    def _options(self, value: Any, source: FunctionType) -> dict[str, Any]:
        inline = vars(source).get("forceinline", True)
        options: dict[str, Any] = {"forceinline": inline, "error_model": "numpy"}
        if is_jitted(value):
            defaults = {"forceinline": True, "error_model": "python", "fastmath": False}
            options = {name: value.targetoptions.get(name, was) for name, was in defaults.items()}
        users = IndexChecked if is_jitted(value) else LikePython
        options["pipeline_class"] = Trusted if is_ours(source) else users
        checked = self._checked or not is_ours(source)
        return options | {
            "boundscheck": checked,
            "no_cpython_wrapper": True,
            "no_cfunc_wrapper": True,
        }

    def _namespace(self, value: Any, names: tuple[str, ...]) -> ModuleType:
        # Numba knows no classes, but reads a module's members as constants.
        space = self._done[value, names] = ModuleType(value.__name__)
        is_class = isinstance(value, type)
        for name in set(dir(value)).intersection(names):
            member = getattr(value, name)
            # An object can change its class's array, and a constant copy would not follow.
            if not (is_class and isinstance(member, np.ndarray)):
                setattr(space, name, self.of(member, names))
        return space

    def _class_method(self, method: Any) -> Any:
        function = self.of(method.__func__)
        cls = self.of(method.__self__, tuple(names_in(inspect.unwrap(method).__code__)))
        return numba.njit(lambda *args: function(cls, *args), forceinline=True)
