"""Runs one episode of a cell, and takes its measures."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...environments import InputError, MeasureError, Simulation
from ...environments.engine.probes import POLICY, WORLD, check_count, take_numbers
from ...environments.randomness import Keys
from ...environments.support.copies import fresh
from ...environments.support.reads import watching
from ...environments.support.streams import global_randomness, undisturbed
from ...policies import Policy
from ..definition.cell import Cell
from .influencers import influencer_rows
from .outcome import Column, Failure, Outcome


def run_episode(cell: Cell, episode: int) -> Outcome:
    """The user's code runs as a fresh copy, so no episode sees what another one changed."""
    if not cell.has_user_code:
        return _run(cell, episode, [])
    point, key = cell.point, Keys.of(cell.point.setting.seed, episode).policy
    generators: list[Any] = []
    policy, agents, probes = fresh(
        (cell.policy, point.agents, point.probes), key, generators=generators
    )
    with watching() as reads, global_randomness(key):
        outcome = _run(
            Cell(replace(point, agents=agents, probes=probes), policy), episode, generators
        )
    return outcome._replace(reads=reads)


def _run(cell: Cell, episode: int, generators: list[Any]) -> Outcome:
    simulation, policy, advance_to = _start(cell, episode)
    ledger, readings = simulation.ledger, _Readings(episode)
    if probes := cell.point.probes:
        for place, epoch in enumerate(ledger.checkpoints.tolist()):
            advance_to(epoch)
            # Once for all the measures, which must not move a stream that the policy draws from.
            with global_randomness(simulation.episode.keys.agents + epoch), undisturbed(generators):
                for probe in probes:
                    read = partial(probe.read, simulation)
                    readings.take(probe.label, read, place, len(ledger.curves))
    advance_to(None)
    influencers = influencer_rows(simulation)
    depths = ledger.by_depth() if cell.point.setting.cascade.most_hops > 1 else None
    if cell.has_own_measures:
        readings.take(WORLD, simulation.extra_measures, 0, 1)
        readings.take(POLICY, partial(take_numbers, POLICY, policy.measures), 0, 1)
    return Outcome(
        ledger.totals.tolist(),
        ledger.curves,
        influencers,
        readings.own(),
        readings.faults,
        {},
        depths,
    )


def _start(cell: Cell, episode: int) -> tuple[Simulation, Policy, Callable[[int | None], None]]:
    """Also gives the function that runs up to an epoch or, with None, to the end."""
    if cell.point.agents is None:
        policy = cell.policy.make()
        simulation = Simulation(cell.point.setting.episode(episode, cell.point.common), policy)
        return (
            simulation,
            policy,
            lambda epoch: simulation.advance(epoch and epoch - simulation.epoch),
        )

    model = cell.model(episode, collect=False)
    if model.setting is not cell.point.setting:
        raise InputError(f"{type(model).__name__}.__init__ must pass its **kwargs on")

    def step_to(epoch: int | None) -> None:
        model.run_steps((epoch or model.setting.epochs) - model.steps)
        if model.running and model.epoch != model.steps:
            raise InputError(f"{type(model).__name__}.step must call super().step() once")
        if not model.running:
            model.ledger.close()

    return model.simulation, model.policy, step_to


class _Readings:
    """A measure that fails is asked no more, and what it gave before is dropped."""

    def __init__(self, episode: int) -> None:
        self.episode = episode
        self.series: dict[str, dict[str, np.ndarray]] = {}
        self.faults: dict[str, Failure] = {}

    def take(
        self, label: str, read: Callable[[], dict[str, float]], place: int, places: int
    ) -> None:
        if label in self.faults:
            return
        series = self.series.setdefault(label, {})
        try:
            for name, value in read().items():
                if name not in series:
                    series[name] = np.full(places, np.nan)
                series[name][place] = value
            check_count(label, len(series))
        except MeasureError as error:
            self.faults[label] = Failure.of(self.episode, error)
            series.clear()

    def own(self) -> dict[Column, np.ndarray]:
        named = self.series.items()
        return {(label, name): values for label, series in named for name, values in series.items()}
