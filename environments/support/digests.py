"""Hashes of files."""

import functools
import hashlib
from importlib.util import find_spec
from pathlib import Path

from .origins import PACKAGE


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.cache
def source_digest(*packages: str) -> str:
    """A hash of every Python file in these parts of the package, such as `"policies.rivals"`."""
    sources = (file for package in packages for file in sorted(_folder(package).rglob("*.py")))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]


def _folder(package: str) -> Path:
    # Looking a top folder up does not import it, as Mesa is slow to import.
    top, *below = package.split(".")
    spec = find_spec(f"{PACKAGE}.{top}")
    return Path(str(spec and spec.origin)).parent.joinpath(*below)
