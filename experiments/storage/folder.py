"""Writes a results folder without ever overwriting a file that the product did not write."""

import re
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from ...environments import InputError
from ...environments.support.digests import sha256
from ..results import FILES, check_version
from .database import open_journal, set_aside
from .journal import JOURNAL, Journal

PARTIAL = ".adcascade-partial"


class Folder:
    def __init__(self, path: Path, journal: Journal) -> None:
        self.path = path
        self.journal = journal
        self._ours = journal.files()
        self._written: set[str] = set()

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """A temporary path, which becomes the file `name` once it is complete."""
        target = self.path / name
        target.parent.mkdir(exist_ok=True)
        partial = target.with_name(target.name + PARTIAL)
        try:
            yield partial
            digest = sha256(partial)
            self.journal.add_file(name, digest)
            self._ours.add((name, digest))
            if target.exists() and not self._is_ours(name):
                kept = set_aside(target, "kept").name
                message = f"{target} is not as adcascade wrote it, so it is kept as {kept}"
                warnings.warn(message, stacklevel=1)
            partial.replace(target)
            self._written.add(name)
        finally:
            partial.unlink(missing_ok=True)

    def write(self, name: str, content: bytes) -> None:
        with self.writing(name) as path:
            path.write_bytes(content)

    def remove_old(self, pattern: str) -> None:
        """Remove such files of an earlier scenario, unless someone has changed them."""
        for path in self.path.glob(pattern):
            name = path.relative_to(self.path).as_posix()
            if name not in self._written and self._is_ours(name):
                path.unlink()

    def keep_other_versions_results(self) -> None:
        """Copy them aside before a run replaces them, as this version may give other numbers."""
        found = re.search(rb'"adcascade": "(\d[\w.+]*)"', _record(self.path))
        if not found or (theirs := found[1].decode()) == version("adcascade"):
            return
        if not (kept := self.path / f"kept-{theirs}").exists():
            partial = kept.with_name(kept.name + PARTIAL)
            partial.mkdir(exist_ok=True)
            for name in (*FILES, "depths.parquet"):
                if (self.path / name).is_file():
                    shutil.copy2(self.path / name, partial)
            partial.rename(kept)
            warnings.warn(f"the results of adcascade {theirs} are kept in {kept}", stacklevel=1)

    def _is_ours(self, name: str) -> bool:
        return (self.path / name).is_file() and (name, sha256(self.path / name)) in self._ours


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    if path.is_file():
        raise InputError(f"{path} is a file; results need a folder")
    try:
        if not (path / JOURNAL).exists() and b'"adcascade"' not in _record(path):
            for name in FILES:
                if (path / name).exists():
                    raise InputError(f"{path / name} is not from adcascade; choose another folder")
        if found := re.search(rb'"format_version": (\d+)', _record(path)):
            check_version(int(found[1]), path)
        path.mkdir(parents=True, exist_ok=True)
        with open_journal(path) as journal:
            yield Folder(path, journal)
    except OSError as error:
        raise InputError(f"cannot write to {path}: {error}; mend that, then run again") from error


def _record(path: Path) -> bytes:
    """The folder's `study.json` unparsed, since it may be damaged or another program's."""
    study = path / "study.json"
    return study.read_bytes() if study.is_file() else b""
