"""A policy at work on a fixed set of ads and room for a fixed number of users."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ...environments import CASCADE, DIRECT, Counts, InputError, PolicyError
from ...environments.engine.trial import try_both_ways
from ...environments.logs.log import UNNAMED, Log
from ...environments.native import Mirror, is_compiled
from ...environments.support.ids import rows_of
from ...environments.support.memory import check_fits
from ...environments.support.origins import is_ours
from ..recipe import PolicyRecipe
from .campaign import Campaign, Clock


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All that a session starts from, but its policy. The log lists every known user."""

    campaign: Campaign
    log: Log
    clock: Clock
    seed: int


class Session:
    """Speaks in numbers, and counts what it observes. It is not safe from threads.

    Attributes
    ----------
    users, ads
        Numbers by name. Ads that are no longer shown come after those that are.
    as_given
        The numbers of users by their ids as callers write them, which need not be text.
    """

    def __init__(self, recipe: PolicyRecipe, begun: Snapshot, spare_users: int = 0) -> None:
        self.recipe, self.begun = recipe, begun
        campaign, log = begun.campaign, begun.log
        ids = dict.fromkeys([*campaign.graph.ids, *log.users.to_pylist(), *campaign.featured_users])
        self.users = {name: user for user, name in enumerate(ids)}
        self.ads: dict[Any, int] = {
            name: ad for ad, name in enumerate(dict.fromkeys(campaign.ads + log.ads))
        }
        self.shown = dict(enumerate(campaign.ads))
        self.room = max(1, len(ids) + spare_users)
        decisions, self.epoch, self.left = begun.clock
        self._decisions_by_epochs_end = decisions + self.left
        self.as_given: dict[Any, int] = {}
        self._stride = len(self.ads)
        self._outcomes: defaultdict[int, int] = defaultdict(int)  # By user, ad and click in one.
        self._passed_on = Counter[tuple[int, int]]()
        self._start([*ids, *(f"\0{spare}" for spare in range(len(ids), self.room))])

    def _start(self, ids: list[str]) -> None:
        campaign, log, kind = self.begun.campaign, self.begun.log, self.recipe.kind
        history = log.history(ids, campaign.ads) if len(log.counts.ads) else None
        self.world = world = campaign.world(ids, history)
        if objection := self.recipe.own_objection(world):
            raise InputError(f"{self.recipe.label} cannot apply: {objection}")
        needed = kind.pair_bytes * world.users * world.ads + self.recipe.extra_bytes(world)
        check_fits(needed, world.users, world.ads)
        self._policy = policy = self.recipe.make()
        rng = np.random.default_rng([self.begun.seed, self.decisions])
        policy.start(world if is_ours(kind) else world.private(), rng)
        if history:
            policy.recall(history)
        self._mirror = Mirror(policy) if is_compiled(kind) else None
        self._begin_epoch = self._method("begin_epoch", 0)
        self._choose = self._method("choose", 0, 0)
        self._observe = self._method("observe", 0, 0, False, 0, 0)
        if self._mirror:
            try_both_ways(policy, world, self._mirror.version)
        if self.epoch:
            self._begin_epoch((self.epoch,))
        else:
            self._next_epoch()

    def _method(self, name: str, *examples: Any) -> Callable[[tuple[Any, ...]], Any]:
        if self._mirror:
            return self._mirror.packed_method(name, *examples)
        method = getattr(self._policy, name)
        return lambda arguments: method(*arguments)

    def choose(self, user: int) -> str:
        if not self.left:
            self._next_epoch()
        ad = self._choose((user, self.epoch))
        try:
            name = self.shown[ad]
        except KeyError, TypeError:
            last = len(self.shown) - 1
            raise PolicyError(f"choose() returned {ad!r:.60}; ads run from 0 to {last}") from None
        self.left -= 1
        return name

    def _next_epoch(self) -> None:
        if self.epoch < self.world.epochs:
            self._begin_epoch((self.epoch + 1,))
            self.epoch += 1
        self.left = self.begun.campaign.decisions_per_epoch or max(1, len(self.users))
        self._decisions_by_epochs_end += self.left

    @property
    def decisions(self) -> int:
        return self._decisions_by_epochs_end - self.left

    def observe(self, user: int, ad: int, clicked: bool, source: int | None) -> None:
        if ad in self.shown:
            reward = self._reward(user, ad, source) if clicked else 0
            self._observe((user, ad, clicked, DIRECT if source is None else CASCADE, reward))
        self._outcomes[(user * self._stride + ad) * 2 + clicked] += 1

    def _reward(self, user: int, ad: int, source: int | None) -> int:
        """Cascades come after the click that began them, so its user's next one gets the credit."""
        if source is None:
            return 1 + self._passed_on.pop((user, ad), 0)
        self._passed_on[source, ad] += 1
        return 1

    def estimates(self) -> np.ndarray | None:
        if self._mirror:
            self._mirror.write_back()
        estimates = self._policy.estimates()
        return None if estimates is None else np.array(estimates)[: len(self.users)]

    def snapshot(self) -> Snapshot:
        log, users = self.begun.log, pa.array(self.users, pa.string())
        before = log.counts._replace(
            users=np.append(rows_of(log.users, users), UNNAMED)[log.counts.users],
            ads=np.array([self.ads[name] for name in log.ads], int)[log.counts.ads],
        )
        keys, times = (np.fromiter(part, int) for part in (self._outcomes, self._outcomes.values()))
        pairs, clicked = np.divmod(keys, 2)
        since = Counts(pairs // self._stride, pairs % self._stride, times, times * clicked)
        log = Log(log.source, users, tuple(self.ads), before.and_then(since).summed())
        return replace(self.begun, log=log, clock=Clock(self.decisions, self.epoch, self.left))
