"""Scenarios, studies, results, the report, the dashboard and the command line."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..environments.engine.probes import higher_is_better
    from .definition.scenario import Scenario
    from .results import Results
    from .study import run, write_report

__all__ = ["Results", "Scenario", "higher_is_better", "run", "write_report"]

_HOMES = {
    "Results": ".results",
    "Scenario": ".definition.scenario",
    "higher_is_better": "..environments.engine.probes",
    "run": ".study",
    "write_report": ".study",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line and workers start quickly.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
