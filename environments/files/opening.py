"""Open a user's file, packed or not, and name it in whatever goes wrong."""

import bz2
import gzip
import io
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from ..support.errors import InputError
from .limits import check_expansion, check_room

_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
_SPREADSHEETS = {".xls", ".xlsb", ".ods", ".numbers"}
_ARCHIVES = {".tar", ".tgz", ".xz", ".7z", ".rar", ".zst", ".zip", *_UNPACKERS}
_NOT_DATA = re.compile(r"(?i)(^|/)(__MACOSX/|\.[^/]+$|(readme|licen[cs]e)[^/]*$)|/$")


class _Metered(io.RawIOBase):
    """Unpacked bytes, which stop at the limits."""

    def __init__(self, stream: Any, file: IO[bytes], cost: int) -> None:
        self.stream, self.file, self.cost, self.count = stream, file, cost, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self.stream.readinto(buffer)
        self.count += size
        if self.count % 2**20 < size:  # once in each megabyte
            check_expansion(self.count, self.file.tell(), self.cost)
            check_room(self.count * self.cost)
        return size


def format_of(path: Path) -> str:
    """The extension that tells the format: ".csv" for "Edges.CSV.gz", or for a zip of one."""
    if path.suffix.lower() == ".zip":
        with ZipFile(path) as archive:
            return Path(_only_file(archive).filename).suffix.lower()
    return Path(path.stem if path.suffix.lower() in _UNPACKERS else path).suffix.lower()


def zip_members(archive: ZipFile) -> list[ZipInfo]:
    for member in archive.infolist():
        # zipfile unpacks the other methods all at once, however large the result.
        if member.flag_bits & 1 or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise InputError("the zip has a password or an unusual compression; unpack it first")
    return archive.infolist()


def _only_file(archive: ZipFile) -> ZipInfo:
    files = [member for member in zip_members(archive) if not _NOT_DATA.search(member.filename)]
    if len(files) != 1:
        names = [member.filename for member in files[:5]]
        raise InputError(f"the zip holds {len(files)} data files {names}; unpack it and name one")
    return files[0]


@contextmanager
def open_bytes(path: Path, cost: int = 2) -> Iterator[io.BufferedReader]:
    """`cost` is the memory that the reader needs for each byte."""
    check_room(path.stat().st_size * cost)
    with path.open("rb") as file, ExitStack() as stack:
        stream: Any = file
        if path.suffix.lower() == ".zip":
            archive = stack.enter_context(ZipFile(file))
            member = _only_file(archive)
            check_expansion(member.file_size, member.compress_size, cost)
            stream = stack.enter_context(archive.open(member))
        elif unpack := _UNPACKERS.get(path.suffix.lower()):
            stream = stack.enter_context(unpack(file))
        yield io.BufferedReader(_Metered(stream, file, cost))


@contextmanager
def open_text(path: Path, cost: int = 2) -> Iterator[IO[str]]:
    with open_bytes(path, cost) as file, io.TextIOWrapper(file, "utf-8-sig") as text:
        yield text


def one_line(error: Exception) -> str:
    return " ".join(str(error)[:1000].split())[:200]


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Libraries let out errors of any class on a malformed file, and warn about unused parts."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError, UnicodeDecodeError, MemoryError:
        raise
    except RecursionError:
        raise InputError(f"this is nested too deeply to be {kind}; export it again") from None
    except Exception as error:
        cause = f"{one_line(error)} is missing" if type(error) is KeyError else one_line(error)
        raise InputError(f"this is not valid {kind} ({cause}); export it again") from None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn each failure to read `path` into an `InputError` that starts with its name."""
    damaged = f"{path}: the packed data is cut short or damaged; fetch it again"
    try:
        if path.is_dir():
            raise InputError("this is a folder; name a file in it")
        if not path.stat().st_size:
            raise InputError("the file is empty; export or download it again")
        if (suffix := format_of(path)) in _SPREADSHEETS:
            raise InputError(f'{suffix} is not read; save the sheet as .xlsx or "CSV UTF-8"')
        if suffix in _ARCHIVES:
            raise InputError("only a single .gz, .bz2 or .zip is opened; unpack this one first")
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file; check the path") from None
    except UnicodeDecodeError:
        raise InputError(
            f'{path}: this is not UTF-8 text; save it as UTF-8 ("CSV UTF-8" in a spreadsheet), '
            "or give it the extension of its format, such as .gz or .parquet"
        ) from None
    except MemoryError:
        raise InputError(f"{path}: it does not fit in memory; use a part of the data") from None
    except EOFError, zlib.error, BadZipFile, NotImplementedError:
        raise InputError(damaged) from None
    except OSError as error:
        if error.errno is None:  # as from gzip and bz2
            raise InputError(damaged) from None
        raise InputError(f"{path}: {error.strerror}; check the path and its permissions") from None
