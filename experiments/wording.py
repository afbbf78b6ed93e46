"""Numbers and commands, as the report and the terminal write them."""

import json
import math
import shlex
from collections.abc import Mapping
from typing import Any

NOTHING = "\N{EN DASH}"
MEASURE_NAMES = {
    "full_regret": "Full regret",
    "influencer_regret": "Influencer regret",
    "clicks": "Clicks",
}


def number(value: float, like: float | None = None) -> str:
    """Three significant digits or more. With `like`, as many decimals as that number gets."""
    if math.isnan(value):
        return NOTHING
    size = abs(like or value)
    decimals = min(6, max(0, 2 - math.floor(math.log10(size)))) if size else 0
    return f"{value:,.{decimals}f}"


def estimate(mean: float, width: float) -> str:
    if math.isnan(width):
        return number(mean)
    like = max(abs(mean), width)
    return f"{number(mean, like)}\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}{number(width, like)}"


def percent(part: float, whole: float = 1.0, sign: str = "") -> str:
    share = part / whole if whole else math.nan
    if math.isnan(share):
        return NOTHING
    return f"{share:{sign}.{2 if 0 < abs(share) < 0.001 else 1}%}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def count(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def span(amounts: list[int], noun: str) -> str:
    """As in "1 ad" or "10 to 40 ads"."""
    low, high = min(amounts), max(amounts)
    return count(low, noun) if low == high else f"{low:,} to {count(high, noun)}"


def command(source: Mapping[str, Any]) -> str:
    """The shell command that runs a scenario file again."""
    words = ["adcascade", "run", source["name"]]
    for key, value in source["overrides"].items():
        words += ["--set", f"{key}={_toml(value)}"]
    return shlex.join(words)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        entries = (f"{_toml(key)} = {_toml(entry)}" for key, entry in value.items())
        return f"{{{', '.join(entries)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
