"""In a large world, asks memory early for what the next impressions will need.

No result depends on any of this. A policy of the package's may join in with two methods.
`prefetch(user, ad, how)` names the cells that observing the ad touches or, for `ANY_AD`, those
that a choice reads. `likely_ad(user)` guesses the next choice, and changes nothing.
"""

from typing import Any

import numpy as np

from ..episode import Episode
from ..native import compiled, prefetch
from ..randomness import uniform
from ..support.origins import is_ours
from ..world import ANY_AD, CASCADE, DIRECT
from .audience import Audience, RateAudience
from .late import Late
from .ledger import Ledger
from .lineup import Lineup

# With fewer users, the tables mostly stay in the processor's caches.
MANY_USERS = 15_000
# Memory answers within this many turns, or this many views of a cascade.
TURNS, VIEWS = 3, 48
_KEPT = 16
_USERS_PER_LINE = 16


def lookout_for(
    episode: Episode, lineup: Lineup, audience: Audience, policy: Any, ledger: Ledger
) -> Any:
    if episode.world.users < MANY_USERS or not isinstance(audience, RateAudience):
        return _Idle()
    chooser = policy.policy if isinstance(policy, Late) else policy
    return _Lookout(episode, lineup, audience, chooser, ledger)


@compiled
class _Lookout:
    """Rehearses each turn in three steps. Each reads only what the step before it asked for."""

    def __init__(
        self, episode: Episode, lineup: Lineup, audience: RateAudience, policy: Any, ledger: Ledger
    ) -> None:
        world = episode.world
        self.offsets, self.followers, self.active = world.offsets, world.followers, episode.active
        self.has_followers = world.network.has_followers
        self.lineup, self.audience, self.ledger = lineup, audience, ledger
        self.policy, self.guesser = (
            policy if is_ours(type(policy)) and hasattr(policy, method) else _Idle()
            for method in ("prefetch", "likely_ad")
        )
        self.reaches_all = world.cascade.chance == 1
        self.ads = np.full(_KEPT, ANY_AD)  # The guesses, by turn modulo their number.
        self.foreseen = ANY_AD

    def before_turn(self, turn: int, end: int, key: int) -> None:
        users, self.foreseen = self.lineup.users, self.ads[turn % _KEPT]
        # The processor foresees the order in memory by itself.
        if self.lineup.order_matters and turn + 3 * TURNS < end:
            prefetch(users, turn + 4 * _USERS_PER_LINE, 0)
            self.ask_for_user(users[turn + 3 * TURNS])
            self.ask_for_ad(users[turn + 2 * TURNS], (turn + 2 * TURNS) % _KEPT)
            self.ask_for_followers(users[turn + TURNS], (turn + TURNS) % _KEPT, key)

    def before_bid(self, turn: int, end: int) -> None:
        if turn + VIEWS < end:
            self.policy.prefetch(self.lineup.users[turn + VIEWS], ANY_AD, DIRECT)

    def before_cascade(self, followers: np.ndarray, ad: int) -> None:
        """Catch up, if these views were not foreseen."""
        if ad != self.foreseen:
            for follower in followers[:VIEWS]:
                self.ask_for_view(follower, ad)
        self.foreseen = ANY_AD

    def before_view(self, followers: np.ndarray, place: int, ad: int) -> None:
        if place + VIEWS < len(followers):
            prefetch(followers, place + 2 * VIEWS, 0)
            self.ask_for_view(followers[place + VIEWS], ad)

    def ask_for_user(self, user: int) -> None:
        prefetch(self.offsets, user, 0)
        prefetch(self.offsets, user + 1, 0)
        prefetch(self.has_followers, user, 0)
        prefetch(self.audience.row, user, 0)
        prefetch(self.audience.best, user, 0)
        self.ledger.prefetch_impression(user)
        self.policy.prefetch(user, ANY_AD, DIRECT)

    def ask_for_ad(self, user: int, turn: int) -> None:
        self.ads[turn] = ad = self.guesser.likely_ad(user)
        prefetch(self.audience.rates, user, ad)
        prefetch(self.audience.gain, self.audience.row[user], ad)
        first, last = self.offsets[user], self.offsets[user + 1] - 1
        for ahead in range(0, VIEWS + 1, _USERS_PER_LINE):  # A fixed count needs no branch.
            prefetch(self.followers, min(first + ahead, last), 0)
        if ad != ANY_AD:
            self.policy.prefetch(user, ad, DIRECT)

    def ask_for_followers(self, user: int, turn: int, key: int) -> None:
        ad = self.ads[turn]
        if ad != ANY_AD and self.reaches_all and uniform(key, user) < self.audience.rate(user, ad):
            for edge in self.first_edges(user, VIEWS):
                self.ask_for_view(self.followers[edge], ad)
        else:
            self.ads[turn] = ANY_AD

    def ask_for_view(self, follower: int, ad: int) -> None:
        prefetch(self.active, follower, 0)
        prefetch(self.audience.rates, follower, ad)
        self.ledger.prefetch_view(follower)
        self.policy.prefetch(follower, ad, CASCADE)

    def first_edges(self, user: int, most: int) -> range:
        return range(self.offsets[user], min(self.offsets[user] + most, self.offsets[user + 1]))


@compiled
class _Idle:
    def before_turn(self, turn: int, end: int, key: int) -> None:
        pass

    def before_bid(self, turn: int, end: int) -> None:
        pass

    def before_cascade(self, followers: np.ndarray, ad: int) -> None:
        pass

    def before_view(self, followers: np.ndarray, place: int, ad: int) -> None:
        pass

    def prefetch(self, user: int, ad: int, how: int) -> None:
        pass

    def likely_ad(self, user: int) -> int:
        return ANY_AD
