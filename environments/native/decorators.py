"""The marks that send code to Numba."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, overload

from ..support.digests import source_digest
from .caching import cached


@overload
def compiled[C: type](cls: C, /) -> C: ...
@overload
def compiled[C: type](*, check_bounds: bool) -> Callable[[C], C]: ...
def compiled(cls: Any = None, /, *, check_bounds: bool = True) -> Any:
    """Mark a class whose methods may run as machine code. It remains an ordinary class.

    Those methods can use the attributes that are numbers, NumPy arrays, a NumPy generator, or
    objects of other marked classes. A subclass is compiled only if it is marked too.

    Parameters
    ----------
    check_bounds
        False only warns. An index outside an array always raises `IndexError`, since it would
        otherwise corrupt memory.
    """
    if not check_bounds:
        warnings.warn("indices are always checked; remove check_bounds=False", stacklevel=2)
    if cls is None:
        return compiled
    cls.__compiled__ = True
    return cls


def apart[F: Callable[..., Any]](method: F) -> F:
    """Mark a long method of a compiled class, which is then called and not inlined.

    Otherwise it is optimised again inside each of its callers, which makes compiling slow.
    """
    vars(method)["forceinline"] = False
    return method


def is_compiled(cls: type) -> bool:
    return "__compiled__" in vars(cls)


@overload
def kernel[F: Callable[..., Any]](function: F, /) -> F: ...
@overload
def kernel[F: Callable[..., Any]](**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile one of this package's functions, for Python and compiled callers alike.

    It is inlined into compiled callers; give `forceinline=False` for a long one.
    """
    if function is None:
        return partial(kernel, **options)
    version = source_digest("environments", function.__module__.split(".")[1])
    return cached(function, version, **{"forceinline": True, **options})
