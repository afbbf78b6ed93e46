"""A lineup that serves only those whom the epoch's budget buys."""

import math
from typing import Any

import numpy as np

from ..episode import Episode
from ..kinds.schedule import ROUNDING
from ..native import compiled
from ..randomness import subkey, uniform
from ..support.errors import PolicyError
from ..world import is_bidding
from .audience import Audience
from .ledger import Ledger
from .lineup import Lineup, keep_marked
from .ranking import Ranking


class UndefinedPriority(PolicyError):
    def __str__(self) -> str:
        user, epoch = self.args
        return f"priority() returned NaN for user {user} in epoch {epoch}; return a number"


@compiled
class BudgetedLineup:
    """Of those whom `lineup` makes available, takes users by falling priority over cost."""

    def __init__(
        self,
        episode: Episode,
        lineup: Lineup,
        audience: Audience,
        policy: Any,
        ledger: Ledger,
        lookout: Any,
    ) -> None:
        world = episode.world
        self.lineup, self.audience, self.ledger = lineup, audience, ledger
        lineup.order_matters = True  # Dropping users loses the order in memory.
        self.users, self.lookout = lineup.users, lookout
        self.bidder = policy if is_bidding(policy, world) else _Indifferent()
        self.key = episode.keys.budget
        self.budget, self.costs = world.budget, world.costs
        self.is_served = np.ones(world.users, bool)
        self.best = np.zeros(world.users)
        self.ranking = Ranking(world.users)

    def arrange(self, epoch: int, anyone_paused: bool) -> tuple[int, int]:
        first_influencer, end = self.lineup.arrange(epoch, anyone_paused)
        cheapest, dearest = self.survey(end)
        spent, worth = self.buy(end, epoch, cheapest)
        # Where costs are equal, no use of the budget can buy part of an impression.
        is_whole = cheapest == dearest
        usable = (self.budget * (1 + ROUNDING)) // cheapest * cheapest if is_whole else self.budget
        best_use = self.best_use(end, usable)
        self.ledger.audience_bought(
            spent, best_use - worth if best_use > worth * (1 + ROUNDING) else 0.0
        )
        others = keep_marked(self.users, 0, self.users[:first_influencer], self.is_served)
        return others, keep_marked(
            self.users, others, self.users[first_influencer:end], self.is_served
        )

    def survey(self, end: int) -> tuple[float, float]:
        """Note what each paying user's best ad is worth. Returns their least and greatest cost."""
        cheapest, dearest = math.inf, 0.0
        for user in self.users[:end]:
            cost = self.costs[user]
            if cost > 0:
                self.best[user] = self.audience.best_value(user)
                cheapest, dearest = min(cheapest, cost), max(dearest, cost)
        return cheapest, dearest

    def buy(self, end: int, epoch: int, cheapest: float) -> tuple[float, float]:
        """Mark whom the policy gets. Returns their cost, and the worth of their best ads."""
        key = subkey(self.key, epoch)
        self.ranking.clear()
        for turn, user in enumerate(self.users[:end]):
            self.lookout.before_bid(turn, end)
            cost = self.costs[user]
            if cost > 0:
                priority = self.bidder.priority(user, epoch)
                if math.isnan(priority):
                    raise UndefinedPriority(np.int64(user), epoch)
                self.ranking.add(user, priority / cost, uniform(key, user))
                self.is_served[user] = False
        self.ranking.settle()
        limit, spent, worth = self.budget * (1 + ROUNDING), 0.0, 0.0
        while self.ranking.size and spent + cheapest <= limit:
            bought = self.ranking.take()
            if spent + self.costs[bought] <= limit:
                self.is_served[bought] = True
                spent += self.costs[bought]
                worth += self.best[bought]
        return spent, worth

    def best_use(self, end: int, left: float) -> float:
        """The fractional knapsack over the same users."""
        self.ranking.clear()
        for user in self.users[:end]:
            cost = self.costs[user]
            if cost > 0:
                self.ranking.add(user, self.best[user] / cost, 0.0)
        self.ranking.settle()
        worth = 0.0
        while self.ranking.size and left > 0:
            bought = self.ranking.take()
            worth += self.best[bought] * min(1.0, left / self.costs[bought])
            left -= self.costs[bought]
        return worth


@compiled
class _Indifferent:
    """Everyone ties, whatever they cost, so the audience is random."""

    def priority(self, user: int, epoch: int) -> float:
        return 0.0
