"""What the buttons do. They only leave wishes for one thread, which alone touches the model."""

import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ...environments import InputError
from ...environments.native import place_of
from ..definition.scenario import Scenario
from .controls import Controls, world_of
from .screen import Screen, Studio
from .watch import Watch

SECONDS_BETWEEN_STEPS = 0.05
SECONDS_BETWEEN_LOOKS = 1.0
BUILDING, COMPILING = "Building the world…", "Compiling; the first time takes some seconds…"


class View(NamedTuple):
    """All that the page shows. It never changes, so it can be drawn while the model runs."""

    controls: Controls
    screen: Screen | None = None
    activity: str = BUILDING
    problem: str = ""
    edited: tuple[str, ...] = ()
    is_playing: bool = False
    can_step: bool = True


class Player:
    """Calls `on_change`, from any thread, when there may be a new `view`."""

    def __init__(self, scenario: Scenario, on_change: Callable[[], None]) -> None:
        self.view = View(Controls(scenario))
        self.epochs_in_a_step = 1
        self._on_change = on_change
        self._wishes = threading.Condition()
        self._reset_to: dict[str, str] | None = {}
        self._epochs_owed = 0
        self._is_closed = False
        self._watch: Watch | None = None
        self._studio = Studio()

    def start(self) -> None:
        # A daemon, so that no epoch keeps Ctrl-C waiting.
        threading.Thread(target=self._work, daemon=True).start()

    def close(self) -> None:
        with self._wishes:
            self._is_closed = True
            self._wishes.notify()

    def reset(self, chosen: dict[str, str]) -> None:
        with self._wishes:
            self._reset_to, self._epochs_owed = dict(chosen), 0
            self._wish(is_playing=False, can_step=True, activity=BUILDING)
        self._on_change()

    def play_or_pause(self) -> None:
        with self._wishes:
            self._epochs_owed = 0
            self._wish(is_playing=self.view.can_step and not self.view.is_playing)
        self._on_change()

    def step(self) -> None:
        with self._wishes:
            self._epochs_owed += self.epochs_in_a_step * self.view.can_step
            self._wishes.notify()

    def _wish(self, **changes: Any) -> None:
        self.view = self.view._replace(**changes)
        self._wishes.notify()

    def _show(self, **changes: Any) -> None:
        with self._wishes:
            if self._reset_to is None:  # Or else it is news of a run that is being replaced.
                self.view = self.view._replace(**changes)
        self._on_change()

    def _work(self) -> None:
        while not self._is_closed:
            with self._wishes:
                pause = SECONDS_BETWEEN_STEPS if self.view.is_playing else SECONDS_BETWEEN_LOOKS
                if self._reset_to is None and not (self._epochs_owed and self.view.can_step):
                    self._wishes.wait(pause)
                chosen, self._reset_to = self._reset_to, None
                if self.view.is_playing:
                    self._epochs_owed = self.epochs_in_a_step
            try:
                if chosen is not None:
                    self._build(chosen)
                elif self._watch and self._epochs_owed and self.view.can_step:
                    self._run(self._watch)
                self._show(edited=self.view.controls.scenario.edited_files())
            except (Exception, SystemExit) as error:
                self._stop(problem=_explain(error, self.view.controls.scenario), activity="")

    def _build(self, chosen: dict[str, str]) -> None:
        self._watch = None
        controls = Controls(self.view.controls.scenario.up_to_date())
        self._show(controls=controls, problem="", edited=())
        cell = controls.cell(**chosen)
        watch = Watch(cell)
        self._studio.begin(watch, controls.curve_name(cell), world_of(cell))
        self._show(screen=self._studio.draw(), activity=COMPILING)
        watch.prepare()
        self._watch = watch
        self._show(activity="")

    def _run(self, watch: Watch) -> None:
        self._show(activity="" if self.view.is_playing else "Running…")
        try:
            while watch.model.running and self._take_an_epoch():
                watch.step()
        finally:
            self._show(screen=self._studio.draw(), activity="")
        if not watch.model.running:
            self._stop()

    def _take_an_epoch(self) -> bool:
        with self._wishes:
            is_owed = self._epochs_owed > 0 and self._reset_to is None and not self._is_closed
            self._epochs_owed -= is_owed
            return is_owed

    def _stop(self, **changes: Any) -> None:
        self._show(is_playing=False, can_step=False, **changes)


def _explain(error: BaseException, scenario: Scenario) -> str:
    """With the innermost line of the user's. Compiled code has put that in the message."""
    if isinstance(error, InputError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = {Path(path).absolute() for path in scenario.inputs.reads}
    places = [place_of(f.filename, f.lineno or 0) for f in frames if Path(f.filename) in own]
    places = getattr(error, "__notes__", places[-1:])
    return f"{type(error).__name__}: {error}" + "".join(f" ({place})" for place in places)
