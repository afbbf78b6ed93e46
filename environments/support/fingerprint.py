"""Hashes of code and of what it reaches, so that no cache outlives an edit."""

import dis
import functools
import hashlib
import importlib.util
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from .digests import sha256, source_digest
from .origins import PACKAGE, is_installed, is_library, is_ours, module_of

_PLAIN = (str, bytes, int, float, complex, type(None), np.generic, range, Path)


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that a function names, nested functions included."""
    nested = (names_in(part) for part in code.co_consts if isinstance(part, CodeType))
    return sorted(set(code.co_names).union(*nested))


def fingerprint(*things: Any) -> str:
    """A hash of values, classes and functions, with the helpers and constants that they use.

    Comments, line numbers and the rest of a file do not count, so editing one policy leaves the
    others in its file unchanged.
    """
    return Walk(things).digest


class Walk:
    """One pass over everything that `root` reaches: its `digest`, and the user's `modules`."""

    def __init__(self, root: Any, own_code: bool = False) -> None:
        self.modules: set[str] = set()
        self._enter_ours = own_code
        self._seen: dict[int, tuple[int, Any]] = {}
        self._hash = hashlib.sha256()
        self._add(root)
        self.digest = self._hash.hexdigest()[:32]

    def _add(self, thing: Any) -> None:
        if isinstance(thing, _PLAIN):
            self._hash.update(f"{thing!r};".encode())
        elif type(thing) is tuple:
            self._add(len(thing))
            for part in thing:
                self._add(part)
        elif id(thing) in self._seen:
            self._add(self._seen[id(thing)][0])
        else:
            # Holding the object keeps its id from passing to another.
            self._seen[id(thing)] = len(self._seen), thing
            self._add(tuple(self._parts(thing)))

    def _parts(self, thing: Any) -> Iterator[Any]:
        if isinstance(thing, type | FunctionType | ModuleType):
            yield from self._definition(thing)
        elif isinstance(thing, CodeType):
            yield from (thing.co_code, thing.co_names, thing.co_varnames, thing.co_consts)
        elif isinstance(thing, np.ndarray):
            cells = thing.tolist() if thing.dtype == object else _bytes_hash(thing.tobytes())
            yield from (str(thing.dtype), thing.shape, cells)
        elif type(thing) in (dict, MappingProxyType):
            yield from thing.items()
        elif isinstance(thing, set | frozenset):
            yield from sorted(map(fingerprint, thing))
        elif type(thing) is list:
            yield from thing
        elif isinstance(thing, property | functools.cached_property):
            yield thing.fget if isinstance(thing, property) else thing.func
        elif isinstance(thing, MethodType):
            yield from (thing.__func__, thing.__self__)
        elif callable(thing) and hasattr(thing, "__wrapped__") and is_library(type(thing)):
            yield thing.__wrapped__
        else:
            yield type(thing)
            yield from _state(thing)

    def _definition(self, thing: Any) -> Iterator[Any]:
        yield getattr(thing, "__qualname__", thing.__name__)
        if is_library(thing):
            library = sys.modules.get(module_of(thing).partition(".")[0])
            yield from (module_of(thing), str(getattr(library, "__version__", "")))
            yield getattr(thing, "__wrapped__", None)
        elif module_of(thing).startswith(f"{PACKAGE}.environments.native"):
            # Numba's and LLVM's objects change as they are used, so the source stands for them.
            yield source_digest("environments.native")
        elif is_ours(thing) and not self._enter_ours:
            yield _own_digest(thing)
        else:
            self.modules.add(module_of(thing))
            if isinstance(thing, type):
                yield from thing.__bases__
                yield from sorted(_members(thing))
            elif isinstance(thing, FunctionType):
                yield from (thing.__code__, thing.__defaults__, thing.__kwdefaults__, vars(thing))
                yield from (cell.cell_contents for cell in thing.__closure__ or ())
                yield from _values(thing.__globals__, names_in(thing.__code__))
                yield from () if is_ours(thing) else _imported_inside(thing.__code__)
            elif is_ours(thing):
                yield sha256(Path(thing.__file__))
            else:
                yield from _values(vars(thing), sorted(vars(thing)))


def _members(cls: type) -> Iterator[tuple[str, Any]]:
    for name, member in vars(cls).items():
        is_special = name.startswith("__") or name == "_abc_impl"
        if isinstance(member, FunctionType) or not is_special:
            yield name, member


def _values(space: dict[str, Any], names: list[str]) -> Iterator[tuple[str, Any]]:
    return ((name, space[name]) for name in names if name in space and not name.startswith("__"))


def _imported_inside(code: CodeType) -> Iterator[ModuleType]:
    """The user's modules that a function imports when it runs."""
    if dis.opmap["IMPORT_NAME"] in code.co_code[::2]:
        for step in dis.get_instructions(code):
            if step.opname == "IMPORT_NAME" and step.argval:
                spec = importlib.util.find_spec(step.argval.partition(".")[0])
                place = spec and (spec.origin or str(spec.submodule_search_locations))
                if place and "/" in Path(place).as_posix() and not is_installed(place):
                    yield importlib.import_module(step.argval)
    for part in code.co_consts:
        if isinstance(part, CodeType):
            yield from _imported_inside(part)


def _state(thing: Any) -> tuple[Any, ...]:
    """What pickling would keep of an object. Locks, files and the like have nothing to keep."""
    try:
        reduced = thing.__reduce_ex__(4)
    except TypeError:
        return ()
    if isinstance(reduced, str):
        return (reduced,)
    return tuple(list(part) if isinstance(part, Iterator) else part for part in reduced[1:])


def _bytes_hash(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


@functools.cache
def _own_digest(thing: Any) -> str:
    return Walk(thing, own_code=True).digest
