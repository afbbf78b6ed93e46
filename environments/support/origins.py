"""Whose code something is: this package's, a library's or the user's."""

import functools
import sys
import sysconfig
from types import FunctionType, ModuleType
from typing import Any

PACKAGE = __name__.partition(".")[0]
_INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "platstdlib")})


def module_of(thing: Any) -> str:
    return thing.__name__ if isinstance(thing, ModuleType) else str(thing.__module__)


def is_ours(thing: Any) -> bool:
    """Whether a function, class or module belongs to this package."""
    return module_of(thing).partition(".")[0] == PACKAGE


def is_library(thing: Any) -> bool:
    """Whether a function, class or module is Python's own or part of another installed package.

    An installed module that imports from this package is the user's code, and no library.
    """
    name = module_of(thing)
    if name == "__main__" or is_ours(thing):
        return False
    module = sys.modules.get(name)
    file = getattr(module, "__file__", None)
    if not file:
        return name.partition(".")[0] in sys.stdlib_module_names
    return is_installed(file) and not _imports_ours(module)


def is_installed(file: str) -> bool:
    return file.startswith(_INSTALLED) or "site-packages" in file or "dist-packages" in file


@functools.cache
def _imports_ours(module: ModuleType) -> bool:
    members = list(vars(module).values())
    return any(isinstance(m, type | FunctionType | ModuleType) and is_ours(m) for m in members)
