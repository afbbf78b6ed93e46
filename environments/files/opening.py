"""Open a user's file, and name it in whatever goes wrong."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ..support.errors import InputError

_SPREADSHEETS = {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}
_ARCHIVES = {".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z", ".zst"}


def format_of(path: Path) -> str:
    """The extension that tells the format: ".csv" for "Edges.CSV.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_bytes(path: Path) -> IO[Any] | gzip.GzipFile:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def open_text(path: Path) -> IO[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt", encoding="utf-8-sig")


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:200]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn each failure to read `path` into an `InputError` that starts with its name."""
    try:
        if path.is_dir():
            raise InputError("this is a folder; name a file in it")
        if not path.stat().st_size:
            raise InputError("the file is empty; export or download it again")
        if format_of(path) in _SPREADSHEETS:
            raise InputError('workbooks are not read; save the sheet as "CSV UTF-8"')
        if format_of(path) in _ARCHIVES:
            raise InputError("of archives only gzip is read; unpack this one first")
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
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{path}: the gzip data is cut short or damaged; fetch it again") from None
    except OSError as error:
        cause = error.strerror or one_line(error)
        raise InputError(f"{path}: {cause}; check the path and its permissions") from None
