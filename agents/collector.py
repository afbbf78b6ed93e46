"""The model's data collector."""

from typing import Any

import mesa
import pandas as pd

COLLECTED = ("full_regret", "influencer_regret", "clicks", "cascade_clicks")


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

    def get_model_vars_dataframe(self) -> pd.DataFrame:
        if not self._start:
            return super().get_model_vars_dataframe()
        rows = self.model_vars.items()
        return pd.DataFrame({name: self._start.get(name, [None]) + rest for name, rest in rows})
