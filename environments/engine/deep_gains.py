"""The clicks that a cascade is expected to bring past its first hop."""

import math

import numpy as np

from ..native import compiled
from ..world import World
from .far_clicks import BATCHES, FarClicks


@compiled
class DeepGains:
    """Adds to the `gain` of a `Valuation`. Steps count the work done, in edges looked at."""

    def __init__(
        self,
        world: World,
        rates: np.ndarray,
        passing: np.ndarray,
        active: np.ndarray,
        key: int,
        row: np.ndarray,
        gain: np.ndarray,
    ) -> None:
        self.row, self.gain = row, gain
        self.world, self.rates, self.passing, self.active = world, rates, passing, active
        self.far = FarClicks(world, rates, passing, active, key)
        self.starters, self.errors = np.zeros(world.users, np.int64), np.zeros(world.users)
        # Those two edges from the starter, each with the chance that no click there reaches them.
        self.place = np.zeros(world.users, np.int64)
        self.met = np.zeros(world.users, np.uint32)
        self.missed = np.empty((world.users, world.ads))
        self.first_chance = np.zeros(world.users)

    def add(self, first: int, end: int, most_steps: int) -> int:
        """Add to the gains of `starters[first:end]`, until `most_steps`. Returns the next."""
        steps = 0
        while first < end and steps < most_steps:
            if self.row[self.starters[first]]:
                steps += self.add_for(self.starters[first])
            first += 1
        return first

    def add_for(self, user: int) -> int:
        """Add to the gain of one user who has followers. Returns the steps taken."""
        own = self.gain[self.row[user]]
        steps = self.add_second_hop(user, own)
        if self.far.can_happen[user]:
            steps += self.far.estimate(user, self.far.samples // BATCHES)
            self.errors[user] = self.add_far(user, own)
        return steps

    def add_second_hop(self, user: int, gain: np.ndarray) -> int:
        """A user sees the ad at depth 2 if the starter's click misses them and another hits."""
        world, count, steps = self.world, 0, 0
        followers, chances = world.followers_of(user), world.chances_of(user)
        for edge in range(len(followers)):
            self.first_chance[followers[edge]] = chances[edge]
        self.first_chance[user] = 1.0
        for edge in range(len(followers)):
            if self.active[followers[edge]]:
                count = self.pass_on(followers[edge], chances[edge], count)
                steps += world.follower_counts[followers[edge]]
        for place in range(count):
            other = self.met[place]
            rates, missed, unseen = (
                self.rates[other],
                self.missed[place],
                1 - self.first_chance[other],
            )
            for ad in range(len(gain)):
                gain[ad] += rates[ad] * unseen * (1 - missed[ad])
            self.place[other] = 0
        for follower in followers:
            self.first_chance[follower] = 0.0
        self.first_chance[user] = 0.0
        return steps * (1 + len(gain) // 4)

    def pass_on(self, source: int, chance: float, count: int) -> int:
        """Account for a follower's click. Returns how many users have now been `met`."""
        followers, chances = self.world.followers_of(source), self.world.chances_of(source)
        passing = self.passing[source]
        for edge in range(len(followers)):
            other = followers[edge]
            if self.active[other] and self.first_chance[other] < 1:
                if not self.place[other]:
                    self.met[count], self.missed[count] = other, 1.0
                    self.place[other] = count = count + 1
                missed, both = self.missed[self.place[other] - 1], chance * chances[edge]
                for ad in range(len(missed)):
                    missed[ad] *= 1 - both * passing[ad]
        return count

    def add_far(self, user: int, gain: np.ndarray) -> float:
        """Returns the standard error of the best ad's value, from the spread among the batches."""
        rates, means, best = self.rates[user], self.far.means, 0
        for ad in range(len(gain)):
            gain[ad] += means[:, ad].mean()
            if rates[ad] * gain[ad] > rates[best] * gain[best]:
                best = ad
        return rates[best] * means[:, best].std() / math.sqrt(BATCHES - 1)
