"""The errors that are the user's to fix."""

from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A scenario, file or argument is unusable. The message is one line: the cause and the fix."""


class PolicyError(RuntimeError):
    """A policy broke the protocol, or could not be compiled."""


class MeasureError(RuntimeError):
    """A measure of the user's own raised, or returned something else than numbers."""


def suggest(typed: str, known: Iterable[str]) -> str:
    """The end of a message about a mistyped name: the nearest known one, or the choices."""
    choices = list(known)
    if nearest := get_close_matches(typed.lower(), choices, n=1):
        return f"did you mean {nearest[0]!r}?"
    return "choose from " + ", ".join(choices[:25]) + (", ..." if len(choices) > 25 else "")


def repeated[T](names: Iterable[T]) -> T | None:
    """The first name that comes more than once, if any does."""
    return next((name for name, count in Counter(names).items() if count > 1), None)
