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
                others = _drop_paused(self.users, 0, others, self.active)
        if epoch % self.influencers_every:
            return others, others
        shuffle_into(self.users[others:], self.influencers, ~key)
        return others, _drop_paused(self.users, others, others + len(self.influencers), self.active)


@kernel
def _drop_paused(users: np.ndarray, first: int, end: int, active: np.ndarray) -> int:
    """Close the gaps that paused users leave in `users[first:end]`, and return the new end."""
    kept = first
    for turn in range(first, end):
        users[kept] = users[turn]
        kept += active[users[turn]]
    return kept
