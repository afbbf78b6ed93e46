"""Takes the user's code apart by value, for a copy and for a hash alike.

An episode runs on nothing but such a copy, so whatever a hash leaves out cannot be reached either.
"""

import builtins
import dis
import functools
import io
import marshal
import pickle
import random
import re
import sys
import threading
from annotationlib import ForwardRef
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from enum import Enum
from functools import partial
from types import CellType, CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any, ParamSpec, TypeAliasType, TypeVar, TypeVarTuple

import cloudpickle
import numpy as np

from .origins import is_users, module_of

Parts = tuple[Any, ...]
"""As from `__reduce__`: a maker and its arguments, then perhaps a state, items, and who sets it."""

HOME, IMPORTS = "__home__", "__imports__"
_REACH_EVERY_GLOBAL = {"globals", "eval", "exec", "__globals__", "f_globals"}
_NOT_CARRIED = {"__builtins__", "__spec__", "__loader__", "__cached__", "__path__", HOME, IMPORTS}
_LOCKS = {type(make()): make for make in (threading.Lock, threading.RLock)}
_CACHED = type(functools.cache(len))
GLOBAL_GENERATORS = (np.random.random.__self__, random.random.__self__)  # type: ignore[attr-defined]


class Anatomist:
    def __init__(self) -> None:
        self._spaces: dict[int, _Space] = {}

    def parts(self, thing: Any) -> Parts | None:
        """None for what goes by name: the classes, functions and modules of libraries.

        Raises if the thing cannot be taken apart, as a socket cannot.
        """
        kind = type(thing)
        if isinstance(thing, ModuleType):
            return self._module(thing) if is_source(thing) else None
        if isinstance(thing, type):
            return None if _goes_by_name(thing) else _class(thing)
        if kind is FunctionType:
            return None if _goes_by_name(thing) else self._function(thing)
        if kind is _Space:
            return ModuleType, (thing.name,)
        if kind is CodeType:  # cloudpickle would leave out the file, which tracebacks need.
            return marshal.loads, (marshal.dumps(thing),)
        if kind is CellType:
            with suppress(ValueError):
                return _new_cell, (), (thing.cell_contents,), None, None, _fill_cell
            return _new_cell, ()
        if kind in _LOCKS:
            return _LOCKS[kind], ()
        if kind is _CACHED and not _goes_by_name(thing):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if is_jitted(thing):
            return None if _goes_by_name(thing) else (_jitted, (kind, *_jit_arguments(thing)))
        if kind is ForwardRef:  # Its own pickle would hold all the globals of its module.
            return ForwardRef, (thing.__forward_arg__,)
        if kind in (TypeVar, ParamSpec, TypeVarTuple):
            return _type_parameter(thing)
        if kind is TypeAliasType and not _goes_by_name(thing):
            return _alias(thing)
        if kind is sentinel and not _goes_by_name(thing):
            return sentinel, (thing.__name__,)
        if kind is np.lib.npyio.NpzFile:
            return _npz, (dict(thing),)
        if any(thing is generator for generator in GLOBAL_GENERATORS):
            return _global_generator, (GLOBAL_GENERATORS.index(thing),)
        special = cloudpickle.Pickler.dispatch_table.get(kind)
        parts = special(thing) if special else thing.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        if isinstance(parts, str) and is_users(thing if hasattr(thing, "__module__") else kind):
            raise TypeError(f"{parts} has nothing but a name")
        return None if isinstance(parts, str) else parts

    def _function(self, function: FunctionType) -> Parts:
        """It takes along the globals that it names, or all of them if it could name any."""
        space, names = self._space(function.__globals__), names_in(function.__code__)
        members = function.__globals__
        if not isinstance(space, _Space):
            names = []
        elif _REACH_EVERY_GLOBAL.isdisjoint(names):
            # A module's file counts as a whole. A script's does not, as it holds the analysis too.
            names = [
                *globals_in(function.__code__),
                "__package__",
                *["__file__"] * (space.name != "__main__"),
            ]
        else:
            names = list(members)
        imports = dict(_imported_inside(function)) if isinstance(space, _Space) else {}
        attributes = ("__qualname__", "__module__", "__defaults__", "__kwdefaults__", "__dict__")
        state = (
            _named(members, names),
            imports,
            {name: getattr(function, name) for name in attributes},
        )
        with suppress(NameError):  # Python works them out only now.
            state[2]["__annotations__"] = function.__annotations__
        arguments = (function.__code__, space, function.__name__, function.__closure__)
        return _new_function, arguments, state, None, None, _fill_function

    def _module(self, module: ModuleType) -> Parts:
        members = vars(module)
        return _itself, (self._space(members),), _named(members, list(members))

    def _space(self, members: dict[str, Any]) -> _Space | ModuleType:
        module = sys.modules.get(name := str(members.get("__name__")))
        if module and vars(module) is members and not is_source(module):
            return module
        return self._spaces.setdefault(id(members), _Space(name, members))


