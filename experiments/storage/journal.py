"""Every episode computed for a folder, saved as it comes, in one SQLite file."""

import json
import sqlite3
import zlib
from collections import deque
from collections.abc import Iterator
from typing import Any

from ..running.outcome import Outcome
from .tally import Tally

JOURNAL = "journal.sqlite"


class Damaged(sqlite3.DatabaseError):
    pass


class Journal:
    """Totals are kept for each episode, and curves as a tally of a cell's first episodes."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def add_episode(self, cell: str, episode: int, outcome: Outcome) -> None:
        own = [[*column, values[-1]] for column, values in outcome.own.items()]
        content = json.dumps([outcome.totals, own, outcome.influencers]).encode()
        row = (cell, episode, _seal(cell, episode, zlib.compress(content, 1)))
        self.database.execute("REPLACE INTO episodes VALUES (?, ?, ?)", row)

    def episodes(self, cell: str, count: int) -> Iterator[Any]:
        """For each: the totals, rows of `[label, name, value]`, and the influencers' rows."""
        return map(json.loads, map(zlib.decompress, self._blobs(cell, count)))

    def _blobs(self, cell: str, count: int) -> Iterator[bytes]:
        query = "SELECT outcome FROM episodes WHERE cell = ? AND episode < ? ORDER BY episode"
        rows = self.database.execute(query, (cell, count))
        for episode in range(count):
            yield _unseal(cell, episode, next(rows, [None])[0])

    def save_tally(self, cell: str, tally: Tally, kept: bool, replaces: int) -> None:
        """A `kept` tally ends a study, and so is not replaced when more episodes follow."""
        stale = "DELETE FROM curves WHERE cell = ? AND episodes = ? AND NOT kept"
        self.database.execute(stale, (cell, replaces))
        self.database.execute(
            "INSERT INTO curves VALUES (?, ?, ?, ?) "
            "ON CONFLICT (cell, episodes) DO UPDATE SET kept = kept OR excluded.kept",
            (cell, tally.count, kept, _seal(cell, tally.count, tally.to_bytes())),
        )

    def tally(self, cell: str, count: int) -> Tally:
        """The tally of exactly that many episodes."""
        if not count:
            return Tally()
        query = "SELECT sums FROM curves WHERE cell = ? AND episodes = ?"
        row = self.database.execute(query, (cell, count)).fetchone()
        return Tally.from_bytes(_unseal(cell, count, row and row[0]))

    def verified_tallies(self, cell: str) -> list[Tally]:
        """All that a cell has. Raises `Damaged` unless they and their episodes are whole."""
        counts = self.database.execute("SELECT episodes FROM curves WHERE cell = ?", (cell,))
        tallies = [self.tally(cell, count) for (count,) in counts.fetchall()]
        if tallies:
            deque(self._blobs(cell, max(tally.count for tally in tallies)), maxlen=0)
        return tallies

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


def _seal(cell: str, number: int, content: bytes) -> bytes:
    """Put a checksum in front, which also ties the content to its row."""
    return zlib.crc32(content, zlib.crc32(f"{cell} {number}".encode())).to_bytes(4) + content


def _unseal(cell: str, number: int, blob: Any) -> bytes:
    if not isinstance(blob, bytes) or _seal(cell, number, blob[4:]) != blob:
        raise Damaged("a row is missing or changed")
    return blob[4:]
