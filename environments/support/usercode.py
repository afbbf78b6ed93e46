"""Loads the classes and functions that a scenario names as `"file.py:Name"`."""

import inspect
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from .errors import InputError, suggest
from .origins import is_library, is_ours


def is_reference(text: Any) -> bool:
    return isinstance(text, str) and ".py:" in text


def load_object(path: Path, name: str, once: Callable[[Any, Callable[[], Any]], Any]) -> Any:
    members = vars(once(("module", path), lambda: _run_file(path)))
    if name not in members:
        public = (member for member in members if not member.startswith("_"))
        raise InputError(f"{path.name} defines no {name!r}; {suggest(name, public)}")
    return members[name]


def check_arguments(function: Callable[..., Any], fixed: int, given: Mapping[str, Any]) -> None:
    """Refuse keywords that `function` cannot take after its first `fixed` arguments."""
    if not callable(function):
        raise InputError(f"{function!r:.60} is not a class or function")
    signature = inspect.signature(function)
    name = getattr(function, "__name__", "it")
    try:
        signature.bind(*[None] * fixed, **given)
    except TypeError as error:
        known = list(signature.parameters)[fixed:]
        for key in given:
            if key not in known:
                fix = suggest(key, known) if known else "it takes none"
                raise InputError(f"{name} has no parameter {key!r}; {fix}") from None
        raise InputError(f"{name}{signature} cannot be called: {error}") from None


def _run_file(path: Path) -> ModuleType:
    """Run a file afresh, with its folder importable, and leave no trace in `sys.modules`.

    So an edit counts the next time, and workers are sent the code and not just its name.
    """
    if not path.is_file():
        raise InputError(f"there is no file {path}; paths are relative to the scenario file")
    module = ModuleType(f"user_file_{path.stem}")
    module.__file__ = str(path)
    before = set(sys.modules)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(path.parent))
    bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)
        ]
        place = f", line {lines[-1]}" if lines else ""
        raise InputError(f"{path.name}{place}: {type(error).__name__}: {error}") from error
    finally:
        sys.dont_write_bytecode = bytecode
        for name in [name for name in set(sys.modules) - before if _lies_in(path.parent, name)]:
            del sys.modules[name]
        sys.path.remove(str(path.parent))
    return module


def _lies_in(folder: Path, name: str) -> bool:
    module = sys.modules[name]
    members = getattr(module, "__dict__", {})
    places = [members.get("__file__") or "", *members.get("__path__", ())]
    is_there = any(Path(place).is_relative_to(folder) for place in places)
    return is_there and not is_library(module) and not is_ours(module)
