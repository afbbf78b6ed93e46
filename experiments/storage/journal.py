"""Every episode computed for a folder, saved as it comes, in one SQLite file."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...environments import InputError
from ..results import FORMAT_VERSION, check_version
from ..running.outcome import Outcome
from .tally import Tally

JOURNAL = "journal.sqlite"
_APPLICATION_ID = int.from_bytes(b"adcs")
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


class Journal:
    """Totals are kept for each episode, and curves as running means over a cell's first episodes.

    Blobs are compressed, since zlib's checksum turns damage into an error.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def add_episode(self, cell: str, episode: int, outcome: Outcome) -> None:
        own = [[*column, values[-1]] for column, values in outcome.own.items()]
        blob = zlib.compress(json.dumps([outcome.totals, own, outcome.influencers]).encode(), 1)
        self.database.execute("REPLACE INTO episodes VALUES (?, ?, ?)", (cell, episode, blob))

    def episodes(self, cell: str, count: int) -> Iterator[Any]:
        """For each: the totals, rows of `[label, name, value]`, and the influencers' rows."""
        query = "SELECT outcome FROM episodes WHERE cell = ? AND episode < ? ORDER BY episode"
        for (blob,) in self.database.execute(query, (cell, count)):
            count -= 1
            yield json.loads(zlib.decompress(blob))
        if count:
            raise sqlite3.DatabaseError("episodes are missing")

    def save_tally(self, cell: str, tally: Tally, kept: bool, replaces: int) -> None:
        """A `kept` tally ends a study, and so is not replaced when more episodes follow."""
        stale = "DELETE FROM curves WHERE cell = ? AND episodes = ? AND NOT kept"
        self.database.execute(stale, (cell, replaces))
        self.database.execute(
            "INSERT INTO curves VALUES (?, ?, ?, ?) "
            "ON CONFLICT (cell, episodes) DO UPDATE SET kept = kept OR ?",
            (cell, tally.count, kept, zlib.compress(tally.to_bytes(), 0), kept),
        )

    def tally(self, cell: str, at_most: int) -> Tally:
        """The tally of the most episodes stored, up to `at_most`."""
        query = "SELECT max(episodes), sums FROM curves WHERE cell = ? AND episodes <= ?"
        count, blob = self.database.execute(query, (cell, at_most)).fetchone()
        return Tally() if count is None else Tally.from_bytes(zlib.decompress(blob))

    def forget(self, cell: str) -> None:
        for table in ("episodes", "curves"):
            self.database.execute(f"DELETE FROM {table} WHERE cell = ?", (cell,))

    def add_file(self, name: str, sha256: str) -> None:
        self.database.execute("REPLACE INTO files VALUES (?, ?)", (name, sha256))
        self.commit()

    def files(self) -> set[tuple[str, str]]:
        """The name and hash of every file that the product has written in the folder."""
        return set(self.database.execute("SELECT name, sha256 FROM files"))

    def commit(self) -> None:
        self.database.commit()


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    """Open or start a journal. Its lock, which dies with the process, guards the folder."""
    path = folder / JOURNAL
    database = None
    try:
        database = sqlite3.connect(path, timeout=0)
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        database.executescript("BEGIN EXCLUSIVE; COMMIT")
        if not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            database.executescript(_SCHEMA)
        if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError(f"{path} is another program's database; choose another folder")
        check_version(database.execute("PRAGMA user_version").fetchone()[0], folder)
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        yield Journal(database)
    except (sqlite3.DatabaseError, zlib.error) as error:
        raise InputError(_explain(error, path)) from error
    finally:
        if database:
            database.close()


def _explain(error: Exception, path: Path) -> str:
    code = getattr(error, "sqlite_errorname", "")
    if code.startswith("SQLITE_BUSY"):
        return f"another run is using {path.parent}; wait for it, or choose another folder"
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
        return (
            f"cannot write {path} ({error}); free some space or check permissions, then run again"
        )
    return f"{path} is damaged ({error}); move it away. The tables stay, but a run starts afresh"
