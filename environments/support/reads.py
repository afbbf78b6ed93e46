"""Notes the files and variables that users' code reads, so that no result outlives an edit."""

import functools
import hashlib
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType
from typing import Any

from .digests import sha256
from .origins import PACKAGE, is_users

Reads = dict[str, str]
"""Paths and environment variables, each with the `state_of` it when it was read."""

MISSING, UNKNOWN = "missing", "unknown"
_FILE_EVENTS = {"open", "os.listdir", "os.scandir", "sqlite3.connect"}
_OPAQUE_EVENTS = {"subprocess.Popen", "os.system", "os.posix_spawn", "socket.connect"}
# What these read is code, or a cache of it, and code is hashed by its content.
_LOADERS = (
    "importlib._bootstrap",
    "importlib.metadata",
    "_frozen_importlib",
    "linecache",
    "numba.",
)
_SERVICES = ("tornado.", "asyncio.", "psutil", "loky.backend")
_OWN = [f"environments.support.{name}" for name in ("reads", "origins", "digests", "memory")]
_OWN += ["environments.native", "experiments"]
_PLUMBING = (*_LOADERS, *_SERVICES, *(f"{PACKAGE}.{part}" for part in _OWN))
_VARIABLE = "\0"  # No path starts so.
_SECONDS_TO_SETTLE = 2

_watchers: list[Reads] = []


@contextmanager
def watching() -> Iterator[Reads]:
    _install()
    reads: Reads = {}
    _watchers.append(reads)
    try:
        yield reads
    finally:
        _watchers[:] = [other for other in _watchers if other is not reads]


def note(reads: Reads) -> None:
    """Count these as read now."""
    for watcher in _watchers:
        merge(watcher, reads)


def merge(reads: Reads, more: Reads) -> None:
    """A file that changed between two readings has no one state."""
    for path, state in more.items():
        reads[path] = state if reads.get(path, state) == state else UNKNOWN


def are_current(reads: Reads) -> bool:
    return all(state != UNKNOWN and state == state_of(path) for path, state in reads.items())


def state_of(path: str | Path) -> str:
    """A hash of a file's content, of the names in a folder, or of a variable's value."""
    if str(path).startswith(_VARIABLE):
        return hashlib.sha256(ascii(os.environ.get(str(path)[1:])).encode()).hexdigest()
    try:
        if os.path.isdir(path):
            return hashlib.sha256(ascii(sorted(os.listdir(path))).encode()).hexdigest()
        status = os.stat(path)
        if not os.path.isfile(path):
            return UNKNOWN
        # Time stamps are coarse, so they cannot vouch for a file that has only just changed.
        is_settled = time.time() - max(status.st_mtime, status.st_ctime) > _SECONDS_TO_SETTLE
        stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return _remembered(os.path.abspath(path), stamp) if is_settled else sha256(Path(path))
    except OSError, ValueError:
        return MISSING


@functools.lru_cache(10_000)
def _remembered(path: str, stamp: Any) -> str:
    return sha256(Path(path))


@functools.cache
def _install() -> None:
    sys.addaudithook(_hear)
    os.environ.__class__ = _WatchedEnvironment  # Python has no audit event for it.


class _WatchedEnvironment(os._Environ):
    def __getitem__(self, name: str) -> str:
        if _watchers and not _is_plumbing(sys._getframe(1)):
            note({f"{_VARIABLE}{name}": state_of(f"{_VARIABLE}{name}")})
        return super().__getitem__(name)


def _hear(event: str, args: tuple[Any, ...]) -> None:
    if not _watchers or (event not in _FILE_EVENTS and event not in _OPAQUE_EVENTS):
        return
    if _is_plumbing(sys._getframe(1)):
        return
    if event in _OPAQUE_EVENTS:
        note({event: UNKNOWN})
    elif not isinstance(args[0], int) and not (event == "open" and args[2] & os.O_WRONLY):
        path = os.fsdecode(args[0] or ".")
        if event == "sqlite3.connect":
            path = path.removeprefix("file:").partition("?")[0]
        state = state_of(path)
        note({path: state})
        with suppress(ValueError):  # A path built on the working folder moves with that.
            note({str(Path(path).relative_to(Path.cwd())): state})


def _is_plumbing(frame: FrameType | None) -> bool:
    """Whether plumbing is at work, rather than the user's code or a library that this called."""
    while frame:
        name = str(frame.f_globals.get("__name__"))
        if name.startswith(_PLUMBING):
            return True
        if name not in sys.modules or is_users(sys.modules[name]):
            return False
        frame = frame.f_back
    return False
