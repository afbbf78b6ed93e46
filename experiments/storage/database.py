"""Opens a folder's journal, locks it, and mends it if it is damaged."""

import itertools
import sqlite3
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from ...environments import InputError
from ..results import FORMAT_VERSION, check_version
from .journal import JOURNAL, Damaged, Journal

_APPLICATION_ID = int.from_bytes(b"adcs")
_TABLES = ("episodes", "curves", "files")
_LOCKED = ("SQLITE_BUSY", "SQLITE_NOLFS", "SQLITE_IOERR_LOCK", "SQLITE_IOERR_RDLOCK")
_UNWRITABLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")
_SCHEMA = f"""
BEGIN;
CREATE TABLE episodes (cell TEXT, episode INTEGER, outcome BLOB, PRIMARY KEY (cell, episode));
CREATE TABLE curves (
    cell TEXT, episodes INTEGER, kept INTEGER, sums BLOB, PRIMARY KEY (cell, episodes)
);
CREATE TABLE files (name TEXT, sha256 TEXT, PRIMARY KEY (name, sha256));
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    """Open or start a journal. Its lock, which dies with the process, guards the folder."""
    path = folder / JOURNAL
    try:
        with closing(_open_whole(path)) as database:
            yield Journal(database)
    except sqlite3.DatabaseError as error:
        raise InputError(_explain(error, path)) from error


def _open_whole(path: Path) -> sqlite3.Connection:
    try:
        return _open(path)
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if _code(error).startswith((*_LOCKED, *_UNWRITABLE)) or not _is_ours(path):
            raise
    damaged = set_aside(path, "damaged")
    database = _open(path)
    _salvage(damaged, database)
    message = f"{path} was damaged, and is kept as {damaged.name}; what it lost runs again"
    warnings.warn(message, stacklevel=1)
    return database


def _open(path: Path) -> sqlite3.Connection:
    with ExitStack() as on_error:
        database = on_error.enter_context(closing(sqlite3.connect(path, timeout=0)))
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.executescript("BEGIN EXCLUSIVE; COMMIT")
        if not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            database.executescript(_SCHEMA)
        if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError(f"{path} is another program's database; choose another folder")
        check_version(database.execute("PRAGMA user_version").fetchone()[0], path.parent)
        tables = database.execute("SELECT sql FROM sqlite_master WHERE type = 'table'").fetchall()
        is_known = len(tables) == len(_TABLES) and all(f"{sql};" in _SCHEMA for (sql,) in tables)
        if not is_known or database.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
            raise Damaged("its structure is broken")
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        on_error.pop_all()
    return database


def _salvage(damaged: Path, database: sqlite3.Connection) -> None:
    """Copy the rows that can be read from either end. Each is verified before it is used."""
    with closing(sqlite3.connect(damaged)) as source:
        for table, order in itertools.product(_TABLES, ("ASC", "DESC")):
            with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
                for row in source.execute(f"SELECT * FROM {table} ORDER BY rowid {order}"):
                    database.execute(
                        f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row
                    )
    database.commit()


def _is_ours(path: Path) -> bool:
    """Only its own mark, or the record beside it, shows that a broken file is the product's."""
    with path.open("rb") as file:
        has_mark = file.read(72)[68:] == _APPLICATION_ID.to_bytes(4)
    return has_mark or path.with_name("study.json").exists()


def _explain(error: Exception, path: Path) -> str:
    if _code(error).startswith(_LOCKED):
        if _has_locks(path.parent):
            return f"another run is using {path.parent}; wait for it, or choose another folder"
        return f"the file system of {path.parent} has no locks; choose a folder on a local disk"
    if _code(error).startswith(_UNWRITABLE):
        return (
            f"cannot write {path} ({error}); free some space or check permissions, then run again"
        )
    return f"{path} is damaged or another program's ({error}); move it away, then run again"


def _has_locks(folder: Path) -> bool:
    """Whether a database that nobody else knows of can be locked there."""
    try:
        with tempfile.TemporaryDirectory(dir=folder) as empty:
            _open(Path(empty, JOURNAL)).close()
    except sqlite3.DatabaseError as error:
        return not _code(error).startswith(_LOCKED)
    return True


def _code(error: Exception) -> str:
    return getattr(error, "sqlite_errorname", "")


def set_aside(path: Path, why: str) -> Path:
    """Rename a file to a name that is free, as in `summary.kept-1.csv`."""
    names = (path.with_stem(f"{path.stem}.{why}-{number}") for number in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))
