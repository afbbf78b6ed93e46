"""The Solara page. SolaraViz's own buttons would run two steps at once, and lose errors."""

import itertools
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import solara
import solara.lab

from .controls import DEFAULT_SCENARIO, SCENARIO_VARIABLE, Control, first_load
from .panels import Panels
from .player import Player, View

SCENARIO = first_load(os.environ.get(SCENARIO_VARIABLE, DEFAULT_SCENARIO))
STYLE = Path(__file__).with_name("dashboard.css").read_text()
_CHANGES = itertools.count(1)


@solara.component
def Page() -> None:
    _, set_change = solara.use_state(0)
    player = solara.use_memo(lambda: Player(SCENARIO, lambda: set_change(next(_CHANGES))), [])

    def start() -> Callable[[], None]:
        player.start()
        return player.close

    solara.use_effect(start, [])
    view = player.view
    solara.Title(view.controls.scenario.title)
    solara.Style(STYLE)
    with solara.AppBar():
        solara.lab.ThemeToggle()
    with solara.Sidebar():
        Sidebar(player, view)
    with solara.Div(classes=["news"]):
        if view.problem:
            solara.Error(f"{view.problem}. Then press Reset.")
        if view.edited:
            solara.Warning(f"Edited: {', '.join(view.edited)}. Press Reset to run the new version.")
    if view.screen:
        Panels(view.screen)


@solara.component
def Sidebar(player: Player, view: View) -> None:
    # Only what the user changed, so that the rest follows an edit of the scenario.
    chosen = solara.use_reactive(dict[str, str]())
    epochs = solara.use_reactive(1, on_change=partial(setattr, player, "epochs_in_a_step"))

    def choose(name: str, value: str) -> None:
        chosen.value = chosen.value | {name: value}

    with solara.Card("Run"):
        with solara.Row(justify="space-between"):
            solara.Button("Reset", lambda: player.reset(chosen.value), color="primary")
            label, is_stuck = "Pause" if view.is_playing else "Play", not view.can_step
            solara.Button(label, player.play_or_pause, color="primary", disabled=is_stuck)
            solara.Button(
                "Step", player.step, color="primary", disabled=is_stuck or view.is_playing
            )
        solara.Text(view.activity, classes=["activity"])
        solara.Text(f"Epochs in a step: {epochs.value}")
        solara.SliderInt("", epochs, min=1, max=100, thumb_label=False)
    with solara.Card("World"):
        for name, control in view.controls.by_name.items():
            _input(control, chosen.value.get(name, control.default), partial(choose, name))


def _input(control: Control, value: str, on_value: Callable[[str], None]) -> None:
    if control.options:
        solara.Select(control.label, control.options, value, on_value)
    else:
        solara.InputText(control.label, value, on_value, continuous_update=True)
