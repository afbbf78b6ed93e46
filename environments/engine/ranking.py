"""Takes users from the best score down, without sorting those who are never taken."""

import numpy as np

from ..native import compiled


@compiled
class Ranking:
    """A binary heap of users. Of equal scores, the greater `tie` comes first."""

    def __init__(self, users: int) -> None:
        self.heap = np.zeros(users, np.int64)
        self.score, self.tie = np.zeros((2, users))
        self.size = 0

    def clear(self) -> None:
        self.size = 0

    def add(self, user: int, score: float, tie: float) -> None:
        self.heap[self.size], self.score[user], self.tie[user] = user, score, tie
        self.size += 1

    def settle(self) -> None:
        """Call it between adding and taking."""
        for place in range(self.size // 2 - 1, -1, -1):
            self.sink(place)

    def take(self) -> int:
        best = self.heap[0]
        self.size -= 1
        self.heap[0] = self.heap[self.size]
        self.sink(0)
        return best

    def sink(self, place: int) -> None:
        user = self.heap[place]
        while 2 * place + 1 < self.size:
            child = 2 * place + 1
            if child + 1 < self.size:
                child += self.beats(self.heap[child + 1], self.heap[child])
            if not self.beats(self.heap[child], user):
                break
            self.heap[place], place = self.heap[child], child
        self.heap[place] = user

    def beats(self, one: int, other: int) -> bool:
        is_tied = self.score[one] == self.score[other]
        return (self.score[one] > self.score[other]) | (is_tied & (self.tie[one] > self.tie[other]))
