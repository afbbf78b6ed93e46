"""What a worker does."""

import contextlib
import time
from dataclasses import replace
from typing import Any

from ...environments import Setting, Simulation
from ...environments.engine.lookout import MANY_USERS
from ...environments.native import is_compiled
from ...environments.support.copies import fresh
from ...environments.support.streams import global_randomness
from ...policies import Policy
from ..definition.cell import Cell
from .episodes import run_episode
from .jobs import Harvest, Slice
from .outcome import Failure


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


def code_path(cell: Cell) -> tuple[Any, ...]:
    """Cells with the same path run the same machine code."""
    kind, agents = cell.policy.kind, cell.point.agents
    crowd = agents and tuple(agents.classes)
    return kind if is_compiled(kind) else None, crowd, repr(_parts(cell.point.setting))


def compile_for(cells: list[Cell], index: int) -> None:
    """Compile a cell's machine code on a tiny world, so that no two workers do so at once."""
    cell = cells[index]
    tiny = Setting.of(epochs=1, ads=2, **_parts(cell.point.setting))
    # A real episode reports any fault, with its place.
    with contextlib.suppress(Exception, SystemExit), global_randomness(0):
        recipe, agents = fresh((cell.policy, cell.point.agents), 0)
        if agents:  # Their attributes may depend on the world.
            Cell(replace(cell.point, agents=agents), recipe).model(0, collect=False).prepare()
        else:
            policy = recipe.make() if is_compiled(recipe.kind) else _Uncompiled()
            Simulation(tiny.episode(), policy).prepare()


def _parts(setting: Setting) -> dict[str, Any]:
    """The plainest tables that give the scheduler the same collaborators."""
    cascade, schedule = setting.cascade, setting.schedule
    return {
        "network": {"followers": MANY_USERS if setting.network.size()[0] >= MANY_USERS else 2},
        "cascade": {"hops": min(cascade.most_hops, 2), "chance": 1 if cascade.chance == 1 else 0.5},
        "schedule": {
            "budget": None if schedule.budget is None else 1,
            "delay": min(schedule.longest_wait, 1),
        },
    }


class _Uncompiled(Policy):
    def choose(self, user: int, epoch: int) -> int:
        return 0
