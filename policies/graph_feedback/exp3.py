"""Exponential weights with feedback among ads."""

import math

import numpy as np

from ...environments import CASCADE, History, World
from ...environments.native import kernel
from ..parameters import NonNegative, built_in
from ..policy import Policy, needs_horizon
from ..toolkit.lottery import draw_by_chance


@built_in
class Exp3Set(Policy):
    """Exponential weights for each user, with each miss divided by its chance of being observed.

    A user sees an ad with a chance in proportion to `exp(-eta * loss)`. An `eta` of 0 stands for
    `sqrt(2 * ln(ads) / (epochs * m))`, where `m` impressions are worth one look at every ad.
    Cascaded views are ignored, since their chance depends on rates that no policy knows.
    """

    eta: NonNegative = 0.0

    pair_bytes = 16

    def objection(self, world: World) -> str | None:
        if world.is_late:
            return "it weighs an outcome by its chance at the choice, which a late one has lost"
        return None if self.eta else needs_horizon(world)

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.rng = rng
        self.world = world
        self.losses = np.zeros((world.users, world.ads))
        self.chances = np.full((world.users, world.ads), 1 / world.ads)
        known = world.feedback.is_known and world.feedback.is_fixed
        self.m = float((1 / world.feedback.links.sum(axis=0)).sum() if known else world.ads)
        self.learning_rate = self.eta

    def begin_epoch(self, epoch: int) -> None:
        ads, feedback = self.world.ads, self.world.feedback
        if not feedback.is_fixed:  # A running mean, as `r` may change.
            self.m += (ads / (1 + (ads - 1) * feedback.r) - self.m) / epoch
        if self.eta == 0:
            self.learning_rate = math.sqrt(2 * math.log(ads) / (self.world.epochs * self.m))

    def choose(self, user: int, epoch: int) -> int:
        _weigh(self.losses[user], self.learning_rate, self.chances[user])
        return draw_by_chance(self.chances[user], self.rng.random())

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        if how != CASCADE and not clicked:
            feedback = self.world.feedback
            seen = _chance_observed(feedback.links, feedback.r, self.chances[user], int(ad))
            self.losses[user, ad] += 1 / seen

    def recall(self, history: History) -> None:
        # An ad's chance is taken to be its share of the user's impressions.
        users, ads, impressions, clicks = history.pairs
        turns = np.bincount(users, impressions)[users]
        self.losses[users, ads] = (impressions - clicks) * (turns / impressions)


@kernel(forceinline=False)
def _weigh(losses: np.ndarray, eta: float, chances: np.ndarray) -> None:
    least, total = math.inf, 0.0
    for ad in range(len(losses)):
        least = min(least, losses[ad])
    for ad in range(len(losses)):
        chances[ad] = math.exp(eta * (least - losses[ad]))
        total += chances[ad]
    for ad in range(len(losses)):
        chances[ad] /= total


@kernel(forceinline=False)
def _chance_observed(links: np.ndarray, r: float, chances: np.ndarray, ad: int) -> float:
    if len(links) == 0:
        return chances[ad] + r * (1 - chances[ad])
    total = 0.0
    for shown in range(len(chances)):
        total += chances[shown] * links[shown, ad]
    return total