class _Space:
    """Becomes the empty module that the copied functions of one module share."""

    def __init__(self, name: str, members: dict[str, Any]) -> None:
        self.name = name
        self._members = members  # Holding it keeps its id from passing to another.


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that a function names, nested functions included."""
    return sorted({name for part in _nested(code) for name in part.co_names})


@functools.lru_cache(4096)
def globals_in(code: CodeType) -> list[str]:
    """Unlike `names_in`, this leaves out attributes, whose names a script's variables may share."""
    steps = (step for part in _nested(code) for step in dis.get_instructions(part))
    return sorted({step.argval for step in steps if re.search("GLOBALS?$|LOAD_NAME", step.opname)})


def is_jitted(thing: Any) -> bool:
    return module_of(type(thing)).startswith("numba.") and hasattr(thing, "py_func")


def _jit_arguments(dispatcher: Any) -> tuple[Any, ...]:
    declared = [] if dispatcher._can_compile else dispatcher.nopython_signatures
    return dispatcher.py_func, dict(dispatcher.locals), dict(dispatcher.targetoptions), declared


def _jitted(kind: type, function: Any, types: Any, options: Any, declared: list[Any]) -> Any:
    dispatcher = kind(function, types, options)
    for signature in declared:
        dispatcher.compile(signature)
    dispatcher.disable_compile(bool(declared))
    return dispatcher


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def is_source(module: ModuleType) -> bool:
    """Whether a module is Python code of the user's."""
    return is_users(module) and not str(vars(module).get("__file__")).endswith((".so", ".pyd"))


def _goes_by_name(thing: Any) -> bool:
    found: Any = sys.modules.get(module_of(thing))
    if found is None or is_source(found):
        return False
    # Other classes of libraries, such as `NoneType`, cannot be made anew.
    if isinstance(thing, type) and "<locals>" not in thing.__qualname__:
        return True
    named = getattr(thing, "py_func", thing)
    for name in getattr(named, "__qualname__", named.__name__).split("."):
        found = getattr(found, name, None)
    return found is thing or (is_jitted(thing) and not is_users(thing))


def _type_parameter(parameter: Any) -> Parts:
    """cloudpickle's would hold a random id, or fail."""
    name = parameter.__name__
    if type(parameter) is TypeVar:
        with suppress(NameError):  # It may name what only a type checker imports.
            return partial(TypeVar, bound=parameter.__bound__), (name, *parameter.__constraints__)
    return type(parameter), (name,)


def _alias(alias: TypeAliasType) -> Parts:
    """A value that is unknown, or that leads back to the alias, becomes `Any`."""
    name, make = alias.__name__, partial(TypeAliasType, type_params=alias.__type_params__)
    with suppress(NameError):
        if not re.search(rf"\b{name}\b", repr(alias.__value__)):
            return make, (name, alias.__value__)
    return make, (name, Any)


