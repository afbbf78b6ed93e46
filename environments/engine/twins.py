"""Two copies of an object of a compiled class, one run by Python and one as machine code."""

import contextlib
import copy
import io
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..native import (
    Callback,
    Many,
    Mirror,
    Visible,
    attributes,
    is_compiled,
    is_usable,
    place_of,
)
from ..support.errors import PolicyError

# Longer arrays are cut short. The copies must agree from any state, so a part serves as well.
MOST_CELLS = 20_000
# Sums in another order, or NumPy's own `exp`, differ by far less, even in single precision.
TOLERANCE = 1e-4
NUDGES = 6


class Twins:
    """Makes each call on both copies, from the same state. The object itself is left alone.

    An error names the method of `subject`, where the target only passes calls on to that.
    """

    def __init__(self, target: Any, subject: Any = None) -> None:
        self._subject = target if subject is None else subject
        self._plain, self._native = _Copy(target), _Copy(target)
        self._state = self._native.state()
        self._mirror = Mirror(self._native.target)
        self._methods: dict[str, Callable[..., Any]] = {}
        self._rng = np.random.default_rng(0)

    def call(self, name: str, *args: Any) -> Any:
        """What the method returns, or None if it raised as machine code, as a real run would.

        Raises `PolicyError` if the copies disagree by more than rounding explains.
        """
        if name not in self._methods:
            self._methods[name] = self._mirror.method(name, *args)
        before = self._state
        returned, difference = self._compare(before, name, args)
        if difference is not None:
            self._state = self._native.state()
        # A last bit can decide a tie. Then the copies agree once the tie is broken.
        nudged = (self._nudged(before) for _ in range(NUDGES))
        if difference and all(self._compare(state, name, args)[1] != "" for state in nudged):
            target = self._subject
            raise PolicyError(
                f"{type(target).__name__}.{name}({', '.join(map(str, args))}) {difference}"
                f"{_place(getattr(target, name))}; rewrite that step, or drop @compiled"
            )
        return returned

    def _compare(self, state: dict[str, Any], name: str, args: Any) -> tuple[Any, str | None]:
        """What machine code returns, and how Python differs: None if there is no telling."""
        self._plain.restore(state)
        self._native.restore(state)
        self._mirror.read_numbers()
        with _silence():
            try:
                # First, since it checks the indices that a Numba function of the user's does not.
                native = self._methods[name](*args)
            except Exception:
                return None, None
            self._mirror.write_back()
            try:
                plain = getattr(self._plain.target, name)(*args)
            except Exception as error:
                return native, f"raises {error!r} in Python but not compiled"
            if difference := _difference(plain, native):
                return native, f"returns {difference}"
            natives = self._native.state()
            for path, value in self._plain.state().items():
                if difference := _difference(value, natives[path]):
                    return native, f"leaves {path} as {difference}"
        return native, ""

    def _nudged(self, state: dict[str, Any]) -> dict[str, Any]:
        def nudge(value: Any) -> Any:
            if not (isinstance(value, float | np.ndarray | np.floating) and _is_float(value)):
                return value
            moved = value * (1 + 10 * TOLERANCE * self._rng.random(np.shape(value)))
            return moved if isinstance(value, np.ndarray) else type(value)(moved)

        with _silence():
            return {path: nudge(value) for path, value in state.items()}


class _Copy:
    """A copy of an object, with the attributes that a compiled method could change, by path."""

    def __init__(self, target: Any) -> None:
        self.target = _copy(target)
        self._slots = {
            f"{path}.{name}": (vars(owner), name, value)
            for path, owner in objects_in(self.target).items()
            for name, value in vars(owner).items()
            if is_usable(value) and not (_is_object(value) or isinstance(value, Many | Callback))
            if not isinstance(value, np.ndarray) or value.flags.writeable
        }

    def state(self) -> dict[str, Any]:
        values = {path: space[name] for path, (space, name, _) in self._slots.items()}
        return {
            path: value.bit_generator.state
            if isinstance(value, np.random.Generator)
            else copy.copy(value)
            for path, value in values.items()
        }

    def restore(self, state: dict[str, Any]) -> None:
        for path, (space, name, first) in self._slots.items():
            if isinstance(first, np.ndarray):
                first[...], space[name] = state[path], first
            elif isinstance(first, np.random.Generator):
                first.bit_generator.state = state[path]
            else:
                space[name] = state[path]


