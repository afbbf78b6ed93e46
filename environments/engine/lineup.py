"""Who is served in an epoch, and in which order."""

import numpy as np

from ..episode import Episode
from ..native import compiled, kernel
from ..randomness import shuffle_into, subkey, uniform


@compiled
class Lineup:
    """Non-influencers in a fresh random order, then influencers in a fresh random order."""

    def __init__(self, episode: Episode, affects_others: np.ndarray) -> None:
        world = episode.world
        self.key = episode.keys.order
        self.active = episode.active
        self.influencers_every = world.influencers_every
        self.audience_share = world.audience_share
        self.influencers = np.flatnonzero(world.is_influencer).astype(np.uint32)
        self.others = np.flatnonzero(~world.is_influencer).astype(np.uint32)
        self.users = np.concatenate([self.others, self.influencers])
        # Where no order can change a result, the order in memory is the fastest.
        self.order_matters = self.audience_share < 1 or bool(affects_others[self.others].any())

    def arrange(self, epoch: int, anyone_paused: bool) -> tuple[int, int]:
        """Put the epoch's order in `users`, and return where the influencers start and end."""
        key = subkey(self.key, epoch)
        others = len(self.others)
        if self.order_matters or anyone_paused:
            self.order_matters = True  # The order in memory is now lost.
            shuffle_into(self.users, self.others, key)
            # Rounding at random keeps the share exact on average, however few the users.
            others = min(int(self.audience_share * others + uniform(key, -1)), others)
            if anyone_paused:
                others = keep_marked(self.users, 0, self.users[:others], self.active)
        if epoch % self.influencers_every:
            return others, others
        shuffle_into(self.users[others:], self.influencers, ~key)
        influencers = self.users[others : others + len(self.influencers)]
        return others, keep_marked(self.users, others, influencers, self.active)


@kernel
def keep_marked(users: np.ndarray, first: int, later: np.ndarray, marks: np.ndarray) -> int:
    """Move the marked ones of `later`, a part of `users`, up to `first`. Returns their end."""
    for user in later:
        users[first] = user
        first += marks[user]
    return first