def _class(cls: type) -> Parts:
    if module_of(type(cls)).startswith("numba."):
        raise TypeError("a jitclass cannot be made anew")
    make, arguments, state, *_, fill = cloudpickle.cloudpickle._dynamic_class_reduce(cls)
    members = cls.__members__.items() if issubclass(cls, Enum) else ()
    own = {name: {k: v for k, v in vars(m).items() if k[0] != "_"} for name, m in members}
    # With its tracking id, the copy would be the class itself.
    skeleton = (make, (*arguments[:-2], None, None), cls.__mro__[1:])
    return _new_class, skeleton, (fill, state, own), None, None, _fill_class


def _new_class(make: Any, arguments: tuple[Any, ...], ancestors: tuple[type, ...]) -> type:
    """What the user's `__init_subclass__` did is in the copy already, so it must not run."""
    name = "__init_subclass__"
    hooks = {base: vars(base)[name] for base in ancestors if name in vars(base) and is_users(base)}
    for base in hooks:
        delattr(base, name)
    try:
        return make(*arguments)
    finally:
        for base, hook in hooks.items():
            setattr(base, name, hook)


def _fill_class(cls: Any, parts: tuple[Any, ...]) -> None:
    fill, state, members = parts
    fill(cls, state)
    for name, attributes in members.items():
        vars(cls[name]).update(attributes)


def finish_lazy_imports(members: dict[str, Any], names: Iterable[str]) -> None:
    """Neither a copy nor Numba can follow one. If it fails now, it fails where it is used."""
    for name in names:
        if type(members.get(name)) is LazyImportType:
            with suppress(Exception):
                members[name] = members[name].resolve()


def _named(members: dict[str, Any], names: list[str]) -> dict[str, Any]:
    finish_lazy_imports(members, names)
    return {name: members[name] for name in names if name in members and name not in _NOT_CARRIED}


def _imported_inside(function: FunctionType) -> Iterator[tuple[Any, ModuleType | str]]:
    """What each import statement in a function gives: the user's module, or a library's name."""
    members = function.__globals__
    for key in _import_statements(function.__code__):
        if key in members.get(IMPORTS, ()):
            yield key, members[IMPORTS][key]
            continue
        # An import that fails now will fail in the episode, if that comes to it.
        with suppress(Exception), members.get(HOME) or nullcontext():
            module = __import__(key[0], members, None, *key[1:])
            yield key, module if is_source(module) else module.__name__


@functools.lru_cache(4096)
def _import_statements(code: CodeType) -> list[tuple[str, Any, int]]:
    found = []
    for part in _nested(code):
        steps = [step for step in dis.get_instructions(part) if step.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                found.append((step.argval, members.argval, level.argval))
    return found


def _new_function(code: CodeType, module: ModuleType, name: str, closure: Any) -> FunctionType:
    members = vars(module)
    if "__builtins__" not in members:
        members[IMPORTS] = {}
        del members["__spec__"]  # A traceback warns of one that is None.
        members["__builtins__"] = vars(builtins) | {"__import__": _import}
    return FunctionType(code, members, name, None, closure)


def _fill_function(function: FunctionType, state: tuple[dict[Any, Any], ...]) -> None:
    members, imports, attributes = state
    function.__globals__.update(members)
    function.__globals__.get(IMPORTS, {}).update(imports)
    for name, value in attributes.items():
        setattr(function, name, value)


def _import(name: str, members: Any = None, _: Any = None, wanted: Any = (), level: int = 0) -> Any:
    carried = (members or {}).get(IMPORTS, {}).get((name, tuple(wanted or ()) or None, level))
    return (
        carried
        if isinstance(carried, ModuleType)
        else __import__(name, members, None, wanted, level)
    )


def _new_cell() -> CellType:
    return CellType()


def _fill_cell(cell: CellType, state: tuple[Any]) -> None:
    cell.cell_contents = state[0]


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _npz(arrays: dict[str, Any]) -> Any:
    np.savez(file := io.BytesIO(), **arrays)
    file.seek(0)
    return np.load(file, allow_pickle=True)


def _global_generator(index: int) -> Any:
    return GLOBAL_GENERATORS[index]


def _itself(module: ModuleType) -> ModuleType:
    return module
