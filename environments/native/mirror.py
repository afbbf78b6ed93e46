"""A Python object, seen from compiled code."""

import ctypes
import functools
import operator
import re
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from ..support.digests import source_digest
from ..support.errors import PolicyError
from ..support.fingerprint import fingerprint
from ..support.origins import is_ours
from .decorators import cached, is_compiled
from .foreign import Callback
from .lowering import GENERATOR, ObjectType, entry_point

_NUMBERS = (int, float, np.integer, np.floating, np.bool_)
_PYTHON_ONLY = {"start", "objection", "measures"}
_type_of = functools.lru_cache(typed=True)(numba.typeof)
_TYPES: dict[Any, ObjectType] = {}


class Mirror:
    """Calls the methods of an object of a `compiled` class as machine code.

    Arrays are shared with the object. Numbers are copied, and `write_back` returns them.
    """

    def __init__(self, target: Any, known: dict[int, "Mirror"] | None = None) -> None:
        known = {} if known is None else known
        self.type: ObjectType
        self.target = target
        self._values = dict(vars(target))  # Also keeps the arrays alive.
        self._nested: list[Mirror] = []
        words: list[int] = []
        layout = []
        numbers = []
        for name, value in (_class_members(type(target)) | vars(target)).items():
            at = len(words)
            kind: Any
            if isinstance(value, np.ndarray):
                if not (value.flags.c_contiguous and value.ndim and value.dtype.kind in "biuf"):
                    continue
                kind = (value.dtype, value.ndim, value.flags.writeable)
                words += [value.ctypes.data, *value.shape]
            elif isinstance(value, _NUMBERS):
                kind = np.dtype(type(value))
                numbers.append((name, kind, at, value))
                words.append(0)
            elif isinstance(value, np.random.Generator):
                kind = GENERATOR
                words += _generator_words(value)
            elif isinstance(value, Callback):
                kind = value.type
                words.append(id(value.function))
            elif is_compiled(type(value)):
                if id(value) not in known:
                    known[id(value)] = Mirror(value, known)
                    self._nested.append(known[id(value)])
                kind = known[id(value)].type
                words.append(known[id(value)].address)
            else:
                continue
            layout.append((name, kind, at))
        self._table = np.array(words, np.uint64)
        self._numbers = [(name, self._table[at:].view(kind)) for name, kind, at, _ in numbers]
        for (_, slot), (*_, value) in zip(self._numbers, numbers, strict=True):
            slot[0] = value
        self._written = self._table.tobytes()
        self.address: int = self._table.ctypes.data
        self.type = _object_type(type(target), tuple(layout))

    def method(self, name: str, *examples: Any) -> Callable[..., Any]:
        """The compiled method, for arguments of the types of `examples`."""
        kinds = tuple(map(_type_of, examples))
        return functools.partial(_compile(self.type, name, kinds), self.address)

    def write_back(self) -> None:
        """Copy the numbers that compiled code changed to the object."""
        if (table := self._table.tobytes()) != self._written:
            self._written = table
            for name, slot in self._numbers:
                keeps_type = isinstance(getattr(self.target, name), np.generic)
                value = slot[0] if keeps_type else slot.item(0)
                vars(self.target)[name] = self._values[name] = value
        for nested in self._nested:
            nested.write_back()

    def is_current(self) -> bool:
        """False once Python code has assigned to an attribute of the object."""
        now, then = vars(self.target).values(), self._values.values()
        same = len(now) == len(then) and all(map(operator.is_, now, then))
        return same and all(map(Mirror.is_current, self._nested))


def _generator_words(generator: np.random.Generator) -> list[int]:
    c = generator.bit_generator.ctypes
    calls = (c.next_uint64, c.next_uint32, c.next_double)
    return [c.state_address, *(ctypes.cast(call, ctypes.c_void_p).value or 0 for call in calls)]


def _class_members(cls: type) -> dict[str, Any]:
    if is_ours(cls):
        return {}
    members = (item for base in reversed(cls.__mro__) for item in vars(base).items())
    return {name: value for name, value in members if not name.startswith(("__", "_check"))}


def _object_type(cls: type, layout: tuple[tuple[str, Any, int], ...]) -> ObjectType:
    # A user may change a class or its globals at any time, as in a notebook.
    key = (cls if is_ours(cls) else _compiled_code(cls), layout)
    if key not in _TYPES:
        fields = {name: (_numba_type(kind), at) for name, kind, at in layout}
        version = fingerprint(key[0], str(fields), source_digest("environments.native"))
        _TYPES[key] = ObjectType(f"{cls.__name__}_{version}", cls, fields)
    return _TYPES[key]


def _compiled_code(cls: type) -> str:
    """A hash that leaves out the methods which only Python runs, and the data that they use."""
    members = _class_members(cls).items()
    methods = {name: m for name, m in members if isinstance(m, FunctionType | property)}
    kept = {name: methods[name] for name in sorted(methods.keys() - _PYTHON_ONLY)}
    return fingerprint(kept, vars(cls)["_check_bounds"])


def _numba_type(kind: Any) -> Any:
    if isinstance(kind, tuple):
        dtype, dimensions, writeable = kind
        return types.Array(numba.from_dtype(dtype), dimensions, "C", readonly=not writeable)
    return numba.from_dtype(kind) if isinstance(kind, np.dtype) else kind


@functools.cache
def _compile(owner: ObjectType, name: str, kinds: tuple[Any, ...]) -> Callable[..., Any]:
    entry = cached(entry_point(owner, name), f"{owner.name}_{name}")
    args = types.Tuple(kinds)
    try:
        entry.compile((types.int64, args))
    except (NumbaError, UnsupportedBytecodeError) as error:
        raise PolicyError(f"cannot compile: {_cause(error)}; fix it, or drop @compiled") from error
    return entry


def _cause(error: Exception) -> str:
    """The first complaint and place in Numba's report, which nests one report per caller."""
    report = re.sub(r"\x1b\[\d+m", "", str(error))
    innermost = re.split(r"Failed in nopython mode pipeline.*", report)[-1].strip()
    place = re.search(r'File "(.*)", (line \d+)', innermost)
    complaint = " ".join(innermost.split("There are")[0].split('File "')[0].split())
    return complaint.split(" During:")[0] + (f" ({place[1]}, {place[2]})" if place else "")
