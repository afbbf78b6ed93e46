"""Machine code on disk. A cache that cannot be read or written costs time, and nothing else."""

import hashlib
import pickle
from contextlib import suppress
from typing import Any

import numba
from numba.core import serialize
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.registry import CPUDispatcher

from ..support.errors import InputError
from .linking import as_one_program
from .pipeline import Trusted


def cached(function: Any, version: str, **options: Any) -> Any:
    """Compile on first use, with a cache on disk that lasts as long as `version` does."""
    if numba.config.DISABLE_JIT:
        return require_jit
    # Numba notices edits to the function's own file only, but names the cache after the function.
    function.__qualname__ += f"_{version}"
    dispatcher = _Program(function, {"error_model": "numpy", "no_cfunc_wrapper": True, **options})
    with suppress(RuntimeError):  # Numba found no folder that it can write to.
        dispatcher._cache = _Cache(function)
    return dispatcher


def require_jit(*_: Any) -> None:
    if numba.config.DISABLE_JIT:
        raise InputError(
            "the simulator cannot run with NUMBA_DISABLE_JIT; unset it, and drop @compiled from "
            "a class to debug it in Python"
        )


class _Program(CPUDispatcher):
    """Python calls this. Compiled callers get a twin, which becomes a part of their program."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, {}, {"nopython": True, **options}, Trusted)
        self._compiler.compile = as_one_program()(self._compiler.compile)
        self._twin = numba.njit(
            function, pipeline_class=Trusted, no_cpython_wrapper=True, **options
        )

    @property
    def _numba_type_(self) -> Any:
        return self._twin._numba_type_


class _Checksummed(CompileResultCacheImpl):
    """Damaged machine code would load, and then crash or miscount."""

    def reduce(self, result: Any) -> tuple[bytes, bytes]:
        content = serialize.dumps(super().reduce(result))
        return content, hashlib.sha256(content).digest()

    def rebuild(self, context: Any, stored: tuple[bytes, bytes]) -> Any:
        content, checksum = stored
        is_intact = hashlib.sha256(content).digest() == checksum
        return super().rebuild(context, pickle.loads(content)) if is_intact else None


class _Cache(FunctionCache):
    _impl_class = _Checksummed

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):  # Saving reads the index too, which may still be damaged.
            super().save_overload(signature, result)
