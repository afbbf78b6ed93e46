"""Finds the cell that killed a worker, so that the others lose nothing."""

from collections import defaultdict, deque

from .jobs import Jobs, Slice
from .outcome import Failure

# Each crash takes seconds to trace, so a policy that keeps crashing is not tried everywhere.
MOST_CRASHES = 3
_CRASHED = "its worker process died, from a crash in its code or for lack of memory"


class Inquest:
    """Whatever was under way at a crash runs again, each slice alone. One that crashes so fails."""

    def __init__(self, jobs: Jobs) -> None:
        self.jobs = jobs
        self.suspects: deque[Slice] = deque()
        self.on_trial: Slice | None = None
        self.crashed_jobs: defaultdict[str, set[int]] = defaultdict(set)

    @property
    def is_open(self) -> bool:
        return bool(self.suspects or self.on_trial)

    def next_suspect(self) -> Slice | None:
        """Call it only while nothing else runs, or while the inquest is closed."""
        self.on_trial = None
        while self.suspects and not self.on_trial:
            suspect = self.suspects.popleft()
            if self.jobs.wants(suspect):
                self.on_trial = suspect
        return self.on_trial

    def note_crash(self, task: list[Slice]) -> None:
        if task != [self.on_trial]:
            self.suspects.extend(task)
            return
        index, episodes = task[0]
        if len(episodes) > 1:
            half = len(episodes) // 2
            self.suspects.extendleft([Slice(index, episodes[half:]), Slice(index, episodes[:half])])
            return
        culprit = self.jobs.all[index]
        self.jobs.fail(culprit, Failure(episodes[0], _CRASHED, _CRASHED))
        label = culprit.cell.policy.label
        self.crashed_jobs[label].add(index)
        if len(self.crashed_jobs[label]) == MOST_CRASHES:
            theirs = (job for job in self.jobs.all if job.cell.policy.label == label)
            self.jobs.give_up(
                f"not tried, as {label} killed workers at {MOST_CRASHES} other points", theirs
            )
