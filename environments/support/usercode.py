"""Loads the classes and functions that a scenario names as `"file.py:Name"`."""

import importlib
import inspect
import sys
import traceback
from annotationlib import Format
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any
from weakref import WeakValueDictionary

from .anatomy import HOME, is_source
from .errors import InputError, suggest

_from_files: WeakValueDictionary[int, Any] = WeakValueDictionary()


def is_reference(text: Any) -> bool:
    return isinstance(text, str) and ".py:" in text


def is_from_file(code: Any) -> bool:
    """Whether this very class or function was loaded by its `"file.py:Name"`."""
    return id(code) in _from_files


class Home:
    """A folder of the user's, whose files run afresh and leave no trace in `sys.modules`.

    So an edit counts the next time. Inside a `with`, they can import each other.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = str(folder)
        self.modules: dict[str, ModuleType] = {}
        self._outside: list[tuple[dict[str, ModuleType], bool, Any]] = []

    def __enter__(self) -> None:
        self._outside.append(
            (dict(sys.modules), sys.dont_write_bytecode, sys.get_lazy_imports_filter())
        )
        sys.set_lazy_imports_filter(self._may_wait)
        sys.modules.update(self.modules)
        sys.path.insert(0, self.folder)
        # Bytecode is trusted for as long as a file keeps its size and second.
        sys.dont_write_bytecode = True
        importlib.invalidate_caches()

    def __exit__(self, *error: Any) -> None:
        before, sys.dont_write_bytecode, lazy_filter = self._outside.pop()
        sys.set_lazy_imports_filter(lazy_filter)
        changed = {
            name: module for name, module in sys.modules.items() if module is not before.get(name)
        }
        own = {
            name: module
            for name, module in changed.items()
            if isinstance(module, ModuleType) and is_source(module)
        }
        for name, module in own.items():
            vars(module)[HOME] = self
            self.modules[name] = sys.modules.pop(name)
        sys.modules.update({name: before[name] for name in own.keys() & before})
        sys.path.remove(self.folder)

    def load(self, path: Path, name: str) -> Any:
        key = f"user_file_{path.stem}"
        members = vars(self.modules.get(key) or self._run(path, key))
        if name not in members:
            public = (member for member in members if not member.startswith("_"))
            raise InputError(f"{path.name} defines no {name!r}; {suggest(name, public)}")
        with suppress(TypeError):  # Not every object can be weakly held.
            _from_files[id(members[name])] = members[name]
        return members[name]

    def _may_wait(self, importer: Any, name: str, members: Any) -> bool:
        """Whether a `lazy import` stays lazy. Later, this folder's files could not be found."""
        place = Path(self.folder, name.partition(".")[0])
        return not (place.is_dir() or place.with_suffix(".py").is_file())

    def _run(self, path: Path, key: str) -> ModuleType:
        if not path.is_file():
            raise InputError(f"there is no file {path}; paths are relative to the scenario file")
        module = module_from_spec(ModuleSpec(key, SourceFileLoader(key, str(path))))
        module.__file__ = str(path)
        try:
            with self:
                sys.modules[key] = module
                exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == str(path)]
            place = f", line {lines[-1]}" if lines else ""
            fix = "; import by full name, or pass the object" * ("relative import" in str(error))
            raise InputError(f"{path.name}{place}: {type(error).__name__}: {error}{fix}") from error
        return module


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Its annotations stay text, as they may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.STRING)


def check_arguments(function: Callable[..., Any], fixed: int, given: Mapping[str, Any]) -> None:
    """Refuse keywords that `function` cannot take after its first `fixed` arguments."""
    if not callable(function):
        raise InputError(f"{function!r:.60} is not a class or function")
    signature = signature_of(function)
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
