"""The Solara page: Mesa's controls beside this model's panels."""

import os
from pathlib import Path
from typing import Any

import mesa
import solara
from mesa.visualization import SolaraViz

from ...environments import InputError
from .controls import DEFAULT_SCENARIO, SCENARIO_VARIABLE, controls_for
from .panels import Panels
from .watch import Watch

CONTROLS = controls_for(os.environ.get(SCENARIO_VARIABLE, DEFAULT_SCENARIO))


class Explored(mesa.Model):
    """What SolaraViz steps, and builds anew from the controls' values on Reset.

    An error in building it would take the controls off the page, so it is kept as `problem`.
    """

    def __init__(self, policy: str = "", **kwargs: Any) -> None:
        super().__init__(rng=0)
        kwargs.pop("scenario", None)  # Newer versions of Mesa pass one of their own.
        self.policy, self.world = policy, {name: str(value) for name, value in kwargs.items()}
        self.watch: Watch | None = None
        try:
            self.watch = Watch(CONTROLS.build(policy, **kwargs))
        except InputError as error:
            self.problem = str(error)

    def step(self) -> None:
        if self.watch:
            self.watch.step()
        self.running = bool(self.watch and self.watch.model.running)


@solara.component
def View(model: Explored) -> None:
    # Runs in one world stay on the chart, so that policies can be compared.
    runs: dict[str, Any] = solara.use_memo(dict, [model.world])
    if model.watch:
        runs[model.policy] = model.watch.regrets
        Panels(model.watch, model.policy, runs, CONTROLS.policies)
    else:
        solara.Error(f"Cannot start: {model.problem}. Then press Reset.")


@solara.component
def Page() -> None:
    inputs = solara.use_memo(CONTROLS.inputs, [])
    model = solara.use_memo(lambda: Explored(**{k: v["value"] for k, v in inputs.items()}), [])
    solara.Title(CONTROLS.scenario.title)
    solara.Style(Path(__file__).with_name("dashboard.css").read_text())
    SolaraViz(
        model,
        components=[View],
        model_params=inputs,
        name=CONTROLS.scenario.title,
        play_interval=50,
    )
