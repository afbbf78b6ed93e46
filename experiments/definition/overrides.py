"""Changes to a scenario file, from `--set` or `Scenario.load`."""

from collections.abc import Callable, Mapping
from typing import Any

from ...environments.support.spec import as_key
from ...policies.recipe import default_label
from .keys import CASE, assign, flatten, is_within, placer
from .published import published_rows
from .sweep import Sweep, swept_values

# A paper's values hold for its own world only, which these keys leave as it is.
_NOT_THE_WORLD = ("episodes", "seed", "title", "policies", "measures", "baseline")


def overridden(tables: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    """The tables, changed so that `key` has `value` at every point of the sweep."""
    sweep = swept_values(tables) if is_within(key, "sweep") else _with_key_set(tables, key, value)
    changed = tables | {"sweep": sweep}
    if not any(is_within(key, swept) for swept in sweep):  # Else every point has its own.
        changed = assign(changed, key, value)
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
    sweep = swept_values(tables)
    changed, place_of = {}, placer(tables, sweep)
    place = place_of(key)
    for swept, values in sweep.items():
        if is_within(swept_place := place_of(swept), place):
            continue
        if swept == CASE:
            values = [
                _case_with(placer(tables, sweep | {CASE: [c]}), c, key, value) for c in values
            ]
        elif is_within(place, swept_place):
            inner = place[len(swept_place) :]
            values = [_entry_with(swept_place, entry, inner, value) for entry in values]
        changed[swept] = values
    return changed


def _entry_with(place: str, entry: Any, inner: str, value: Any) -> Any:
    """One value of a swept key. Its name tells `assign` what a bare text stands for."""
    *outer, name = as_key(place).split(".")
    if outer and name.isdecimal():
        return assign({outer[-1]: [entry]}, f"{outer[-1]}.0{inner}", value)[outer[-1]][0]
    return assign({name: entry}, name + inner, value)[name]


def _case_with(
    place_of: Callable[[str], str], case: Mapping[str, Any], key: str, value: Any
) -> Any:
    place, places = place_of(key), {inner: place_of(inner) for inner in case}
    if not any(is_within(inner, place) or is_within(place, inner) for inner in places.values()):
        return case
    kept = {inner: entry for inner, entry in case.items() if not is_within(places[inner], place)}
    return kept | {key: value}
