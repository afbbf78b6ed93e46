"""Who is there and who follows whom, as the users themselves change it."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..environments import Episode, InputError
from ..environments.engine.valuation import followed_lists
from ..environments.episode import Touched
from ..environments.native import Foreign, Visible


class Population(Visible):
    """Leaving counts at once. Follows wait for the model to take them, between epochs.

    Attributes
    ----------
    edits
        What users call. It runs in Python, whoever calls it.
    epoch, departures, follows_waiting
        Arrays of one number, which Python and machine code share even in the midst of a call.
    """

    changing = ("offsets", "followers", "followed_offsets", "followed")

    def __init__(self, episode: Episode, let_go: Callable[[int], None]) -> None:
        self.let_go = let_go
        self.active, self.is_influencer = episode.active, episode.network.is_influencer
        self.has_left = np.zeros(episode.world.users, bool)
        self.epoch, self.departures, self.follows_waiting = (
            np.zeros(1, np.int64) for _ in range(3)
        )
        self.weights_are_chances = episode.world.cascade.chance == "weights"
        self.every_ad = np.arange(episode.world.ads)
        self.leavers: list[int] = []
        self.follows: dict[tuple[int, int], float | None] = {}
        self.edits: Any = Foreign(
            follow=(self._follow, None),
            unfollow=(self._unfollow, None),
            remove=(self._remove, None),
        )
        self.move_to(episode)

    def move_to(self, episode: Episode) -> None:
        self.network = episode.network
        self.offsets, self.followers = episode.network.offsets, episode.network.followers
        self.followed_offsets, self.followed = episode.network.once(followed_lists)

    def followers_of(self, user: int) -> np.ndarray:
        return self.followers[self.offsets[user] : self.offsets[user + 1]]

    def followed_by(self, user: int) -> np.ndarray:
        return self.followed[self.followed_offsets[user] : self.followed_offsets[user + 1]]

    def take_follows(self) -> dict[tuple[int, int], float | None]:
        """The edits since the last call, as `Network.with_edits` takes them."""
        follows, self.follows, self.follows_waiting[0] = self.follows, {}, 0
        return follows

    def take_leavers(self) -> list[Touched]:
        """Those who left since the last call, as if an event had paused them."""
        if not self.leavers:
            return []
        users = np.zeros_like(self.has_left)
        users[self.leavers] = True
        self.leavers.clear()
        return [Touched(users, self.every_ad)]

    def _follow(self, follower: int, followed: int, weight: float) -> None:
        is_given = not math.isnan(weight)
        self._check("follow", follower, followed)
        if is_given and not self.network.has_usable_weights:
            raise InputError("the network has no usable weights; call follow() without one")
        if not is_given and followed in self.followed_by(follower):
            self.follows.pop((followed, follower), None)
        elif self.weights_are_chances and not 0 <= weight <= 1:
            raise InputError(
                "the weights are the cascade's chances; call follow(other, weight) with one "
                "from 0 to 1"
            )
        elif math.isinf(weight):
            raise InputError("a weight must be finite")
        elif weight <= 0:  # No tie, as in a file.
            self._unfollow(follower, followed)
        else:
            self.follows[followed, follower] = weight if is_given else 1.0
        self.follows_waiting[0] = len(self.follows)

    def _unfollow(self, follower: int, followed: int) -> None:
        self._check("unfollow", follower, followed)
        if followed in self.followed_by(follower):
            self.follows[followed, follower] = None
        else:
            self.follows.pop((followed, follower), None)
        self.follows_waiting[0] = len(self.follows)

    def _check(self, verb: str, follower: int, followed: int) -> None:
        if followed == follower or not 0 <= followed < len(self.has_left):
            raise InputError(f"{verb}() takes another user's agent; model.user(id) finds one")

    def _remove(self, user: int) -> None:
        if not self.has_left[user]:
            self.has_left[user], self.active[user] = True, False
            self.departures[0] += 1
            self.leavers.append(user)
            self.let_go(user)
