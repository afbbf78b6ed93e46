"""What a worker does, and the parcel of cells that it does it on."""

import contextlib
import sys
import time
from typing import NamedTuple

import cloudpickle

from ...environments import InputError, Setting, Simulation
from ...environments.engine.audience import RateAudience
from ...environments.native import is_compiled
from ...environments.support.fingerprint import Walk
from ...environments.support.origins import PACKAGE
from ...policies import Policy
from ..definition.cell import Cell, engine_version
from .episodes import run_episode
from .jobs import Harvest, Slice
from .outcome import Failure


class Parcel(NamedTuple):
    """Cells with their graphs, rates and the user's code, for a worker that shares no disk."""

    engine: str
    content: bytes

    @classmethod
    def of(cls, cells: list[Cell]) -> "Parcel":
        points, recipes = {cell.point for cell in cells}, {cell.policy for cell in cells}
        code = [
            (p.setting.network.identity(), p.setting.clicks.identity(), p.users, p.probes)
            for p in points
        ]
        names = Walk([code, [recipe.identity() for recipe in recipes]]).modules
        names -= {"__main__", *cloudpickle.list_registry_pickle_by_value()}
        modules = [sys.modules[name] for name in names if name in sys.modules]
        with contextlib.ExitStack() as stack:
            for module in modules:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
            try:
                return cls(engine_version(), cloudpickle.dumps(cells))
            except (TypeError, cloudpickle.pickle.PicklingError) as error:
                raise InputError(
                    f"the scenario cannot be sent to workers ({error}); use one worker"
                ) from error

    def open(self) -> list[Cell]:
        if self.engine != engine_version():
            raise InputError(
                f"a worker has {PACKAGE} {engine_version()}, not {self.engine}; match them"
            )
        return cloudpickle.loads(self.content)


def run_slices(cells: list[Cell], task: list[Slice]) -> list[Harvest]:
    return [_run_slice(cells[piece.job], piece) for piece in task]


def _run_slice(cell: Cell, piece: Slice) -> Harvest:
    started = time.perf_counter()
    outcomes, failure = [], None
    for episode in piece.episodes:
        try:
            outcomes.append(run_episode(cell, episode))
        except (Exception, SystemExit) as error:
            failure = Failure.of(episode, error)
            break
    return Harvest(piece, outcomes, failure, time.perf_counter() - started)


def code_path(cell: Cell) -> tuple[type | None, bool]:
    """Cells with the same path run the same machine code."""
    kind = cell.policy.kind
    return kind if is_compiled(kind) else None, cell.point.users is not None


def compile_for(cells: list[Cell], index: int) -> None:
    """Compile a cell's machine code on a tiny world, so that no two workers do so at once."""
    compiled_class, has_agents = code_path(cells[index])
    # A real episode reports any fault, with its place.
    with contextlib.suppress(Exception):
        episode = Setting.of(epochs=1, ads=2, network={"followers": 1}).episode()
        audience = (
            _Uncompiled(episode.network, episode.rates, episode.active) if has_agents else None
        )
        policy = cells[index].policy.make() if compiled_class else Policy()
        Simulation(episode, policy, audience).prepare()


class _Uncompiled(RateAudience):
    pass
