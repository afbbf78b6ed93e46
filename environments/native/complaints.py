"""One line out of Numba's report on code that it cannot compile, which runs to pages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType

from numba.core import errors

from .places import place_of

# A report holds those of the functions further in as text, so only text can mark a part of it.
_MARK = "the user's code at "
_START = "Failed in nopython mode pipeline"


class Refusal(errors.TypingError):
    """A complaint of this package's, which says more than Numba's about the same call."""

    def __init__(self, message: str) -> None:
        super().__init__(f"{_START}\n{message}")


@contextmanager
def marking_errors(function: FunctionType) -> Iterator[None]:
    """Make every failure to compile a user's function a report that marks their line."""
    code = function.__code__
    try:
        yield
    except errors.ForceLiteralArg:  # No failure: Numba tries again with constants.
        raise
    except Exception as error:  # Numba meets some unsupported code with a bare assertion.
        loc = getattr(error, "loc", None)
        line = loc.line if loc and loc.filename == code.co_filename else code.co_firstlineno
        report = f"{str(error) or repr(error)}\nDuring: {_MARK}{place_of(code.co_filename, line)}"
        raise Refusal(report) from error


def complaint(error: Exception) -> str:
    """The innermost complaint in a report, and the innermost line of the user's."""
    report = re.sub(r"\x1b\[\d+m", "", str(error))
    innermost = re.split(f"{_START}.*", report)[-1]
    cause = re.split(r'There are|File "|During:|raised from', innermost)[0]
    place = re.search(f"{_MARK}(.*)", report)
    return " ".join(cause.split()) + (f" ({place[1]})" if place else "")
