"""Takes users from the best score down, without sorting those who are never taken."""

import numpy as np

from ..native import compiled, kernel

Entry = tuple[float, float, float]
"""A score, what breaks its ties, and the user."""


@compiled
class Ranking:
    """A binary heap. Of equal scores, the greater `tie` comes first."""

    def __init__(self, users: int) -> None:
        self.heap = np.zeros((users, 3))  # Scores move with their users, to spare look-ups.
        self.size = 0

    def clear(self) -> None:
        self.size = 0

    def add(self, user: int, score: float, tie: float) -> None:
        self.put(self.size, (float(score), tie, float(user)))
        self.size += 1

    def settle(self) -> None:
        """Call it between adding and taking."""
        for place in range(self.size // 2 - 1, -1, -1):
            self.sink(place, self.entry(place))

    def take(self) -> int:
        best = int(self.heap[0, 2])
        self.size -= 1
        self.sink(0, self.entry(self.size))
        return best

    def sink(self, place: int, entry: Entry) -> None:
        while 2 * place + 1 < self.size:
            child = 2 * place + 1
            if child + 1 < self.size:
                child += _beats(self.entry(child + 1), self.entry(child))
            if not _beats(self.entry(child), entry):
                break
            self.put(place, self.entry(child))
            place = child
        self.put(place, entry)

    def entry(self, place: int) -> Entry:
        row = self.heap[np.uint64(place)]
        return row[0], row[1], row[2]

    def put(self, place: int, entry: Entry) -> None:
        row = self.heap[np.uint64(place)]
        row[0], row[1], row[2] = entry


@kernel
def _beats(one: Entry, other: Entry) -> bool:
    return (one[0] > other[0]) | ((one[0] == other[0]) & (one[1] > other[1]))
