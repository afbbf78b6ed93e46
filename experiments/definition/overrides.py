"""Changes to a scenario file, from `--set` or `Scenario.load`."""

from collections.abc import Mapping
from typing import Any

from ...environments.support.spec import as_key
from .keys import assign, is_within
from .published import published_rows
from .sweep import CASE, swept_values

# A paper's values hold for its own world only, which these keys leave as it is.
_NOT_THE_WORLD = ("episodes", "seed", "title", "policies", "measures", "baseline", "published")


def overridden(tables: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    """The tables, changed so that `key` has `value` at every point of the sweep."""
    sweep = swept_values(tables.get("sweep", {}))
    if is_within(key, "sweep"):
        return assign(tables | {"sweep": sweep}, key, value)
    changed = tables | {"sweep": _with_key_set(sweep, key, value)}
    if as_key(key) not in _NOT_THE_WORLD:
        rows = [row for row in published_rows(tables) if row.at.get(key, ...) == value]
        changed["published"] = [
            row.as_table() | {"at": {k: v for k, v in row.at.items() if k != key}} for row in rows
        ]
    tidied = {name: entry for name, entry in changed.items() if entry or name in tables}
    return assign(tidied, key, value)


def _with_key_set(sweep: dict[str, list[Any]], key: str, value: Any) -> dict[str, Any]:
    changed = {}
    for swept, values in sweep.items():
        if is_within(swept, key):
            continue
        if swept == CASE:
            values = [_case_with(case, key, value) for case in values]
        elif is_within(key, swept):
            name = as_key(swept).rpartition(".")[2]
            inner = name + key[len(swept) :]
            values = [assign({name: entry}, inner, value)[name] for entry in values]
        changed[swept] = values
    return changed


def _case_with(case: Mapping[str, Any], key: str, value: Any) -> Mapping[str, Any]:
    if not any(is_within(inner, key) or is_within(key, inner) for inner in case):
        return case
    kept = {inner: entry for inner, entry in case.items() if not is_within(inner, key)}
    return kept | {key: value}
