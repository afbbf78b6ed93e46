"""How far ahead of the impressions the policy is asked for its choices."""

from typing import Protocol

import numpy as np

from ..native import apart, compiled
from ..world import World


class Chooser(Protocol):
    users: np.ndarray

    def choose(self, user: int, turn: int, end: int, epoch: int, key: int) -> None:
        """Get the choice for one turn, and keep it."""


@compiled
class OneByOne:
    def ask(self, chooser: Chooser, turn: int, end: int, epoch: int, key: int) -> int:
        """Get the choices that no pending impression can change, and return the turn after them."""
        chooser.choose(chooser.users[np.uint64(turn)], turn, end, epoch, key)
        return turn + 1


@compiled
class InBatches:
    """For separate users, up to the next who can start a cascade.

    A processor overlaps choices that are made back to back, which saves a fifth of the time.
    """

    def __init__(self, world: World) -> None:
        self.has_followers = world.network.has_followers

    @apart  # So that this loop and the scheduler's each have all the registers.
    def ask(self, chooser: Chooser, turn: int, end: int, epoch: int, key: int) -> int:
        while True:  # With the test at its end, the compiler lifts more out of the loop.
            user = chooser.users[np.uint64(turn)]
            chooser.choose(user, turn, end, epoch, key)
            turn += 1
            if self.has_followers[user] or turn == end:
                return turn
