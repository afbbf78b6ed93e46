"""Numbers and commands, as the report and the terminal write them."""

import hashlib
import json
import math
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PureWindowsPath
from typing import Any

from ..environments.engine.measures import LIFT, Measure

NOTHING = "\N{EN DASH}"
PLUS_MINUS = " ±\N{NO-BREAK SPACE}"


def as_text(value: Any) -> str:
    """A label or a swept value, as it would be typed."""
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def place_name(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {as_text(value)}" for key, value in values.items())


def cell_name(policy: str, values: Mapping[str, Any]) -> str:
    return f"{policy} at {place_name(values)}" if values else policy


def one_line(text: str) -> str:
    """With a space for each control character."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def number(value: float, like: float | None = None) -> str:
    """Three significant digits or more. With `like`, as many decimals as that number gets."""
    if math.isnan(value):
        return NOTHING
    size = abs(like or value)
    if 0 < size < 1e-4 or size >= 1e15:
        return f"{value:.2e}" if value else "0"
    decimals = max(0, 2 - math.floor(math.log10(size))) if size else 0
    return f"{value:z,.{decimals}f}"


def estimate(mean: float, width: float) -> str:
    if math.isnan(width):
        return number(mean)
    like = max(abs(mean), width)
    if width > 1e-9 * like and not float(number(width, like).replace(",", "")):
        like = 100 * width  # Else it would seem exact.
    return f"{number(mean, like)}{PLUS_MINUS}{number(width, like)}"


def measured(row: Mapping[str, Any], measure: Measure) -> str:
    """A measure in a row of the summary, with any interval, or why the row has none."""
    if row["status"] != "ok":
        return row["status"]
    mean, width = row[measure.name], row.get(measure.ci95, math.nan)
    if measure != LIFT:
        return estimate(mean, width)
    return percent(mean, sign="+") + (PLUS_MINUS + percent(width) if width > 0 else "")


def percent(part: float, whole: float = 1.0, sign: str = "") -> str:
    share = part / whole if whole else math.nan
    if math.isnan(share):
        return NOTHING
    return f"{share:{sign}.{2 if 0 < abs(share) < 0.001 else 1}%}"


def p_value(p: float) -> str:
    if 0.0495 <= p < 0.05:  # Rounded, it would seem to miss the level that it meets.
        return "p < 0.05"
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def count(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def span(amounts: list[int], noun: str) -> str:
    """As in "1 ad" or "10 to 40 ads"."""
    low, high = min(amounts), max(amounts)
    return count(low, noun) if low == high else f"{low:,} to {count(high, noun)}"


def matching(points: list[dict[str, Any]]) -> str:
    """How far a rate table and the network differ, or nothing if they do not."""
    filled, idle = (
        [point.get(key, 0) for point in points] for key in ("rates_filled", "rows_unmatched")
    )
    if not any(filled + idle):
        return ""
    return (
        f"Of the rate table, {span(filled, 'rate')} took the fill, "
        f"and {span(idle, 'row')} matched no user."
    )


def describe_failures(failures: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """A message for each failed cell. Those with one cause, or of one measure, share theirs."""
    groups: dict[Any, list[Mapping[str, Any]]] = {}
    for index, failure in enumerate(failures):
        shared_cause = failure["error"] if failure["error"] == failure["traceback"] else index
        key = (failure["measure"], failure["policy"]) if "measure" in failure else shared_cause
        groups.setdefault(key, []).append(failure)
    for first, *others in groups.values():
        cell = cell_name(first["policy"], first["point"])
        what = f"a measure of {cell}" if "measure" in first else cell
        more = f", and {count(len(others), 'more cell')} likewise" if others else ""
        yield f"{what} failed in episode {first['episode']}{more}:\n{first['traceback']}"


def command(source: Mapping[str, Any], inputs: Mapping[str, str]) -> str:
    """The shell command that runs a scenario file again, into a folder of this study's own."""
    words = ["adcascade", "run", source["name"]]
    for key, value in source["overrides"].items():
        words += ["--set", f"{key}={_toml(value)}"]
    digest = hashlib.sha256(json.dumps([source, inputs], sort_keys=True).encode()).hexdigest()
    stem = PureWindowsPath(source["name"]).stem  # This takes either kind of slash.
    return shlex.join([*words, "--out", f"results/{stem}-{digest[:8]}"])


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        entries = (f"{_toml(key)} = {_toml(entry)}" for key, entry in value.items())
        return f"{{{', '.join(entries)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
