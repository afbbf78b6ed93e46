"""Scenarios, studies, results, the report, the dashboard and the command line."""

lazy from ..environments.engine.probes import higher_is_better
lazy from .definition.scenario import Scenario
lazy from .results import Results
lazy from .study import run, write_report

__all__ = ["Results", "Scenario", "higher_is_better", "run", "write_report"]
