"""Hashes of values and of the user's code, so that no cache outlives an edit."""

import hashlib
import os
import sys
import uuid
from collections.abc import Iterator
from pathlib import PurePath
from pickle import PickleBuffer
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from .anatomy import Anatomist
from .digests import source_digest
from .origins import PACKAGE, is_users, library_version, module_of, top_of
from .reads import state_of

_PLAIN = {bool, int, float, complex, type(None), range}
# These follow from the rest of a class, and hold addresses or come and go.
_DERIVED = {"__pydantic_core_schema__", "__pydantic_validator__", "__pydantic_serializer__"}
_DERIVED |= {"__pydantic_parent_namespace__", "__slotnames__", "__firstlineno__", "_abc_impl"}
# These open files, or find code, where Python cannot see it.
_UNSEEN = {"pyarrow", "h5py", "tables", "netCDF4", "polars", "duckdb", "lmdb", "cv2", "ctypes"}
_UNSEEN |= {"xgboost", "lightgbm", "catboost", "onnxruntime", "safetensors", "tensorflow", "faiss"}
_UNSEEN_NAMES = {"import_module", "__import__", "argv", "read_parquet", "read_feather", "read_orc"}
_UNSEEN_NAMES |= {"read_hdf", "read_sql", "read_sql_query", "exists", "isfile", "isdir", "is_file"}
_UNSEEN_NAMES |= {"is_dir", "stat", "getsize", "getmtime"}
_PROCESS = uuid.uuid4().hex


def fingerprint(*things: Any) -> str:
    """A hash of values, classes and functions, with all that they reach."""
    walk = Walk(things)
    return (
        Walk((walk.digest, _PROCESS, list(map(id, walk.opaque)))).digest
        if walk.opaque
        else walk.digest
    )


class Walk:
    """One pass over all that a copy of `root` would hold.

    Attributes
    ----------
    opaque
        The objects that could not be looked into.
    is_complete
        Whether the `digest`, and the files that are seen to be read, tell all.
    """

    def __init__(self, root: Any) -> None:
        self.opaque: list[Any] = []
        self.is_complete = True
        self._anatomist = Anatomist()
        self._seen: dict[int, tuple[int, Any]] = {}
        self._texts: set[str] = set()
        self._hash = hashlib.sha256()
        self._add(root)
        self._hash.update(ascii(list(self._named_outside())).encode())
        self.digest = self._hash.hexdigest()[:32]
        self._seen.clear()

    def _add(self, thing: Any) -> None:
        kind = type(thing)
        if kind is str:
            self._texts.add(thing)
            self._hash.update(ascii(thing).encode())
        elif kind in _PLAIN:
            self._hash.update(f"{thing!r};".encode())
        elif kind in (bytes, bytearray, PickleBuffer):
            self._hash.update(
                hashlib.sha256(thing.raw() if kind is PickleBuffer else thing).digest()
            )
        elif kind is tuple:
            self._add(len(thing))
            for part in thing:
                self._add(part)
        elif id(thing) in self._seen:
            self._add(("again", self._seen[id(thing)][0]))
        else:
            # Holding the object keeps its id from passing to another.
            self._seen[id(thing)] = len(self._seen), thing
            self._add((kind.__name__, *self._parts(thing)))

    def _parts(self, thing: Any) -> Any:
        kind = type(thing)
        if kind is list:
            return thing
        if kind is dict:
            return (item for item in thing.items() if not _is_derived(item[0]))
        if kind in (set, frozenset):
            return sorted(
                thing, key=lambda member: repr(member) if type(member) in (str, tuple) else ""
            )
        if kind is CodeType:
            unseen = _UNSEEN_NAMES.intersection(thing.co_names)
            self.is_complete &= unseen <= ({"exists"} if "feedback" in thing.co_names else set())
            shape = (thing.co_argcount, thing.co_kwonlyargcount, thing.co_flags)
            names = (thing.co_names, thing.co_varnames, thing.co_freevars)
            return thing.co_code, thing.co_exceptiontable, thing.co_consts, shape, names
        if isinstance(thing, PurePath):
            return [str(thing)]
        if isinstance(thing, np.dtype | np.number) or kind.__module__.startswith(
            "numba.core.types"
        ):
            return [repr(thing)]
        try:
            parts = self._anatomist.parts(thing)
        except Exception:
            self.opaque.append(thing)
            self.is_complete = False
            return ()
        if parts is None:
            return _name(thing)
        if kind is FunctionType:
            return *parts, self._libraries(*parts[2][:2])
        return (list(part) if isinstance(part, Iterator) else part for part in parts)

    def _libraries(self, members: dict[str, Any], imports: dict[Any, Any]) -> list[str]:
        """The versions of those that a function imports when it runs."""
        late = [name.partition(".")[0] for name in imports.values() if isinstance(name, str)]
        tops = [
            top_of(m)
            for m in members.values()
            if isinstance(m, ModuleType) or (callable(m) and hasattr(m, "__module__"))
        ]
        self.is_complete &= _UNSEEN.isdisjoint([*late, *tops])
        return list(map(library_version, late))

    def _named_outside(self) -> Iterator[tuple[str, str]]:
        """Any text may name a file, as a module's `__file__` does."""
        paths = sorted(text for text in self._texts if "." in text or "/" in text)
        folders = sorted({os.path.dirname(path) for path in paths if path.endswith(".py")} | {""})
        for path in (os.path.join(folder, path) for folder in folders for path in paths):
            if os.path.isfile(path):
                yield path, state_of(path)


def _is_derived(key: Any) -> bool:
    return type(key) is str and key in _DERIVED


def _name(thing: Any) -> tuple[str, ...]:
    owner = thing if isinstance(thing, ModuleType) or hasattr(thing, "__module__") else type(thing)
    module, top = module_of(owner), top_of(owner)
    name = getattr(thing, "__qualname__", getattr(thing, "__name__", None)) or repr(thing)
    if top == PACKAGE:
        return module, name, source_digest("environments", *module.split(".")[1:2])
    file = getattr(sys.modules.get(module), "__file__", "") if is_users(owner) else ""
    return module, name, library_version(top), file
