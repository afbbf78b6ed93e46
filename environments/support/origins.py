"""Whose code something is: this package's, a library's or the user's."""

import functools
import hashlib
import sys
import sysconfig
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

PACKAGE = __name__.partition(".")[0]
# The libraries that a study's numbers depend on, whatever the user's code imports.
FOUNDATIONS = ("mesa", "networkx", "numba", "numpy", "scipy")
_STANDARD = tuple({sysconfig.get_path(name) for name in ("stdlib", "platstdlib")})


def module_of(thing: Any) -> str:
    return thing.__name__ if isinstance(thing, ModuleType) else str(thing.__module__)


def top_of(thing: Any) -> str:
    return module_of(thing).partition(".")[0]


def is_ours(thing: Any) -> bool:
    """Whether a function, class or module belongs to this package."""
    return top_of(thing) == PACKAGE


def is_library(thing: Any) -> bool:
    """Whether a function, class or module is Python's own or part of another installed package.

    An installed module that imports from this package is the user's code, and no library.
    """
    top = top_of(thing)
    if top in ("__main__", PACKAGE):
        return False
    module = thing if isinstance(thing, ModuleType) else sys.modules.get(module_of(thing))
    if module is None:
        return top in sys.stdlib_module_names or top in FOUNDATIONS
    return top in FOUNDATIONS or (_is_installed(module) and not _imports_ours(module))


def is_users(thing: Any) -> bool:
    return not is_ours(thing) and not is_library(thing)


@functools.cache
def library_version(top: str) -> str:
    """The version, and the hashes of its files, since a package can be reinstalled with an edit."""
    module = sys.modules.get(top)
    if module is None or top in sys.stdlib_module_names:
        return ""
    listed = "" if top in FOUNDATIONS else _listed_files(module)
    return f"{vars(module).get('__version__')}{listed}"


def _is_installed(module: ModuleType) -> bool:
    if not (place := _place(module)):
        return top_of(module) in sys.stdlib_module_names or _is_made(module)
    in_usual_place = (
        place.startswith(_STANDARD) or "site-packages" in place or "dist-packages" in place
    )
    return in_usual_place or bool(_listed_files(sys.modules.get(top_of(module), module)))


def _is_made(module: ModuleType) -> bool:
    """Whether an installed package made this module without a file, as extension modules do."""
    top = sys.modules.get(top_of(module), module)
    return top is not module and _is_installed(top)


def _place(module: ModuleType) -> str:
    members = vars(module)
    return str(next(iter(members.get("__path__") or ()), members.get("__file__") or ""))


def _listed_files(top: ModuleType) -> str:
    return _installed_in(Path(_place(top)).parent).get(top.__name__, "") if _place(top) else ""


@functools.cache
def _installed_in(folder: Path) -> dict[str, str]:
    """For each package that an installer put in `folder`, a hash of its record of the files."""
    lines: dict[str, list[bytes]] = {}
    for record in sorted(folder.glob("*.dist-info/RECORD")):
        for line in record.read_bytes().splitlines():
            if b",sha256=" in line:
                lines.setdefault(line.partition(b"/")[0].partition(b".")[0].decode(), []).append(
                    line
                )
    return {top: hashlib.sha256(b"".join(own)).hexdigest() for top, own in lines.items()}


@functools.lru_cache(4096)
def _imports_ours(module: ModuleType) -> bool:
    members = list(vars(module).values())
    return any(
        issubclass(type(m), type | FunctionType | ModuleType) and is_ours(m) for m in members
    )
