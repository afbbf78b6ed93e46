"""The files that a scenario reads."""

import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .errors import InputError
from .fingerprint import Walk
from .paths import as_path
from .reads import MISSING, UNKNOWN, Reads, state_of, watching
from .usercode import Home, is_reference


@dataclass
class Inputs:
    """The folder that paths are relative to, and what was read, so that a sweep reads it once."""

    folder: Path = field(default_factory=Path.cwd)
    reads: Reads = field(default_factory=dict)
    _homes: dict[Path, Home] = field(default_factory=dict)
    _made: dict[Hashable, Any] = field(default_factory=dict)

    def once[T](self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def path(self, typed: str | Path) -> Path:
        # Scenarios written on Windows travel.
        path = self.folder / as_path(str(typed).replace("\\", "/"))
        if str(path) not in self.reads:
            self.reads[str(path)] = state_of(path)
        return path

    def code(self, reference: Any) -> Any:
        """The object that `"file.py:Name"` refers to. An object stands for itself."""
        if not isinstance(reference, str):
            return reference
        if not is_reference(reference):
            raise InputError(f'{reference!r} names no code; write it as "file.py:Name"')
        file, _, name = reference.rpartition(":")
        path = self.path(file)
        home = self._homes.setdefault(path.parent, Home(path.parent))
        with self.watching():
            code = home.load(path, name)
            Walk(code)  # This imports what its functions would import when they run.
        return code

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Count what the user's code reads meanwhile, and the modules that it has imported."""
        with watching() as reads:
            yield
        for module in (module for home in self._homes.values() for module in home.modules.values()):
            if file := vars(module).get("__file__"):
                self.path(file)
        self.reads = reads | self.reads

    def changed(self) -> list[str]:
        """A file that is gone is no change, as nothing could be read in its place."""
        return [
            path for path, state in self.reads.items() if state_of(path) not in (state, MISSING)
        ]

    @property
    def hashes(self) -> dict[str, str]:
        """The SHA-256 of each file, by its path from `folder`."""
        paths = {Path(path).absolute(): state for path, state in self.reads.items()}
        return {
            (
                path.relative_to(self.folder) if path.is_relative_to(self.folder) else path
            ).as_posix(): state
            for path, state in paths.items()
            if state not in (MISSING, UNKNOWN) and os.path.isfile(path)
        }
