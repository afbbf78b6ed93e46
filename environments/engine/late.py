"""Holds outcomes back from a policy, which needs no change for it."""

from collections import deque
from typing import Any

import numpy as np

from ..native import Foreign, compiled
from ..world import World, is_bidding

OUTCOME_BYTES = 16
CHUNK = 4096
_END_OF_EPOCH = -1


def held_back(policy: Any, world: World) -> Late:
    return (_LateBidder if is_bidding(policy, world) else Late)(policy, world)


@compiled
class Late:
    """Stands in for a policy. Outcomes reach it in their order, just before a `begin_epoch`."""

    def __init__(self, policy: Any, world: World) -> None:
        self.policy, self.world = policy, world
        self.queue = _Queue()
        self.oldest = 1

    def begin_epoch(self, epoch: int) -> None:
        if epoch > 1:
            self.queue.put(0, 0, _END_OF_EPOCH, 0)
        while self.world.known_by(self.oldest) <= epoch:
            user, ad, kind, reward = self.queue.take()
            while kind != _END_OF_EPOCH:
                self.policy.observe(user, ad, kind % 2 == 1, kind // 2, reward)
                user, ad, kind, reward = self.queue.take()
            self.oldest += 1
        self.policy.begin_epoch(epoch)

    def choose(self, user: int, epoch: int) -> int:
        return self.policy.choose(user, epoch)

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.queue.put(user, ad, 2 * how + clicked, reward)


@compiled
class _LateBidder(Late):
    def priority(self, user: int, epoch: int) -> float:
        return self.policy.priority(user, epoch)


@compiled
class _Queue:
    """Rows of four numbers. Compiled code cannot grow an array, so Python keeps the middle."""

    def __init__(self) -> None:
        self.back, self.front = np.empty((CHUNK, 4), np.int32), np.empty((CHUNK, 4), np.int32)
        self.filled = self.taken = self.ready = self.chunks = 0
        middle = _Middle(self.back, self.front)
        self.middle: Any = Foreign(store=(middle.store, None), fetch=(middle.fetch, None))

    def put(self, user: int, ad: int, kind: int, reward: int) -> None:
        if self.filled == CHUNK:
            self.middle.store()
            self.filled, self.chunks = 0, self.chunks + 1
        row = self.back[np.uint64(self.filled)]
        row[0], row[1], row[2], row[3] = user, ad, kind, reward
        self.filled += 1

    def take(self) -> tuple[int, int, int, int]:
        if self.taken == self.ready:
            self.refill()
        row = self.front[np.uint64(self.taken)]
        self.taken += 1
        return row[0], row[1], row[2], row[3]

    def refill(self) -> None:
        if self.chunks:
            self.middle.fetch()
            self.ready, self.chunks = CHUNK, self.chunks - 1
        else:
            for cell in range(4 * self.filled):
                self.front.flat[cell] = self.back.flat[cell]
            self.ready, self.filled = self.filled, 0
        self.taken = 0


class _Middle:
    def __init__(self, back: np.ndarray, front: np.ndarray) -> None:
        self.back, self.front = back, front
        self.chunks: deque[np.ndarray] = deque()

    def store(self) -> None:
        self.chunks.append(self.back.copy())

    def fetch(self) -> None:
        self.front[:] = self.chunks.popleft()
