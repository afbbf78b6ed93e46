"""Paths as users type them."""

import os
from pathlib import Path


def as_path(typed: str | os.PathLike[str]) -> Path:
    """A leading `~` is the home folder, as PyArrow takes it. `~$draft.xlsx` is only a name."""
    return Path(os.path.expanduser(typed))
