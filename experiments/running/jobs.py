"""What is left to compute, cut into tasks of even length, and saved as the tasks return."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ..definition.cell import Cell
from .outcome import Failure, Outcome

if TYPE_CHECKING:
    from ..storage.journal import Journal

SECONDS_PER_TASK = 0.25
# Until a policy has been timed, it is taken to be slow.
FIRST_SECONDS_PER_IMPRESSION = 2e-5


class Slice(NamedTuple):
    """Consecutive episodes of one job."""

    job: int
    episodes: range


class Harvest(NamedTuple):
    """What came of a slice. It stops at the first failure."""

    slice: Slice
    outcomes: list[Outcome]
    failure: Failure | None
    seconds: float


@dataclass
class Job:
    """The episodes of one cell's key, which several cells may want in different numbers."""

    cell: Cell
    saved: dict[int, int] = field(default_factory=dict)
    """For each number of episodes wanted, how many the journal had at the outset."""
    start: int = 0
    sent: int = 0
    end: int = 0
    early: dict[int, Outcome] = field(default_factory=dict)

    def plan(self) -> bool:
        """Settle the episodes to compute, and say whether there are any."""
        lacking = {goal: count for goal, count in self.saved.items() if count < goal}
        self.start = self.sent = min(lacking.values(), default=0)
        self.end = max(lacking, default=0)
        return bool(lacking)


class Jobs:
    def __init__(self, cells: Iterable[Cell], journal: Journal) -> None:
        self.journal = journal
        self._failures: dict[str, Failure] = {}
        self._cells = list(cells)
        wanted: dict[str, Job] = {}
        for cell in self._cells:
            if not cell.objection:
                goal = cell.point.episodes
                job = wanted.setdefault(cell.key, Job(cell))
                tally = journal.tally(cell.key, goal)
                job.saved[goal] = tally.count
                # A measure that failed is tried again, as a policy is, unless that would undo
                # the progress of an interrupted run.
                if tally.faults and tally.count == goal:
                    journal.forget(cell.key)
                    job.saved = dict.fromkeys(job.saved, 0)
        self.all = [job for job in wanted.values() if job.plan()]
        self.episodes = sum(job.end - job.start for job in self.all)
        self.work = sum((job.end - job.start) * job.cell.work for job in self.all)
        self.done = 0.0
        self._waiting = deque(range(len(self.all)))
        self._pace: dict[str, float] = {}

    def failures(self) -> dict[Cell, Failure]:
        """The cells that lack an episode because it failed."""
        found = ((cell, self._failures.get(cell.key)) for cell in self._cells)
        return {cell: f for cell, f in found if f and f.episode < cell.point.episodes}

    def next_task(self) -> list[Slice]:
        """A share of a long cell, or many short cells. Empty once all has been handed out."""
        task: list[Slice] = []
        seconds = SECONDS_PER_TASK
        while self._waiting:
            job = self.all[self._waiting[0]]
            left = job.end - job.sent
            if not left or job.cell.key in self._failures:
                self._waiting.popleft()
                continue
            each = job.cell.work * self._pace.get(
                job.cell.policy.name, FIRST_SECONDS_PER_IMPRESSION
            )
            count = min(left, int(seconds / each))
            if count < 1 and task:
                break
            count = max(count, 1)
            task.append(Slice(self._waiting[0], range(job.sent, job.sent + count)))
            job.sent += count
            seconds -= count * each
        return task

    def save(self, harvests: list[Harvest]) -> None:
        for (index, episodes), outcomes, failure, seconds in harvests:
            job = self.all[index]
            self.done += len(episodes) * job.cell.work
            job.early.update(zip(episodes, outcomes, strict=False))
            self._save_in_order(job)
            if failure:
                self._failures[job.cell.key] = min(
                    failure, self._failures.get(job.cell.key, failure)
                )
            else:
                self._pace[job.cell.policy.name] = (
                    max(seconds, 1e-6) / len(episodes) / job.cell.work
                )
        self.journal.commit()

    def _save_in_order(self, job: Job) -> None:
        """Episodes join the curves in order, so one that comes early waits for the others."""
        if job.start not in job.early:
            return
        key, saved = job.cell.key, job.start
        tally = self.journal.tally(key, saved)
        replaced = 0 if saved in job.saved else saved
        while outcome := job.early.pop(tally.count, None):
            self.journal.add_episode(key, tally.count, outcome)
            tally.add(outcome)
            if tally.count in job.saved or tally.count not in job.early:
                self.journal.save_tally(key, tally, tally.count in job.saved, replaces=replaced)
        job.start = tally.count
