"""The epoch protocol, which serves every policy and audience, compiled or not."""

import numpy as np

from ..episode import Episode
from ..native import apart, compiled, whole_number
from ..randomness import subkey, uniform
from ..support.errors import PolicyError
from ..world import CASCADE, DIRECT, SIDE, Learner
from .asking import InBatches, OneByOne
from .audience import NOBODY, Audience
from .budget import BudgetedLineup
from .ledger import Ledger
from .lineup import Lineup
from .lookout import lookout_for
from .spread import Spread


class ImpossibleAd(PolicyError):
    def __str__(self) -> str:
        ad, ads, epoch = self.args
        return f"choose() returned ad {ad} in epoch {epoch}; ads run from 0 to {ads - 1}"


@compiled
class Scheduler:
    """Shows the policy's ads to the audience, epoch by epoch, and keeps the ledger.

    Users and turns are unsigned, which spares compiled code the check for negative indices.

    Parameters
    ----------
    users_are_separate
        Whether only a cascade can carry the effects of one user's impression to another.
    """

    def __init__(
        self,
        episode: Episode,
        audience: Audience,
        policy: Learner,
        ledger: Ledger,
        users_are_separate: bool,
    ) -> None:
        world = episode.world
        self.ads = world.ads
        self.has_followers = world.network.has_followers
        self.has_feedback = world.feedback.exists
        self.ad_graph = episode.ad_graph
        self.active = episode.active
        self.click_key, self.side_key = episode.keys.clicks, episode.keys.side_clicks
        self.audience = audience
        self.policy = policy
        self.ledger = ledger
        lineup = Lineup(episode, users_are_separate)
        self.lookout = lookout_for(episode, lineup, audience, policy, ledger)
        self.spread = Spread(episode, self.lookout)
        self.lineup: Lineup | BudgetedLineup = lineup
        if world.schedule.budget is not None:
            self.lineup = BudgetedLineup(episode, lineup, audience, policy, ledger, self.lookout)
        self.users = self.lineup.users
        self.asking = InBatches(world) if users_are_separate else OneByOne()
        self.choices = np.zeros(world.users, np.uint32)

    def step_users(self) -> None:
        """For an audience of agents, where Python acts between their steps and the epoch."""
        self.audience.step()  # type: ignore[attr-defined]

    def run(self, first: int, last: int) -> int:
        """Returns the last epoch that it ran, which is `last` unless the audience needs a halt."""
        anyone_paused = not self.active.all()
        for epoch in range(first, last + 1):
            anyone_paused |= self.audience.begin_epoch(epoch)
            self.ad_graph.begin_epoch(epoch)
            self.policy.begin_epoch(epoch)
            key = subkey(self.click_key, epoch)
            first_influencer, end = self.lineup.arrange(epoch, anyone_paused)
            chosen = 0
            for turn in range(end):
                user = self.users[np.uint64(turn)]
                if not self.audience.has_left(user):
                    if turn >= chosen:
                        chosen = self.asking.ask(self, turn, end, epoch, key)
                    self.serve(user, self.choices[np.uint64(turn)], epoch, key)
            for late in range(first_influencer, end):
                if not self.audience.has_left(self.users[late]):
                    self.ledger.influencer_saw(self.users[late], self.choices[late], epoch)
            is_last = epoch == last or self.audience.needs_python()
            self.ledger.end_epoch(epoch, is_last)
            if is_last:
                return epoch
        return last

    def choose(self, user: int, turn: int, end: int, epoch: int, key: int) -> None:
        self.lookout.before_turn(turn, end, key)
        ad = whole_number(self.policy.choose(user, epoch))
        if not 0 <= ad < self.ads:
            raise ImpossibleAd(ad, self.ads, epoch)
        self.choices[np.uint64(turn)] = ad

    def serve(self, user: int, ad: int, epoch: int, key: int) -> None:
        """One direct impression, with all that follows from it."""
        rate, value, best = self.audience.appraise(user, ad)
        clicked = uniform(key, user) < rate
        # A branch on the click alone is unpredictable.
        spreads = self.has_followers[user] & clicked and self.audience.passes_on(user, ad, key)
        self.ledger.impression(user, clicked, value, best)
        if self.has_feedback:
            self.reveal_neighbours(user, ad, epoch)
        self.audience.saw(user, ad, clicked, NOBODY, 0)
        reward = int(clicked)
        if spreads:
            views, clicks = self.spread.run(self, user, ad, subkey(key, ~user))
            self.ledger.cascade(user, views, clicks)
            reward += clicks
        self.policy.observe(user, ad, clicked, DIRECT, reward)

    def show(
        self, follower: int, ad: int, source: int, depth: int, key: int, may_go_on: bool
    ) -> tuple[bool, bool]:
        """One cascaded view. Says whether it was clicked, and whether that click spreads."""
        clicked = uniform(key, follower) < self.audience.rate(follower, ad)
        spreads = may_go_on & clicked and self.audience.passes_on(follower, ad, key)
        self.ledger.cascaded_view(follower, clicked, depth)
        self.audience.saw(follower, ad, clicked, source, depth)
        self.policy.observe(follower, ad, clicked, CASCADE, int(clicked))
        return clicked, spreads

    @apart
    def reveal_neighbours(self, user: int, ad: int, epoch: int) -> None:
        """Tell the policy whether the user would have clicked each ad that `ad` reveals."""
        key = subkey(subkey(self.side_key, epoch), user)
        for other in range(self.ads):
            if self.ad_graph.reveals(ad, other):
                clicked = uniform(key, other) < self.audience.rate(user, other)
                self.policy.observe(user, other, clicked, SIDE, int(clicked))
