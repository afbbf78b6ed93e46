"""The two marks that send code to Numba."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, overload

import numba

from ..support.digests import source_digest

C = TypeVar("C", bound=type)
F = TypeVar("F", bound=Callable[..., Any])


@overload
def compiled(cls: C, /) -> C: ...
@overload
def compiled(*, check_bounds: bool) -> Callable[[C], C]: ...
def compiled(cls: Any = None, /, *, check_bounds: bool | None = None) -> Any:
    """Mark a class whose methods may run as machine code. It remains an ordinary class.

    Those methods can use the attributes that are numbers, NumPy arrays, a NumPy generator, or
    objects of other marked classes. A subclass is compiled only if it is marked too.

    Parameters
    ----------
    check_bounds
        Whether an index outside an array raises `IndexError`. On for every class from outside
        this package, since without it such an index corrupts memory.
    """
    if cls is None:
        return partial(compiled, check_bounds=check_bounds)
    cls._check_bounds = check_bounds
    return cls


def is_compiled(cls: type) -> bool:
    return "_check_bounds" in vars(cls)


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile one of this package's functions, for Python and compiled callers alike.

    It is inlined into compiled callers; give `forceinline=False` for a long one.
    """
    if function is None:
        return partial(kernel, **options)
    version = source_digest("environments", function.__module__.split(".")[1])
    return cached(function, version, **{"forceinline": True, **options})


def cached(function: Any, version: str, **options: Any) -> Any:
    """Compile on first use, with a cache on disk that lasts as long as `version` does."""
    # Numba notices edits to the function's own file only, but names the cache after the function.
    function.__qualname__ += f"_{version}"
    dispatcher = numba.njit(function, error_model="numpy", no_cfunc_wrapper=True, **options)
    with suppress(RuntimeError):  # Numba found no folder that it can write to.
        dispatcher.enable_caching()
    return dispatcher
