"""Attributes that cannot be assigned to, and say what to do instead."""

from collections.abc import Callable
from typing import Any, NoReturn, cast

import numpy as np

from ..environments.native import is_compiled
from ..environments.support import readonly


def read_only(way: str) -> Callable[[Callable[[Any], Any]], Any]:
    """A property whose setter raises."""

    def decorate(getter: Callable[[Any], Any]) -> property:
        message = f"{getter.__name__} is read-only; {way}"

        def refuse(owner: Any, value: Any) -> None:
            raise AttributeError(message)

        return property(getter, refuse)

    return decorate


class Fixed:
    """Can be set until its owner `_is_built`. With no `__get__`, it is read at the usual speed."""

    def __init__(self, way: str) -> None:
        self.way = way

    def __set_name__(self, cls: type, name: str) -> None:
        self.name = name

    def __set__(self, owner: Any, value: Any) -> None:
        if vars(owner).get("_is_built"):
            raise AttributeError(f"{self.name} is read-only; {self.way}")
        vars(owner)[self.name] = value


def fixed(way: str) -> Any:
    """`Fixed`, for an attribute that is annotated with the type of its value."""
    return Fixed(way)


class Argument:
    """One that only the constructor reads. A subclass may keep an attribute of that name."""

    def __set_name__(self, cls: type, name: str) -> None:
        self.cls, self.name = cls, name

    def __get__(self, owner: Any, cls: type | None = None) -> Any:
        if owner is not None and self.name in vars(owner):
            return vars(owner)[self.name]
        raise AttributeError(f"{self.name} is no attribute; the world's keys are in setting")

    def __set__(self, owner: Any, value: Any) -> None:
        if type(owner) is self.cls:
            raise AttributeError(f"{self.name} is read-only; pass it to a new model")
        vars(owner)[self.name] = value


class Guarded:
    """Shows an object's attributes, with its arrays and its parts read-only."""

    __slots__ = ("_target", "_way")

    def __init__(self, target: Any, way: str) -> None:
        object.__setattr__(self, "_target", target)
        object.__setattr__(self, "_way", way)

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._target, name)
        if is_compiled(type(value)):
            return Guarded(value, self._way)
        return readonly.read_only(value) if isinstance(value, np.ndarray) else value

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError(f"{name} is read-only; {self._way}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Guarded, (self._target, self._way)


class _Hook:
    def __init__(self, method: Any) -> None:
        self.method = method

    def __get__(self, owner: Any, cls: type | None = None) -> Any:
        return self.method.__get__(owner, cls)

    def __set__(self, owner: Any, value: Any) -> NoReturn:
        raise AttributeError(
            f"{self.method.__name__} is a method, which only a subclass can override; "
            "keep your own value under another name"
        )


def hook[F: Callable[..., Any]](method: F) -> F:
    """A method that is called only where a class overrides it, and so cannot be assigned to."""
    return cast(F, _Hook(method))