def objects_in(target: Any) -> dict[str, Any]:
    """An object and the compiled objects that it reaches, each by one path."""
    found = {id(target): ("self", target)}
    pending = list(found.values())
    for path, owner in pending:
        for name, value in attributes(owner).items():
            parts = {f"{path}.{name}": value}
            if isinstance(value, Many) and value.is_usable:
                parts = {f"{path}.{name}[{at}]": part for at, part in enumerate(value)}
            for place, part in parts.items():
                if _is_object(part) and id(part) not in found:
                    found[id(part)] = place, part
                    pending.append(found[id(part)])
    return dict(found.values())


def _is_object(value: Any) -> bool:
    return is_compiled(type(value)) or isinstance(value, Visible)


def _copy(target: Any) -> Any:
    """A copy of all that compiled methods can use. They never touch the rest, which is shared."""
    originals = objects_in(target).values()
    copies = {id(original): object.__new__(type(original)) for original in originals}
    for original in originals:
        for name, value in attributes(original).items():
            if id(value) not in copies and is_usable(value):
                copies[id(value)] = _clone(value, copies)
            vars(copies[id(original)])[name] = copies.get(id(value), value)
    return copies[id(target)]


def _clone(value: Any, copies: dict[int, Any]) -> Any:
    if isinstance(value, np.ndarray):
        return _cut(value)
    if isinstance(value, Many):
        return Many(copies.get(id(member)) for member in value)
    if isinstance(value, Callback):  # A call would reach the real object behind it.
        return Callback(lambda *args: None, value.returns)
    return copy.deepcopy(value) if isinstance(value, np.random.Generator) else value


def _cut(array: np.ndarray) -> np.ndarray:
    room, ends = MOST_CELLS, []
    for length in reversed(array.shape):
        ends.append(slice(room))
        room = max(1, room // max(1, length))
    part = np.array(array[tuple(reversed(ends))], order="C")
    part.flags.writeable = array.flags.writeable
    return part


def _is_float(value: Any) -> bool:
    return np.asarray(value).dtype.kind == "f"


def _difference(plain: Any, native: Any) -> str:
    """The first values that differ by more than rounding, or nothing."""
    if isinstance(plain, dict):
        is_same = repr(plain) == repr(native)
        return "" if is_same else "one stream of draws in Python but another compiled"
    one, other = np.asarray(plain), np.asarray(native)
    if one.shape != other.shape:
        return f"shape {one.shape} in Python but {other.shape} compiled"
    agrees = one == other
    if not agrees.all() and "f" in (one.dtype.kind, other.dtype.kind) and plain is not None:
        # A difference of large numbers keeps their rounding errors.
        scale = np.abs(one, where=np.isfinite(one), out=np.zeros(one.shape)).max(initial=1)
        agrees = np.isclose(one, other, TOLERANCE, TOLERANCE / 100 * scale, equal_nan=True)
    if agrees.all():
        return ""
    at = tuple(np.argwhere(~agrees)[0].tolist())
    return f"{one[at]} in Python but {other[at]} compiled" + (f", at {list(at)}" if at else "")


def _place(method: Any) -> str:
    return f" ({place_of(method.__code__.co_filename, method.__code__.co_firstlineno)})"


@contextlib.contextmanager
def _silence() -> Iterator[None]:
    quiet = warnings.catch_warnings(action="ignore")
    with quiet, np.errstate(all="ignore"), contextlib.redirect_stdout(io.StringIO()):
        yield
