"""A cell's curves, as running means over its first episodes, and the files that those read."""

import json
import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from ...environments import MeasureError
from ...environments.engine.measures import CURVES
from ...environments.engine.probes import check_count
from ...environments.support.reads import Reads, merge
from ..running.outcome import Column, Failure, Outcome
from ..statistics import RunningMean


@dataclass
class Tally:
    """A measure that failed in any episode has no columns: the rest would be a biased sample."""

    count: int = 0
    curves: RunningMean = field(default_factory=lambda: RunningMean.empty((0, len(CURVES))))
    own: dict[Column, RunningMean] = field(default_factory=dict)
    faults: dict[str, Failure] = field(default_factory=dict)
    reads: Reads = field(default_factory=dict)
    depths: RunningMean = field(default_factory=lambda: RunningMean.empty((0, 2)))

    def add(self, outcome: Outcome) -> None:
        if not self.count:
            self.curves = RunningMean.empty(outcome.curves.shape)
        self.curves.add(outcome.curves)
        if outcome.depths is not None:
            self.depths = self.depths if self.count else RunningMean.empty(outcome.depths.shape)
            self.depths.add(outcome.depths)
        if outcome.own or outcome.faults:
            self._add_own(outcome)
        merge(self.reads, outcome.reads)
        self.count += 1

    def _add_own(self, outcome: Outcome) -> None:
        for column, values in outcome.own.items():
            self.own.setdefault(column, RunningMean.empty(values.shape)).add(values)
        for label, fault in outcome.faults.items():
            self.faults.setdefault(label, fault)
        for label, names in Counter(label for label, _ in self.own).items():
            try:
                check_count(label, names)
            except MeasureError as error:
                self.faults.setdefault(label, Failure.of(self.count, error.with_traceback(None)))
        self.own = {key: mean for key, mean in self.own.items() if key[0] not in self.faults}

    def to_bytes(self) -> bytes:
        """A line of JSON, then the sums."""
        means = [self.curves, self.depths, *self.own.values()]
        header = [
            self.count,
            list(self.own),
            self.faults,
            self.reads,
            [mean.sums.shape for mean in means],
        ]
        sums = (mean.sums.astype("<f8").tobytes() for mean in means)
        return b"".join([json.dumps(header).encode(), b"\n", *sums])

    @classmethod
    def from_bytes(cls, content: bytes) -> Tally:
        header, _, rest = content.partition(b"\n")
        count, columns, faults, reads, shapes = json.loads(header)
        sums, means = np.frombuffer(rest, "<f8").copy(), []
        for shape in shapes:
            means.append(RunningMean(sums[: math.prod(shape)].reshape(shape)))
            sums = sums[math.prod(shape) :]
        curves, depths, *own = means
        failures = {label: Failure(*fault) for label, fault in faults.items()}
        return cls(
            count, curves, dict(zip(map(tuple, columns), own, strict=True)), failures, reads, depths
        )
