"""The model's data collector."""

import copy
import math
from collections.abc import Mapping
from typing import Any

import mesa
import numpy as np
import pandas as pd
from mesa.discrete_space import Cell

from ..environments import InputError
from ..environments.engine.measures import CURVES, MEASURES

COLLECTED = (*(measure.name for measure in CURVES), "cascade_clicks")


class Collector(mesa.DataCollector):
    """Has one row for each step, however often it is asked to collect.

    The model's own `totals` bypass Mesa's reporters, which would take longer than a small epoch.
    """

    def __init__(
        self, model_reporters: Mapping[str, Any] | None, agent_reporters: Mapping[str, Any] | None
    ) -> None:
        super().__init__(model_reporters, agent_reporters)
        self.totals = [name for name in COLLECTED if name not in self.model_reporters]
        self.model_vars: dict[str, list[Any]] = {name: [] for name in COLLECTED} | self.model_vars
        self._last_step = None

    @property
    def is_bare(self) -> bool:
        return not (self.model_reporters or self.agent_reporters or self.agenttype_reporters)

    def add_rows(self, first_step: int, totals: np.ndarray) -> None:
        """Give a bare collector the ledger's totals after several steps."""
        for measure, column in zip(MEASURES.values(), totals.T, strict=True):
            if measure.name in self.totals:
                kind = int if measure.is_count else float
                self.model_vars[measure.name] += column.astype(kind).tolist()
        steps = range(first_step, first_step + len(totals))
        self._collection_steps.extend(map(float, steps))

    def collect(self, model: Any) -> None:
        if self._last_step == model.steps:
            drop_rows(self, rows_in(self) - 1, model.time)
        self._last_step = model.steps
        super().collect(model)
        for name in self.totals:
            self.model_vars[name].append(getattr(model, name))
        add_measures(self, model)

    def get_model_vars_dataframe(self) -> pd.DataFrame:
        return pd.DataFrame(self.model_vars)

    def _new_agent_reporter(self, name: str, reporter: Any) -> None:
        super()._new_agent_reporter(name, reporter)
        given = reporter if isinstance(reporter, str) else self.agent_reporters[name]
        self.agent_reporters[name] = _Reporter(given)


class _Reporter:
    """Gives None for an attribute that only other classes of agents have, which Mesa refuses."""

    def __init__(self, report: Any) -> None:
        self.report = report

    def __call__(self, agent: mesa.Agent) -> Any:
        if not isinstance(self.report, str):
            value = self.report(agent)
        elif hasattr(agent, self.report):
            value = getattr(agent, self.report)
        elif any(hasattr(other, self.report) for other in _one_of_each_class(agent.model)):
            return None
        else:
            raise InputError(f"agent_reporters: no agent has {self.report!r}; set it in __init__")
        return value if isinstance(value, int | float | str) else _Reported(value)


class _Reported:
    """Mesa keeps a deep copy of each value, which would follow an agent to the whole model."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __deepcopy__(self, memo: Any) -> Any:
        return _as_it_is_now(self.value)


def _as_it_is_now(value: Any) -> Any:
    if isinstance(value, mesa.Agent | mesa.Model | Cell):
        return value
    value = copy.copy(value)
    if isinstance(value, dict | list):
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
            value[key] = _as_it_is_now(entry)
    return value


def _one_of_each_class(model: mesa.Model) -> list[mesa.Agent]:
    return [next(iter(agents)) for agents in model.agents_by_type.values() if agents]


def rows_in(collector: mesa.DataCollector) -> int:
    columns = (*collector.model_vars.values(), collector._agent_records)
    return max(map(len, (*columns, collector._agenttype_records)))


def drop_rows(collector: mesa.DataCollector, kept: int, time: float) -> None:
    """Those past the first `kept`, which are all of this step."""
    if rows_in(collector) > kept:
        for column in (*collector.model_vars.values(), collector._collection_steps):
            del column[kept:]
        for records in (collector._agent_records, collector._agenttype_records):
            records.pop(time, None)


def add_measures(collector: mesa.DataCollector, model: Any) -> None:
    """Complete the last row. Measures name their columns as they go, and have NaN elsewhere."""
    if not model._probes:
        return
    rows = rows_in(collector)
    for name, value in (model.measure() if model.epoch else {}).items():
        column = collector.model_vars.setdefault(name, [])
        column += [math.nan] * (rows - 1 - len(column)) + [value]
    for column in collector.model_vars.values():
        column += [math.nan] * (rows - len(column))
