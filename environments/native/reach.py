"""The user's code that may become machine code, and the values that are frozen into it."""

from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.extending import is_jitted

from ..support.anatomy import finish_lazy_imports, globals_in, names_in
from ..support.fingerprint import fingerprint
from ..support.origins import is_library, is_ours, is_users
from .places import place_of

# Python calls these. What they read may change with each episode, and is no reason to compile
# again, unless compiled code names them too.
_CALLED_BY_PYTHON = {"objection", "extra_bytes", "start", "measures", "estimates"}
_DESCRIPTORS = (FunctionType, staticmethod, classmethod, property)


def class_members(cls: type) -> dict[str, Any]:
    return {name: member for base in cls.__mro__[-2::-1] for name, member in vars(base).items()}


class Reach:
    """What compiled code can get to from the methods `entries`, among objects of these classes.

    Attributes
    ----------
    names
        All the methods and attributes that the user's part of it may use.
    """

    def __init__(self, classes: list[type], entries: list[str]) -> None:
        self._watched: list[tuple[Any, str, Any]] = []
        self._arrays: list[tuple[np.ndarray, bytes]] = []
        self._functions: dict[FunctionType, None] = {}
        self.names = set(entries)
        members = [_users_members(cls) for cls in classes]
        for cls, named in zip(classes, members, strict=True):
            self._watched += [(vars(base), *item) for base in cls.__mro__ for item in _own(base)]
            self.names |= {name for name in named if name[:2] != "__"} - _CALLED_BY_PYTHON
        known = -1
        while known < (known := len(self._functions)):
            methods = [self._methods(named) for named in members]
        # Errors name a file and a line, and so these are part of the machine code.
        places = [
            _place(function.__code__) for function in self._functions if not is_ours(function)
        ]
        bases = [[base for base in cls.__mro__ if not is_users(base)] for cls in classes]
        self.version = fingerprint(methods, places, bases) if classes else ""

    def is_current(self) -> bool:
        """False once a global or a member of a class has changed."""
        same = all(space.get(name) is value for space, name, value in self._watched)
        return same and all(array.tobytes() == content for array, content in self._arrays)

    def _methods(self, members: dict[str, Any]) -> list[Any]:
        methods = []
        for name in sorted(self.names & members.keys()):
            if isinstance(member := members[name], _DESCRIPTORS):
                functions = _functions_of(member)
                # A class method reads its class's data as constants.
                read = _names(functions[0]) if isinstance(member, classmethod) else []
                constants = [members[other] for other in read if other in members]
                methods.append((name, type(member).__name__, functions, constants))
                for function in functions:
                    self._visit(function, [])
        return methods

    def _visit(self, value: Any, names: list[str]) -> None:
        value = value.py_func if is_jitted(value) else value
        if isinstance(value, np.ndarray):
            self._arrays.append((value, value.tobytes()))
        elif isinstance(value, FunctionType) and value not in self._functions:
            self._functions[value] = None
            if not (is_ours(value) or is_library(value)):
                names = _names(value)
                self.names.update(names)
                self._visit_members(value.__globals__, globals_in(value.__code__), names)
                for cell in value.__closure__ or ():
                    self._visit(cell.cell_contents, names)
        elif isinstance(value, ModuleType) and not (is_ours(value) or is_library(value)):
            self._visit_members(vars(value), names, names)

    def _visit_members(self, space: dict[str, Any], read: Iterable[str], names: list[str]) -> None:
        finish_lazy_imports(space, read)
        for name in filter(space.__contains__, read):
            self._watched.append((space, name, space[name]))
            self._visit(space[name], [other for other in names if other != name])


def _own(cls: type) -> Iterator[tuple[str, Any]]:
    return iter(vars(cls).items() if is_users(cls) else ())


def _users_members(cls: type) -> dict[str, Any]:
    """What other bases give it goes by their versions."""
    names = {name for base in cls.__mro__ for name, _ in _own(base)}
    return {name: member for name, member in class_members(cls).items() if name in names}


def _functions_of(member: Any) -> list[Any]:
    parts = (member.fget, member.fset) if isinstance(member, property) else (member,)
    return [getattr(part, "__func__", part) for part in parts if part]


def _names(function: Any) -> list[str]:
    """The names in a function, with its strings, which `getattr` turns into names."""
    code = getattr(function, "__code__", None)
    return [*names_in(code), *(c for c in code.co_consts if isinstance(c, str))] if code else []


def _place(code: CodeType) -> tuple[str, bytes]:
    return place_of(code.co_filename, code.co_firstlineno), code.co_linetable
