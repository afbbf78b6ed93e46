"""Paths as users type them."""

import os
from pathlib import Path

from .errors import InputError


def as_path(typed: str | os.PathLike[str]) -> Path:
    """A leading `~` is the home folder, as PyArrow takes it. `~$draft.xlsx` is only a name."""
    if not isinstance(typed, str | os.PathLike):
        raise InputError(f"expected a path, not {type(typed).__name__}")
    return Path(os.path.expanduser(typed))
