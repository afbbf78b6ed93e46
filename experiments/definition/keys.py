"""Dotted keys, which name any value inside a scenario's tables."""

import functools
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from ...environments.engine.probes import measure_label
from ...environments.support.errors import InputError, suggest
from ...environments.support.spec import as_key
from ...policies.recipe import default_label

_LABELS = {"policies": default_label, "measures": measure_label}
CASE = "case"
MOST_DEPTH = 30


def check_depth(value: Any, depth: int = 0) -> None:
    if depth > MOST_DEPTH:
        raise InputError(f"tables or lists are nested over {MOST_DEPTH} deep; flatten them")
    if isinstance(value, Mapping | list | tuple):
        for part in value.values() if isinstance(value, Mapping) else value:
            check_depth(part, depth + 1)


def assign(tables: Any, key: str, value: Any) -> Any:
    """A copy of `tables` with `value` at `key`. Only the tables on the way there are copied.

    A list is entered by position, and those of policies and measures by label too.
    """
    try:
        check_depth(value, key.count("."))
        return _assign(tables, key.split("."), value, "")
    except InputError as error:
        raise InputError(f"{key:.200}: {error}") from None


def _assign(container: Any, steps: list[str], value: Any, name: str) -> Any:
    if not steps:
        return value
    if isinstance(container, list | tuple):
        index, rest = _position(container, steps, name)
        item = container[index]
        if name in _LABELS and rest and not isinstance(item, Mapping):
            item = {"name": item}
        return [*container[:index], _assign(item, rest, value, ""), *container[index + 1 :]]
    if isinstance(container, str) and name in ("network", "clicks", "feedback"):
        container = {"kind": container}
    if not isinstance(container, Mapping):
        raise InputError(f"{name or 'this'} is not a table, so it has no {steps[0]!r}")
    if name == "sweep":  # Its keys have dots of their own.
        steps = [".".join(steps).strip("\"'")]
    step = steps[0] if steps[0] in container else find(container, steps[0]) or steps[0]
    return {
        **container,
        step: _assign(
            container.get(step, [] if step == "events" else {}), steps[1:], value, as_key(step)
        ),
    }


def _position(items: Any, steps: list[str], name: str) -> tuple[int, list[str]]:
    labels = list(map(_LABELS[name], items)) if name in _LABELS else []
    for length in range(len(steps), 0, -1):  # A label may have dots in it.
        typed = as_key(".".join(steps[:length]))
        if typed in map(as_key, labels):
            return list(map(as_key, labels)).index(typed), steps[length:]
    if steps[0].isdecimal() and int(steps[0]) < len(items):
        return int(steps[0]), steps[1:]
    fix = suggest(steps[0], labels or map(str, range(len(items)))) if items else "it is empty"
    raise InputError(f"{name} has no entry {steps[0]!r}; {fix}")


def by_position(tables: Mapping[str, Any], key: str) -> str:
    """One spelling for a key inside a policy or a measure, which may name it by label."""
    first, *steps = key.split(".")
    name = as_key(first)
    if name in _LABELS and steps and isinstance(tables.get(name), list | tuple):
        with suppress(InputError):
            index, rest = _position(tables[name], steps, name)
            return ".".join([name, str(index), *rest])
    return key


def placer(tables: Mapping[str, Any], sweep: Mapping[str, list[Any]]) -> Callable[[str], str]:
    """`by_position` throughout a sweep. A key whose position varies keeps its spelling."""

    @functools.cache
    def place(key: str) -> str:
        if (name := as_key(key.partition(".")[0])) not in _LABELS:
            return key
        cases = sweep.get(CASE, [{}])
        lists = sweep.get(find(sweep, name) or name) or [
            case.get(find(case, name), tables.get(name, ())) for case in cases
        ]
        places = {by_position({name: listed}, key) for listed in lists}
        return places.pop() if len(places) == 1 else key

    return place


def find(table: Mapping[str, Any], key: str) -> str | None:
    """`key` as the table spells it, whatever the letter case."""
    return next((typed for typed in table if as_key(typed) == as_key(key)), None)


def is_within(key: str, table_key: str) -> bool:
    return f"{as_key(key)}.".startswith(f"{as_key(table_key)}.")


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Undo TOML's reading of an unquoted `a.b = 1` as a table inside a table."""
    flat = {}
    for key, value in table.items():
        is_nested = isinstance(value, Mapping)
        flat.update(flatten(value, f"{prefix}{key}.") if is_nested else {f"{prefix}{key}": value})
    return flat


def parse_assignment(text: str) -> tuple[str, Any]:
    """Read `KEY=VALUE`. The value is TOML, or else plain text, since shells remove quotes."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise InputError(f"--set {text} has no value; write it as KEY=VALUE")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except ValueError, RecursionError:
        if value.startswith(("[", "{")):
            raise InputError(
                f"--set {key}: {value:.200} is not TOML; put text in double quotes, and the whole "
                "KEY=VALUE in single quotes"
            ) from None
        return key, {"true": True, "false": False}.get(value.lower(), value)
