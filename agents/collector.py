"""The model's data collector."""

import math
from typing import Any

import mesa
import pandas as pd

from ..environments.engine.measures import CURVES

COLLECTED = (*(measure.name for measure in CURVES), "cascade_clicks")


class Collector(mesa.DataCollector):
    """Has a row for the start and one for each epoch, and gives `batch_run` the last of them.

    After n steps, `batch_run` in Mesa 3.3 takes the nth row for the last, and would report the
    totals of an epoch before the end. There the starting row is kept out of its sight.
    """

    def __init__(self) -> None:
        super().__init__({name: name for name in COLLECTED})
        self._start: dict[str, list[Any]] = {}

    def collect(self, model: mesa.Model) -> None:
        super().collect(model)
        if model.steps == 0 and not hasattr(self, "_collection_steps"):
            self._start = {name: [values.pop()] for name, values in self.model_vars.items()}

    def add_to_last_row(self, numbers: dict[str, float]) -> None:
        """Measures name their columns as they go, and have NaN wherever they gave none."""
        rows = len(self.model_vars[COLLECTED[0]])
        for name, value in numbers.items():
            column = self.model_vars.setdefault(name, [])
            column += [math.nan] * (rows - 1 - len(column)) + [value]
        for column in self.model_vars.values():
            column += [math.nan] * (rows - len(column))

    def get_model_vars_dataframe(self) -> pd.DataFrame:
        if not self._start:
            return super().get_model_vars_dataframe()
        rows = self.model_vars.items()
        return pd.DataFrame({name: self._start.get(name, [math.nan]) + rest for name, rest in rows})
