"""Changes to a scenario file, from `--set` or `Scenario.load`."""

from collections.abc import Mapping
from typing import Any

from ...environments.support.spec import as_key
from ...policies.recipe import default_label
from .keys import assign, by_position, flatten, is_within
from .published import published_rows
from .sweep import CASE, Sweep, swept_values

# A paper's values hold for its own world only, which these keys leave as it is.
_NOT_THE_WORLD = ("episodes", "seed", "title", "policies", "measures", "baseline")


def overridden(tables: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    """The tables, changed so that `key` has `value` at every point of the sweep."""
    sweep = swept_values(tables) if is_within(key, "sweep") else _with_key_set(tables, key, value)
    changed = assign(tables | {"sweep": sweep}, key, value)
    if not is_within(key, "published"):
        changed["published"] = _still_published(tables, changed, key, value)
    return {
        name: entry
        for name, entry in changed.items()
        if entry or name not in ("sweep", "published")
    }


def _still_published(
    before: dict[str, Any], after: dict[str, Any], key: str, value: Any
) -> list[Any]:
    """The rows whose cells the change has neither altered nor removed."""
    dropped = _labels(before) - _labels(after)
    rows = published_rows(before)
    swept = Sweep(after).labels if rows and is_within(key, "sweep") else {}
    kept = []
    for row in rows:
        at = {as_key(name): entry for name, entry in flatten(row.at).items()}
        if is_within(key, "sweep"):
            holds = len(at) == len(swept) and all(at.get(as_key(k)) in swept[k] for k in swept)
        elif as_key(key) in at:
            holds = at.pop(as_key(key)) == value
        else:
            holds = as_key(key) in _NOT_THE_WORLD or is_within(key, "measures")
        if holds and as_key(row.policy) not in dropped:
            kept.append(row.as_table() | {"at": at})
    return kept


def _labels(tables: dict[str, Any]) -> set[str]:
    policies = tables["policies"]
    listed = policies if isinstance(policies, list | tuple) else [policies]
    return {as_key(default_label(entry)) for entry in listed}


def _with_key_set(tables: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    changed, place = {}, by_position(tables, key)
    for swept, values in swept_values(tables).items():
        if is_within(swept_place := by_position(tables, swept), place):
            continue
        if swept == CASE:
            values = [_case_with(tables, case, key, value) for case in values]
        elif is_within(place, swept_place):
            name = as_key(swept).rpartition(".")[2]
            # In a swept list of policies, only a label names the same one at each point.
            inner = name + (place[len(swept_place) :] if "." in swept else key[len(swept) :])
            values = [assign({name: entry}, inner, value)[name] for entry in values]
        changed[swept] = values
    return changed


def _case_with(tables: dict[str, Any], case: Mapping[str, Any], key: str, value: Any) -> Any:
    place, places = by_position(tables, key), {inner: by_position(tables, inner) for inner in case}
    if not any(is_within(inner, place) or is_within(place, inner) for inner in places.values()):
        return case
    kept = {inner: entry for inner, entry in case.items() if not is_within(places[inner], place)}
    return kept | {key: value}
