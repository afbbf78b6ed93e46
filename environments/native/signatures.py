"""Remembers the signatures of calls, which Numba would work out again at every use."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba import types
from numba.core.targetconfig import ConfigStack

_resolve = types.Function.get_call_type
_KNOWN: dict[Any, tuple[Any, Any]] = {}


@contextmanager
def remembering_signatures() -> Iterator[None]:
    """Hold the compiler's lock meanwhile."""
    usual, types.Function.get_call_type = types.Function.get_call_type, _signature
    try:
        yield
    finally:
        types.Function.get_call_type = usual


def _signature(function: Any, context: Any, args: Any, keywords: Any) -> Any:
    """Each `+` or `[]` has dozens of overloads, and they are tried in turn."""
    flags = ConfigStack.top_or_none()  # An overload is compiled with its caller's.
    arguments = tuple(args), tuple(dict(keywords).items())
    key = function, context, arguments, flags and str(flags._values)
    if key not in _KNOWN:
        signature = _resolve(function, context, args, keywords)
        _KNOWN[key] = signature, function.get_impl_key(signature)
    signature, implementation = _KNOWN[key]
    function._impl_keys[signature.args] = implementation
    return signature
