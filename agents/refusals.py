"""Attributes that cannot be assigned to, and say what to do instead."""

from collections.abc import Callable
from typing import Any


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
