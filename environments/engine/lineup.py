"""Who is served in an epoch, and in which order."""

import numpy as np

from ..episode import Episode
from ..native import compiled, kernel
from ..network import Network
from ..randomness import shuffle_into, subkey, uniform


@compiled
class Lineup:
    """Non-influencers in a fresh random order, then influencers in a fresh random order."""

    def __init__(self, episode: Episode, users_are_separate: bool) -> None:
        world = episode.world
        self.key = episode.keys.order
        self.active = episode.active
        self.influencers_every = world.influencers_every
        self.audience_share = world.audience_share
        users, self.others, self.influencers, others_are_followed = world.network.once(_by_role)
        self.users = users.copy()
        # Where no order can change a result, the order in memory is the fastest.
        are_apart = users_are_separate and not others_are_followed
        self.order_matters = self.audience_share < 1 or not are_apart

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


def _by_role(network: Network) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool]:
    """All users; the others and the influencers among them; and whether an other has a follower."""
    users = network.is_influencer.argsort(kind="stable").astype(np.uint32)
    others, influencers = np.split(users, [len(users) - len(network.influencers)])
    return users, others, influencers, bool(network.follower_counts[others].any())


@kernel
def keep_marked(users: np.ndarray, first: int, later: np.ndarray, marks: np.ndarray) -> int:
    """Move the marked ones of `later`, a part of `users`, up to `first`. Returns their end."""
    for user in later:
        users[first] = user
        first += marks[user]
    return first
