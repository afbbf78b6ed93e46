"""What is left to compute, cut into tasks of even length, and saved as the tasks return."""

import warnings
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...environments.support.reads import are_current
from ..definition.cell import Cell
from ..storage.journal import JOURNAL, Damaged, Journal
from .identity import identify
from .outcome import Failure, Outcome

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
    key: str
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
    def __init__(self, cells: list[Cell], journal: Journal) -> None:
        self.journal = journal
        self._cells = [cell for cell in cells if not cell.objection]
        self.keys, doubtful = identify(self._cells)
        self._failures: dict[str, Failure] = {}
        wanted: dict[str, Job] = {}
        for cell in self._cells:
            key = self.keys[cell]
            if cell.fault:
                self._failures[key] = Failure.of(0, cell.fault)
            else:
                wanted.setdefault(key, Job(cell, key)).saved[cell.point.episodes] = 0
        for job in wanted.values():
            self._resume(job, job.key in doubtful)
        self.all = [job for job in wanted.values() if job.plan()]
        self.episodes = sum(job.end - job.start for job in self.all)
        self.work = sum((job.end - job.start) * job.cell.work for job in self.all)
        self.done = 0.0
        self._waiting = deque(range(len(self.all)))
        self._pace: dict[str, float] = {}

    def _resume(self, job: Job, is_doubtful: bool) -> None:
        """Count what the journal has of a job, or discard that if it cannot be trusted."""
        try:
            tallies = self.journal.verified_tallies(job.key)
        except Damaged:
            message = f"{JOURNAL} was damaged where it held {job.cell.name}, which runs again"
            warnings.warn(message, stacklevel=1)
            self.journal.forget(job.key)
            return
        if is_doubtful and tallies:
            message = "{} runs again, since your code may read what cannot be followed"
            warnings.warn(message.format(job.cell.policy.label), stacklevel=1)
        is_stale = is_doubtful or not all(are_current(tally.reads) for tally in tallies)
        # A measure that failed is tried again, as a policy is, once its cell is complete.
        if is_stale or any(tally.faults and tally.count in job.saved for tally in tallies):
            self.journal.forget(job.key)
            return
        for goal in job.saved:
            job.saved[goal] = max((t.count for t in tallies if t.count <= goal), default=0)

    def failures(self) -> dict[Cell, Failure]:
        """The cells that lack an episode because it failed."""
        found = ((cell, self._failures.get(self.keys[cell])) for cell in self._cells)
        return {cell: f for cell, f in found if f and f.episode < cell.point.episodes}

    def fail(self, job: Job, failure: Failure) -> None:
        self._failures[job.key] = min(failure, self._failures.get(job.key, failure))

    def has_failed(self, job: Job) -> bool:
        return job.key in self._failures

    def wants(self, piece: Slice) -> bool:
        """False for episodes that come after one that failed."""
        failure = self._failures.get(self.all[piece.job].key)
        return failure is None or piece.episodes[0] < failure.episode

    def give_up(self, reason: str, jobs: Iterable[Job]) -> None:
        """Fail those of the jobs that are unfinished, at the first episode that they lack."""
        for job in jobs:
            if job.start < job.end:
                failure = self._failures.get(job.key, Failure(0, reason, reason))
                self.fail(job, failure._replace(episode=job.start))

    def next_task(self) -> list[Slice]:
        """A share of a long cell, or many short cells. Empty once all has been handed out."""
        task: list[Slice] = []
        seconds = SECONDS_PER_TASK
        while self._waiting:
            job = self.all[self._waiting[0]]
            left = job.end - job.sent
            if not left or self.has_failed(job):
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
                self.fail(job, failure)
            else:
                self._pace[job.cell.policy.name] = (
                    max(seconds, 1e-6) / len(episodes) / job.cell.work
                )
        self.journal.commit()

    def _save_in_order(self, job: Job) -> None:
        """Episodes join the curves in order, so one that comes early waits for the others."""
        if job.start not in job.early:
            return
        key, saved = job.key, job.start
        tally = self.journal.tally(key, saved)
        replaced = 0 if saved in job.saved else saved
        while outcome := job.early.pop(tally.count, None):
            self.journal.add_episode(key, tally.count, outcome)
            tally.add(outcome)
            if tally.count in job.saved or tally.count not in job.early:
                self.journal.save_tally(key, tally, tally.count in job.saved, replaces=replaced)
        job.start = tally.count
