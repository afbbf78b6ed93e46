"""Estimates the clicks at depth 3 and beyond, for which there is no closed form."""

import numpy as np

from ..native import compiled, lowest_bit
from ..network import Network
from ..randomness import subkey, uniform
from ..world import World
from .links import links_for

BATCHES = 16
FEWEST_SAMPLES = 1000
# A small graph can afford more samples, and a long episode needs more.
SAMPLES_TIMES_SIZE, EPOCHS_PER_SAMPLE, MOST_SAMPLES = 400_000, 5, 100_000
WORD = 62
STEPS_PER_VIEW = 20


def samples_for(world: World) -> int:
    """The cascades sampled from each user, in whole batches."""
    affordable = SAMPLES_TIMES_SIZE // (world.users + world.network.edges)
    usual = min(max(FEWEST_SAMPLES, affordable, world.epochs // EPOCHS_PER_SAMPLE), MOST_SAMPLES)
    return -(-(world.cascade.samples or usual) // BATCHES) * BATCHES


@compiled
class FarClicks:
    """Follows the cascades of many ads at once, as the bits of a word.

    The ads share each edge's coin and each user's luck, so their differences are precise. A view
    counts as the user's rate rather than as their click, which removes part of the noise.
    """

    def __init__(
        self, world: World, rates: np.ndarray, passing: np.ndarray, active: np.ndarray, key: int
    ) -> None:
        self.rates, self.passing = rates, passing
        self.hops, self.active, self.key = world.hops, active, key
        self.links, self.follower_counts = links_for(world), world.follower_counts
        self.can_happen = world.network.once(_has_path_of_three) & (world.hops > 2)
        self.samples = samples_for(world)
        self.means = np.zeros((BATCHES, world.ads))
        # By user: the ads seen, and those just clicked.
        self.seen, self.clicked = np.zeros((2, world.users), np.int64)
        self.viewers, self.clickers, self.sources = np.zeros((3, world.users + 1), np.uint32)
        self.passed = np.zeros(world.users, np.int64)

    def estimate(self, user: int, samples: int) -> int:
        """Set `means`, with that many samples in each batch. Returns the steps taken."""
        steps, ads, key = 0, self.means.shape[1], subkey(self.key, user)
        for batch in range(BATCHES):
            totals = self.means[batch]
            totals[:] = 0.0
            for sample in range(batch * samples, (batch + 1) * samples):
                steps += self.sample_all(user, subkey(key, sample), totals)
            for ad in range(ads):
                totals[ad] /= samples
        return steps

    def rehearse(self, user: int, ad: int) -> tuple[int, int]:
        """The steps of one sample of all ads, and of one real cascade of `ad`."""
        key, totals = subkey(self.key, ~user), self.means[0]
        return self.sample_all(user, key, totals), self.sample(user, ad, 1, key, totals)

    def sample_all(self, user: int, key: int, totals: np.ndarray) -> int:
        steps = 0
        for first in range(0, len(totals), WORD):
            steps += self.sample(
                user, first, (1 << min(WORD, len(totals) - first)) - 1, key, totals
            )
        return steps

    def sample(self, user: int, first: int, ads: int, key: int, totals: np.ndarray) -> int:
        """One cascade of `ads`, whose lowest bit is the ad `first`."""
        self.viewers[0], self.clickers[0], self.seen[user], self.clicked[user] = (
            user,
            user,
            ads,
            ads,
        )
        steps, viewers, clickers = 0, 1, 1
        for depth in range(1, self.hops + 1):
            sources, clickers = self.begin_level(clickers), 0
            for turn in range(sources):
                source = self.sources[turn]
                steps += self.follower_counts[source] + 1
                for follower in self.links.reached(source, key):
                    new = self.passed[turn] & ~self.seen[follower]
                    if new and self.active[follower]:
                        self.viewers[viewers] = self.clickers[clickers] = follower
                        viewers += self.seen[follower] == 0
                        self.seen[follower] |= new
                        clicks = self.show(
                            follower, first, new, uniform(key, follower), depth > 2, totals
                        )
                        clickers += (self.clicked[follower] == 0) & (clicks != 0)
                        self.clicked[follower] |= clicks
                        steps += STEPS_PER_VIEW
            if not clickers:
                break
        for viewer in self.viewers[:viewers]:
            self.seen[viewer] = self.clicked[viewer] = 0
        return steps

    def begin_level(self, clickers: int) -> int:
        """Those who just clicked become the sources. Returns how many of them have followers."""
        sources = 0
        for user in self.clickers[:clickers]:
            self.sources[sources], self.passed[sources] = user, self.clicked[user]
            self.clicked[user] = 0
            sources += self.follower_counts[user] > 0
        return sources

    def show(
        self, user: int, first: int, ads: int, luck: float, counts: bool, totals: np.ndarray
    ) -> int:
        """Returns those of `ads` that the user clicks and passes on."""
        clicks, weight = 0, 1.0 if counts else 0.0
        while ads:
            bit = lowest_bit(ads)
            ad = np.uint64(first + bit)
            totals[ad] += weight * self.rates[user, ad]
            clicks |= (luck < self.passing[user, ad]) << bit
            ads &= ads - 1
        return clicks


def _has_path_of_three(network: Network) -> np.ndarray:
    adjacency = network.adjacency
    return adjacency @ (adjacency @ network.follower_counts) > 0
