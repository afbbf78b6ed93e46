"""Fresh copies of the user's code with all its state, so that no episode sees another's changes."""

import io
import pickle
import random
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from types import CellType, FunctionType, ModuleType
from typing import Any, TypeVar

import cloudpickle
import numpy as np

from .anatomy import GLOBAL_GENERATORS, Anatomist, is_jitted
from .fingerprint import fingerprint

T = TypeVar("T")

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_MOST_JITTED_KEPT = 256
_jitted: OrderedDict[str, Any] = OrderedDict()


def fresh(thing: T, key: int) -> T:
    """A deep copy that includes classes, functions and their globals.

    A generator that is a global, or belongs to a class, gets a stream that depends on `key`.
    Otherwise every episode would draw the same numbers from it.
    """
    return _Copier(key=key).copy(thing, bytearray)


def read_only_copy(thing: T, shared: tuple[type, ...] = ()) -> T:
    """A deep copy, but with read-only views in place of arrays, so that it costs little.

    Code, and objects of the `shared` classes, are not copied.
    """
    copier = _Copier(shared=(type, FunctionType, ModuleType, *shared))
    return copier.copy(thing, lambda buffer: buffer.raw().toreadonly())


def packed(thing: Any) -> bytes:
    """A pickle for a process that has none of the user's files, or else a `TypeError`."""
    copier = _Copier(out_of_band=False)
    copier.dump(thing)
    if copier.kept:
        raise TypeError(f"a {type(copier.kept[0]).__name__} cannot be copied")
    return copier.file.getvalue()


@contextmanager
def global_randomness(key: int) -> Iterator[None]:
    """Seed `random` and `np.random`, for code that draws from them, and then put them back."""
    before = np.random.get_state(), random.getstate()  # noqa: NPY002
    np.random.seed(divmod(key % 2**64, 2**32))  # noqa: NPY002
    random.seed(key)
    try:
        yield
    finally:
        np.random.set_state(before[0])  # noqa: NPY002
        random.setstate(before[1])


class _Copier(cloudpickle.Pickler):
    """What is `shared`, or cannot be copied, is `kept` and comes back as itself."""

    def __init__(
        self, shared: tuple[type, ...] = (), key: int | None = None, out_of_band: bool = True
    ) -> None:
        self.file = io.BytesIO()
        self.buffers: list[pickle.PickleBuffer] = []
        super().__init__(self.file, 5, self.buffers.append if out_of_band else None)
        self.shared, self.key = shared, key
        self.kept: list[Any] = []
        self._anatomist = Anatomist()
        self._ambient: set[int] = set()

    def copy(self, thing: Any, hand_over: Any) -> Any:
        self.dump(thing)
        self.file.seek(0)
        reader = _Reader(self.file, buffers=map(hand_over, self.buffers))
        reader.kept = self.kept
        return reader.load()

    def reducer_override(self, thing: Any) -> Any:
        if thing is _kept:
            return NotImplemented
        if isinstance(thing, self.shared):
            return self._keep(thing)
        if id(thing) in self._ambient:
            return _reseeded, (pickle.dumps(thing), self.key)
        try:
            parts = self._anatomist.parts(thing)
        except Exception:
            return self._keep(thing)
        if parts is None:
            return thing.__name__ if is_jitted(thing) else super().reducer_override(thing)
        if is_jitted(thing):
            return _compiled_once, (fingerprint(thing), *parts)
        if self.key is not None and isinstance(thing, type | FunctionType | ModuleType | CellType):
            self._ambient |= set(map(id, _generators_in(parts[2:3])))
        return parts

    def _keep(self, thing: Any) -> Any:
        self.kept.append(thing)
        return _kept, (len(self.kept) - 1,)


class _Reader(pickle.Unpickler):
    kept: list[Any]

    def find_class(self, module: str, name: str) -> Any:
        is_kept = (module, name) == (__name__, _kept.__name__)
        return self.kept.__getitem__ if is_kept else super().find_class(module, name)


def _kept(index: int) -> Any:
    """A name in the pickle, for which `_Reader` puts the kept object."""


def _generators_in(state: Any, depth: int = 4) -> Iterator[Any]:
    if isinstance(state, _GENERATORS) and not any(state is own for own in GLOBAL_GENERATORS):
        yield state
    elif depth and type(state) in (tuple, dict) and len(state) < 1000:
        for part in state.values() if type(state) is dict else state:
            yield from _generators_in(part, depth - 1)


def _reseeded(pickled: bytes, key: int) -> Any:
    generator = pickle.loads(pickled)
    seed = np.random.SeedSequence([int(generator.random() * 2**53), key])
    if isinstance(generator, np.random.Generator):
        return np.random.Generator(type(generator.bit_generator)(seed))
    generator.seed(int(seed.generate_state(1)[0]))
    return generator


def _compiled_once(version: str, kind: type, arguments: tuple[Any, ...]) -> Any:
    """A function that the user gave to Numba. Its machine code is kept while it is unchanged."""
    if version not in _jitted:
        _jitted[version] = kind(*arguments)
        if len(_jitted) > _MOST_JITTED_KEPT:
            _jitted.popitem(last=False)
    return _jitted[version]
