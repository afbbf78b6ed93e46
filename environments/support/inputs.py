"""The files that a scenario reads."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from .digests import sha256
from .errors import InputError
from .usercode import is_reference, load_object

T = TypeVar("T")


@dataclass
class Inputs:
    """The folder that paths are relative to, and what was read, so that a sweep reads it once."""

    folder: Path = field(default_factory=Path.cwd)
    hashes: dict[str, str] = field(default_factory=dict)
    _made: dict[Hashable, Any] = field(default_factory=dict)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def path(self, typed: str | Path) -> Path:
        # Scenarios written on Windows travel.
        path = self.folder / Path(str(typed).replace("\\", "/")).expanduser()
        name = (
            path.relative_to(self.folder) if path.is_relative_to(self.folder) else path
        ).as_posix()
        if name not in self.hashes and path.is_file():
            self.hashes[name] = sha256(path)
        return path

    def code(self, reference: Any) -> Any:
        """The object that `"file.py:Name"` refers to. An object stands for itself."""
        if not isinstance(reference, str):
            return reference
        if not is_reference(reference):
            raise InputError(f'{reference!r} names no code; write it as "file.py:Name"')
        file, _, name = reference.rpartition(":")
        return load_object(self.path(file), name, self.once)
