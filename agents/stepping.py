"""What surrounds a step, even one that a subclass overrides: a lock, and the collection of data."""

import math
import threading
from typing import Any, NoReturn

import mesa
import numpy as np

from ..environments import InputError
from .collector import Collector, add_measures, drop_rows, rows_in

MOST_IDLE_STEPS = 10_000


class SteppedModel(mesa.Model):
    """Takes one step at a time, and collects one row of data after each.

    Where nobody could tell, a step may do the work of up to `_steps_wanted`, and `_count_steps`.
    """

    steps: int
    time: float

    def __init__(self, rng: int, collect: bool) -> None:
        # Mesa wraps what it finds under this name, and schedules it.
        self.__dict__["step"] = self._step_and_collect
        super().__init__(rng=rng)
        self._mesa_step, self.__dict__["step"] = self.step, self._step_alone
        self._lock = _Lock()
        self._steps_wanted = 1.0  # Always a float, or compiled agents would be compiled again.
        self._idle_steps = 0
        # Of a collector that is not ours, during a step. A number that came and went would have
        # compiled agents compiled again.
        self._rows_before_step: list[int] = []
        self._collects = collect

    @property
    def is_over(self) -> bool:
        """Whether further steps do nothing."""
        raise NotImplementedError

    def _check_can_step(self) -> None:
        """Raise before Mesa counts a step. After an error, it would skip the next in silence."""
        raise NotImplementedError

    def run_model(self) -> None:
        """Step until the model stops running."""
        self.run_steps(math.inf)

    def run_steps(self, steps: float) -> None:
        """Take that many steps, unless the model stops first. It is faster than a loop."""
        goal = self.steps + steps
        while self.running and self.steps < goal and not self.is_over:
            with self._lock.held:
                self._steps_wanted = (
                    1.0 if self._is_watched() else max(1.0, float(goal - self.steps))
                )
                try:
                    self.step()
                finally:
                    self._steps_wanted = 1.0

    def __copy__(self) -> NoReturn:
        raise TypeError("a shallow copy would step the original; use copy.deepcopy")

    def _is_watched(self) -> bool:
        collector = self.datacollector
        has_reporters = self._collects and not (type(collector) is Collector and collector.is_bare)
        has_events = len(self._event_list) > 1  # Besides the one for the next step.
        has_observers = any(self.subscribers.values())
        return has_reporters or has_events or has_observers or self.step != self._step_alone

    def _count_steps(self, totals: np.ndarray) -> None:
        """This step did the work of others before it, after which these were the totals."""
        if self._collects:
            self.datacollector.add_rows(self.steps, totals)
        self.steps += len(totals)
        self.time += len(totals)

    def _step_alone(self) -> None:
        with self._lock.held:  # SolaraViz starts a step while one that it paused is still running.
            if self.is_over:
                self.running = False
                return
            self._check_can_step()
            if self._collects and not self.steps and not rows_in(self.datacollector):
                self._collect()
            before = self.steps
            self._mesa_step()
            if self.steps > before + 1:
                self.time += self.steps - before - 1  # Mesa has put it back.

    def _step_and_collect(self) -> None:
        if self.is_over:
            return
        # Another collector would keep a second row if the subclass collects too.
        rows = None if isinstance(self.datacollector, Collector) else rows_in(self.datacollector)
        self._rows_before_step[:] = [] if rows is None else [rows]
        self._idle_steps += 1
        if self._idle_steps > MOST_IDLE_STEPS:
            raise InputError(
                f"{MOST_IDLE_STEPS:,} steps in a row ran no epoch; call super().step() in "
                f"{type(self).__name__}.step, or override step_agents in its place"
            )
        type(self).step(self)
        if self.is_over:
            self.running = False  # Whatever a subclass made of it.
        self._rows_before_step.clear()
        if self._collects:
            self._collect(has_row=rows is not None and rows_in(self.datacollector) > rows)

    def _begin_epoch(self) -> None:
        """A row that a subclass has collected so far in this step would be an epoch behind."""
        self._idle_steps = 0
        if self._collects and self._rows_before_step:
            drop_rows(self.datacollector, self._rows_before_step[0], self.time)

    def _collect(self, has_row: bool = False) -> None:
        if not has_row:
            self.datacollector.collect(self)
        if not isinstance(self.datacollector, Collector):
            add_measures(self.datacollector, self)


class _Lock:
    """One that a copy of its owner gets anew."""

    def __init__(self) -> None:
        self.held = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Lock, ()
