"""The epoch protocol. Python runs this code for Mesa agents, and Numba compiles it for arrays."""

import numpy as np

from .audience import NOBODY, Audience
from .errors import PolicyError
from .feedback import AdGraph
from .ledger import Ledger
from .native import compiled, kernel, whole_number
from .randomness import Keys, shuffle_into, subkey, uniform
from .world import CASCADE, DIRECT, SIDE, Learner, World


class ImpossibleAd(PolicyError):
    def __str__(self) -> str:
        ad, ads, epoch = self.args
        return f"choose() returned ad {ad} in epoch {epoch}; ads run from 0 to {ads - 1}"


@compiled
class Scheduler:
    """Shows the policy's ads to the audience, epoch by epoch, and keeps the ledger."""

    def __init__(
        self,
        world: World,
        ad_graph: AdGraph,
        keys: Keys,
        active: np.ndarray,
        audience: Audience,
        policy: Learner,
    ) -> None:
        self.ads = world.ads
        self.influencers_every = world.influencers_every
        self.audience_share = world.audience_share
        self.ad_graph = ad_graph
        self.active = active
        self.audience = audience
        self.policy = policy
        self.ledger = Ledger(world)
        self.order_key, self.click_key, self.side_key = keys.order, keys.clicks, keys.side_clicks
        # Unsigned numbers spare compiled code the check for indices that count from the end.
        self.offsets = world.offsets
        self.followers = world.followers.view(np.uint32)
        self.influencers = np.flatnonzero(world.is_influencer).astype(np.uint32)
        self.others = np.flatnonzero(~world.is_influencer).astype(np.uint32)
        self.lineup = np.zeros(world.users, np.uint32)

    def run(self, first: int, last: int) -> None:
        for epoch in range(first, last + 1):
            self.ad_graph.begin_epoch(epoch)
            self.policy.begin_epoch(epoch)
            click_key = subkey(self.click_key, epoch)
            for turn in range(self.line_up(epoch)):
                user = int(self.lineup[turn])
                if self.active[user]:
                    self.serve(user, epoch, click_key)
            self.ledger.end_epoch(epoch, epoch == last)

    def line_up(self, epoch: int) -> int:
        """Order this epoch's users in `lineup`, influencers last, and return how many they are."""
        key = subkey(self.order_key, epoch)
        served = _line_up(self.lineup, self.others, self.audience_share, key)
        if epoch % self.influencers_every == 0:
            served += _line_up(self.lineup[served:], self.influencers, 1.0, ~key)
        return served

    def serve(self, user: int, epoch: int, key: int) -> None:
        """One direct impression, with all that follows from it."""
        ad = whole_number(self.policy.choose(user, epoch))
        if not 0 <= ad < self.ads:
            raise ImpossibleAd(ad, self.ads, epoch)
        value, best = self.audience.appraise(user, ad)
        clicked = uniform(key, user) < float(self.audience.rate(user, ad))
        self.ledger.impression(user, ad, epoch, value, best)
        self.ledger.click(user, clicked)
        if self.ad_graph.known.exists:
            self.reveal_neighbours(user, ad, epoch)
        self.audience.saw(user, ad, clicked, NOBODY)
        reward = int(clicked)
        if self.offsets[user] < self.offsets[user + 1] and clicked:
            reward += self.cascade(user, ad, key)
        self.policy.observe(user, ad, clicked, DIRECT, reward)

    def cascade(self, user: int, ad: int, key: int) -> int:
        """Show a clicked ad to the user's followers, and return how many click it."""
        views = clicks = 0
        for edge in range(self.offsets[user], self.offsets[user + 1]):
            follower = int(self.followers[edge])
            if self.active[follower]:
                place = ((user + 1) << 32) + follower
                clicked = uniform(key, place) < float(self.audience.rate(follower, ad))
                self.ledger.cascaded_view(follower, clicked)
                self.audience.saw(follower, ad, clicked, user)
                self.policy.observe(follower, ad, clicked, CASCADE, int(clicked))
                views += 1
                clicks += clicked
        self.ledger.cascade(user, views, clicks)
        return clicks

    def reveal_neighbours(self, user: int, ad: int, epoch: int) -> None:
        """Tell the policy whether the user would have clicked each ad that `ad` reveals."""
        key = subkey(self.side_key, epoch)
        for other in range(self.ads):
            if self.ad_graph.reveals(ad, other):
                clicked = uniform(key, (user << 32) + other) < float(
                    self.audience.rate(user, other)
                )
                self.policy.observe(user, other, clicked, SIDE, int(clicked))


@kernel
def _line_up(lineup: np.ndarray, users: np.ndarray, share: float, key: int) -> int:
    shuffle_into(lineup, users, key)
    # Rounding at random keeps the share exact on average, however few the users.
    return min(int(share * len(users) + uniform(key, -1)), len(users))
