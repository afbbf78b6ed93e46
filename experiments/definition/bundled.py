"""Finds scenario files, the bundled ones included."""

import re
import tomllib
from pathlib import Path
from typing import Any

from ...environments.support.errors import InputError, suggest
from ...environments.support.paths import as_path

BUNDLED = {path.stem: path for path in sorted(Path(__file__).parents[1].glob("scenarios/*.toml"))}
MOST_BYTES = 20_000_000
# tomllib takes time and memory in the square of the parts of a key.
_ENDLESS_KEY = re.compile(r"^[\[ \t]*(?:[^\n.=,#\[\]]*\.){100}", re.MULTILINE)


def locate(scenario: str | Path) -> Path:
    path = as_path(scenario)
    if path.is_file():
        return path.absolute()
    if str(scenario).lower() in BUNDLED:
        return BUNDLED[str(scenario).lower()]
    if path.suffix:
        raise InputError(f"there is no file {path}; check the path")
    raise InputError(
        f"no file or bundled scenario is named {str(scenario)!r}; {suggest(str(scenario), BUNDLED)}"
    )


def read_tables(path: Path) -> tuple[str, dict[str, Any]]:
    """A scenario file's text, and what it says."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(
            f"{path.name} is over {MOST_BYTES // 10**6} MB; put data in files of its own"
        )
    try:
        text = path.read_text(encoding="utf-8-sig")
        if _ENDLESS_KEY.search(text):
            raise RecursionError
        return text, tomllib.loads(text)
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not UTF-8 text; save it again as UTF-8") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check its permissions") from None
    except RecursionError:
        raise InputError(f"{path.name} nests tables or lists too deeply; flatten them") from None
    except ValueError as error:
        hint = "; text goes in straight quotes, and a path with \\ in 'single' ones"
        if path.suffix.lower() != ".toml":
            hint = f'; to use it as data, name it in a scenario, as in network.path = "{path.name}"'
        raise InputError(f"{path.name} is not valid TOML: {error}{hint}") from None
