"""One episode under one policy, on the fastest path that its parts allow."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..episode import Episode
from ..native import Foreign, Mirror, is_compiled, whole_number
from ..support.errors import InputError, PolicyError
from ..support.origins import is_ours
from ..world import Learner, has_priority
from .audience import Audience, RateAudience
from .late import held_back
from .measures import SPENT, VALUE_ERROR
from .scheduler import Scheduler
from .trial import try_both_ways

# Compiled code cannot be interrupted, so it returns to Python after about this many user-ad pairs.
PAIRS_PER_CALL = 50_000_000


class Simulation:
    """Advances an episode, applying its events on the way.

    The scheduler is always machine code. It calls back to a policy or an audience that is not,
    and the results are identical.
    """

    def __init__(self, episode: Episode, policy: Learner, audience: Audience | None = None) -> None:
        self.episode = episode
        self.world = world = episode.world
        self.policy = policy
        self.audience = audience or RateAudience(episode)
        self.epoch = 0
        policy.start(
            world if is_ours(type(policy)) else world.private(),
            np.random.default_rng(episode.keys.policy),
        )
        if world.history:
            policy.recall(world.history)
        # A subclass may share what it learns among users, so `per_user` is not inherited.
        separate = vars(type(policy)).get("per_user", False) and audience is None
        learner: Any = held_back(_policy(policy), world) if world.is_late else _policy(policy)
        self._scheduler = Scheduler(episode, _audience(self.audience), learner, separate)
        self.ledger = self._scheduler.ledger
        self._mirror: Mirror | None = None
        self._run: Callable[[int, int], None] | None = None
        # A cascade of many hops may try every edge.
        edges = world.network.edges * (world.users if world.hops > 1 else 1)
        self._stride = max(1, PAIRS_PER_CALL // (world.users * world.ads + edges))

    def advance(self, epochs: int | None = None) -> None:
        """Run that many more epochs, or all that are left."""
        goal = self.world.epochs if epochs is None else self.epoch + epochs
        if goal > self.world.epochs:
            raise InputError(
                f"the episode ends at epoch {self.world.epochs}; raise epochs to go on"
            )
        if self.epoch >= goal:
            return
        run = self.prepare()  # Events write in place, so one mirror serves throughout.
        try:
            while self.epoch < goal:
                if touched := self.episode.apply_events(self.epoch + 1):
                    self.audience.refresh(touched)
                last = min(goal, self.epoch + self._stride, self.episode.next_event - 1)
                run(self.epoch + 1, last)
                self.epoch = last
        finally:
            if self._mirror:
                self._mirror.write_back()

    def prepare(self) -> Callable[[int, int], None]:
        """The function that runs a span of epochs, compiled now if it has to be."""
        if not (self._run and self._mirror and self._mirror.is_current()):
            mirror = Mirror(self._scheduler)
            run = mirror.method("run", 0, 0)
            try_both_ways(self.policy, self.world, mirror.version)
            self._mirror, self._run = mirror, run
        return self._run

    def extra_measures(self) -> dict[str, float]:
        """The built-in measures that only some worlds have."""
        spent = {SPENT.name: self.ledger.spent} if self.world.schedule.budget is not None else {}
        is_sampled = self.world.cascade.is_sampled
        return spent | ({VALUE_ERROR.name: self.audience.valuation.error} if is_sampled else {})

    def __getstate__(self) -> dict[str, Any]:
        # A mirror holds addresses, which mean nothing to a copy.
        return {**vars(self), "_mirror": None, "_run": None}


def _policy(policy: Learner) -> Any:
    if is_compiled(type(policy)):
        return policy
    bids = {"priority": (partial(_priority, policy), float)} if has_priority(policy) else {}
    return Foreign(
        **bids,
        begin_epoch=(policy.begin_epoch, None),
        choose=(partial(_choose, policy), int),
        observe=(policy.observe, None),
    )


def _choose(policy: Learner, user: int, epoch: int) -> int:
    return whole_number(policy.choose(user, epoch))


def _priority(policy: Any, user: int, epoch: int) -> float:
    priority = policy.priority(user, epoch)
    if not isinstance(priority, int | float | np.number | np.bool_):
        raise PolicyError(f"priority() returned {priority!r:.60}; return a number")
    return float(priority)


def _audience(audience: Audience) -> Any:
    if is_compiled(type(audience)):
        return audience
    return Foreign(
        appraise=(audience.appraise, tuple),
        best_value=(audience.best_value, float),
        rate=(audience.rate, float),
        saw=(audience.saw, None),
    )
