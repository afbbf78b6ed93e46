"""What a worker does."""

import contextlib
import time

from ...environments import Setting, Simulation
from ...environments.engine.audience import RateAudience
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


def code_path(cell: Cell) -> tuple[type | None, bool]:
    """Cells with the same path run the same machine code."""
    kind = cell.policy.kind
    return kind if is_compiled(kind) else None, cell.point.users is not None


def compile_for(cells: list[Cell], index: int) -> None:
    """Compile a cell's machine code on a tiny world, so that no two workers do so at once."""
    compiled_class, has_agents = code_path(cells[index])
    # A real episode reports any fault, with its place.
    with contextlib.suppress(Exception, SystemExit):
        episode = Setting.of(epochs=1, ads=2, network={"followers": 1}).episode()
        audience = _Uncompiled(episode) if has_agents else None
        policy = fresh(cells[index].policy, 0).make() if compiled_class else Policy()
        with global_randomness(0):
            Simulation(episode, policy, audience).prepare()


class _Uncompiled(RateAudience):
    pass
