"""How a click spreads: breadth first, and to nobody twice."""

from typing import Any, Protocol

import numpy as np

from ..episode import Episode
from ..native import compiled
from ..world import World
from .links import links_for


class Stage(Protocol):
    def show(
        self, follower: int, ad: int, source: int, depth: int, key: int, may_go_on: bool
    ) -> tuple[bool, bool]:
        """Give a cascaded view. Say whether it was clicked, and whether that click spreads."""


@compiled
class Spread:
    """Runs cascades. `Valuation` gives what they are expected to bring."""

    def __init__(self, episode: Episode, lookout: Any) -> None:
        world = episode.world
        self.lookout = lookout
        self.links = links_for(world)
        self.wave = _Wave(world) if world.hops > 1 else _OneHop()
        self.active = episode.active

    def run(self, stage: Stage, user: int, ad: int, key: int) -> tuple[int, int]:
        """Pass on the user's click. Returns the views and the clicks that follow from it."""
        self.wave.start(user)
        source, depth = user, 1
        views = clicks = 0
        while depth:
            followers = self.links.reached(source, key)
            self.lookout.before_cascade(followers, ad)
            for place, follower in enumerate(followers):
                self.lookout.before_view(followers, place, ad)
                if self.active[follower] & self.wave.is_new(follower):
                    may_go_on = self.wave.may_go_on(follower, depth)
                    clicked, spreads = stage.show(follower, ad, source, depth, key, may_go_on)
                    self.wave.saw(follower, spreads, depth)
                    views += 1
                    clicks += clicked
            source, depth = self.wave.next_source()
        return views, clicks


@compiled
class _Wave:
    """Who has seen the ad, and whose clicks are still to be passed on."""

    def __init__(self, world: World) -> None:
        self.hops, self.has_followers = world.hops, world.network.has_followers
        # Marking those who saw with the cascade's number spares clearing the marks.
        self.number = 0
        self.last_seen = np.zeros(world.users, np.int64)
        self.queue = np.zeros((world.users + 1, 2), np.int32)
        self.first = self.end = np.uint64(0)

    def start(self, user: int) -> None:
        self.number = self.last_seen[user] = self.number + 1
        self.first = self.end = np.uint64(0)

    def is_new(self, user: int) -> bool:
        return self.last_seen[user] != self.number

    def may_go_on(self, user: int, depth: int) -> bool:
        return (depth < self.hops) & self.has_followers[user]

    def saw(self, user: int, spreads: bool, depth: int) -> None:
        self.last_seen[user] = self.number
        self.queue[self.end, 0], self.queue[self.end, 1] = user, depth + 1
        self.end += np.uint64(spreads)

    def next_source(self) -> tuple[int, int]:
        """A user who clicked, and the depth of their followers' views: 0 if nobody is left."""
        if self.first == self.end:
            return 0, 0
        source, depth = self.queue[self.first, 0], self.queue[self.first, 1]
        self.first += np.uint64(1)
        return source, depth


@compiled
class _OneHop:
    """A wave that ends with the starter's followers, and so has nothing to remember."""

    def start(self, user: int) -> None:
        pass

    def is_new(self, user: int) -> bool:
        return True

    def may_go_on(self, user: int, depth: int) -> bool:
        return False

    def saw(self, user: int, spreads: bool, depth: int) -> None:
        pass

    def next_source(self) -> tuple[int, int]:
        return 0, 0
