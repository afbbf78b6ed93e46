"""Fresh copies of the user's code with all its state, so that no episode sees another's changes."""

import io
import pickle
import random
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from itertools import compress
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from .anatomy import GLOBAL_GENERATORS, Anatomist, is_jitted
from .fingerprint import fingerprint
from .usercode import is_from_file

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_CODE = (type, FunctionType, ModuleType)
_MOST_JITTED_KEPT = 256
_jitted: OrderedDict[str, Any] = OrderedDict()


def fresh[T](
    thing: T, key: int | None, with_code: bool = True, generators: list[Any] | None = None
) -> T:
    """A deep copy that includes classes, functions and their globals.

    Each generator in it gets a stream that depends on any `key`, or every episode would draw the
    same numbers. They are added to `generators`.
    """
    copier = _Copier(() if with_code else _CODE, key)
    return copier.copy(thing, bytearray, [] if generators is None else generators)


def with_files_copied(parts: Sequence[tuple[Iterable[Any], Any]], key: int) -> list[Any]:
    """Each part comes after its code. Those with code from a file are copied, all together."""
    is_copied = [any(map(is_from_file, code)) for code, _ in parts]
    things = [thing for _, thing in parts]
    copies = iter(fresh(list(compress(things, is_copied)), key))
    return [next(copies) if copy else thing for thing, copy in zip(things, is_copied, strict=True)]


def read_only_copy[T](thing: T, shared: tuple[type, ...] = (), is_changing: bool = False) -> T:
    """A deep copy whose arrays are read-only. Unless the original `is_changing`, they are views.

    Code, and objects of the `shared` classes, are not copied.
    """

    def hand_over(buffer: pickle.PickleBuffer) -> Any:
        view = buffer.raw()
        return bytes(view) if is_changing and not view.readonly else view.toreadonly()

    return _Copier((*_CODE, *shared)).copy(thing, hand_over, [])


def packed(thing: Any) -> bytes:
    """A pickle for a process that has none of the user's files, or else a `TypeError`."""
    copier = _Copier(out_of_band=False)
    copier.dump(thing)
    if copier.kept:
        raise TypeError(f"a {type(copier.kept[0]).__name__} cannot be copied")
    return copier.file.getvalue()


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

    def copy(self, thing: Any, hand_over: Any, generators: list[Any]) -> Any:
        self.dump(thing)
        self.file.seek(0)
        reader = _Reader(self.file, buffers=map(hand_over, self.buffers))
        reader.kept, reader.generators = self.kept, generators
        return reader.load()

    def reducer_override(self, thing: Any) -> Any:
        if thing is _kept:
            return NotImplemented
        if isinstance(thing, self.shared):
            return self._keep(thing)
        try:
            parts = self._anatomist.parts(thing)
        except Exception:
            return self._keep(thing)
        if parts is None:
            return thing.__name__ if is_jitted(thing) else super().reducer_override(thing)
        if is_jitted(thing) and FunctionType in self.shared:
            return self._keep(thing)
        if is_jitted(thing):
            return _compiled_once, (fingerprint(thing), *parts)
        is_own = isinstance(thing, _GENERATORS) and thing not in GLOBAL_GENERATORS
        if is_own and self.key is not None:
            return _reseeded, (cloudpickle.dumps(thing), self.key)
        return parts

    def _keep(self, thing: Any) -> Any:
        self.kept.append(thing)
        return _kept, (len(self.kept) - 1,)


class _Reader(pickle.Unpickler):
    kept: list[Any]
    generators: list[Any]

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if found is _kept:
            return self.kept.__getitem__
        return self._reseed if found is _reseeded else found

    def _reseed(self, pickled: bytes, key: int) -> Any:
        self.generators.append(_reseeded(pickled, key))
        return self.generators[-1]


def _kept(index: int) -> Any:
    """A name in the pickle, for which `_Reader` puts the kept object."""


def _reseeded(pickled: bytes, key: int) -> Any:
    generator = pickle.loads(pickled)
    seed = np.random.SeedSequence([int(generator.random() * 2**53), key])
    if isinstance(generator, np.random.Generator):
        return np.random.Generator(type(generator.bit_generator)(seed))
    generator.seed(int(seed.generate_state(1)[0]))
    return generator


def _compiled_once(version: str, make: Any, arguments: tuple[Any, ...]) -> Any:
    """A function that the user gave to Numba. Its machine code is kept while it is unchanged."""
    if version not in _jitted:
        _jitted[version] = make(*arguments)
        if len(_jitted) > _MOST_JITTED_KEPT:
            _jitted.popitem(last=False)
    return _jitted[version]
