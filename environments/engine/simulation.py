"""One episode under one policy, on the fastest path that its parts allow."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..episode import Episode
from ..native import Foreign, Mirror, Pattern, Replica, is_compiled, whole_number
from ..network import Network
from ..randomness import generator
from ..support.errors import InputError, PolicyError
from ..support.origins import PACKAGE, is_ours
from ..world import Learner, World, is_bidding
from .audience import Audience, RateAudience
from .late import held_back
from .ledger import Ledger
from .measures import SPENT, VALUE_ERROR
from .scheduler import Scheduler
from .trial import try_both_ways
from .twins import objects_in

# Compiled code cannot be interrupted, so it returns to Python after about this many user-ad pairs.
PAIRS_PER_CALL = 50_000_000
_PATTERNS: dict[type, Pattern | None] = {}


class Simulation:
    """Advances an episode, applying its events on the way.

    The scheduler is always machine code. It calls back to a policy or to agents that are not,
    and the results are identical.

    Attributes
    ----------
    world
        What the policy was told. `episode.world` has the network in force.
    """

    def __init__(
        self,
        episode: Episode,
        policy: Learner,
        audience: Audience | None = None,
        ledger: Ledger | None = None,
    ) -> None:
        self.episode = episode
        self.world = world = episode.world
        self.policy = policy
        self.audience = audience or RateAudience(episode)
        self.epoch = 0
        is_built_in = is_ours(type(policy))
        self._calls_no_user_code = is_built_in and audience is None
        if is_built_in:
            policy.start(world, generator(episode.keys.policy))
        else:
            policy.start(world.private(), np.random.default_rng(episode.keys.policy))
        if world.history:
            policy.recall(world.history)
        # A subclass may share what it learns among users, so `per_user` is not inherited.
        self._users_are_separate = vars(type(policy)).get("per_user", False) and audience is None
        learner = _learner(policy, world)
        self._learner: Any = held_back(learner, world) if world.is_late else learner
        self.ledger = ledger or Ledger(world)
        self._interruption = ""
        self._machine: _Machine | None = None
        self._make_scheduler()
        # A cascade of many hops may try every edge.
        edges = world.network.edges * (world.users if world.hops > 1 else 1)
        self._stride = max(1, PAIRS_PER_CALL // (world.users * world.ads + edges))

    def advance(self, epochs: int | None = None) -> None:
        """Run that many more epochs, or all that are left. Agents who follow others halt it."""
        goal = self.world.epochs if epochs is None else self.epoch + epochs
        if goal > self.world.epochs:
            raise InputError(
                f"the episode ends at epoch {self.world.epochs}; raise epochs to go on"
            )
        if self.epoch >= goal:
            return
        self.check_unbroken()
        # Events write in place, so one mirror serves throughout.
        machine = self._for_one_go() if epochs is None and not self.epoch else self.prepare()
        try:
            while self.epoch < goal:
                if touched := self.episode.apply_events(self.epoch + 1):
                    self.audience.refresh(touched)
                last = min(goal, self.epoch + self._stride, self.episode.next_event - 1)
                self.epoch = machine.run(self.epoch + 1, last)
                if self.epoch < goal and self.audience.needs_python():
                    break
        except BaseException as error:
            self.break_off(error)
            raise
        finally:
            machine.write_back()

    def step_users(self) -> None:
        """Run the `step` of each agent in the audience, as machine code."""
        machine = self.prepare()
        try:
            machine.step_users()
        finally:
            machine.write_back()

    def rewire(self, network: Network) -> None:
        """Go on with the same users on other edges. The policy is not told."""
        self.episode.network = network
        self.episode.world = self.world.with_network(network)
        error = self.audience.valuation.error
        self.audience.value_anew(self.episode)
        self.audience.valuation.error = max(error, self.audience.valuation.error)
        self._make_scheduler()

    def break_off(self, cause: BaseException) -> None:
        """Note that an epoch was left half done."""
        self._interruption = self._interruption or type(cause).__name__

    def check_unbroken(self) -> None:
        if self._interruption:
            raise RuntimeError(
                f"a {self._interruption} left the epoch after {self.epoch} half done, so this "
                "episode cannot go on; start it again with the same seed"
            )

    def prepare(self) -> _Machine:
        """The scheduler as machine code, compiled now if it has to be."""
        machine = self._machine
        if not (machine and machine.scheduler is self._scheduler and machine.mirror.is_current()):
            self._machine = None  # Its mirror is used up, even if the next cannot be made.
            machine = _Machine(self._scheduler, machine.mirror if machine else None)
            try_both_ways(self.policy, self.world, machine.version)
            self._machine = machine
        return machine

    def extra_measures(self) -> dict[str, float]:
        """The built-in measures that only some worlds have."""
        spent = {SPENT.name: self.ledger.spent} if self.world.schedule.budget is not None else {}
        is_sampled = self.world.cascade.is_sampled
        return spent | ({VALUE_ERROR.name: self.audience.valuation.error} if is_sampled else {})

    def __getstate__(self) -> dict[str, Any]:
        parts = (
            part for owner in objects_in(self._scheduler).values() for part in vars(owner).values()
        )
        fixed = [p for p in parts if isinstance(p, np.ndarray) and not p.flags.writeable]
        # A mirror holds addresses, which mean nothing to a copy.
        return {**vars(self), "_machine": None, "_read_only": fixed}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for array in vars(self).pop("_read_only"):  # Writable, it would need other machine code.
            array.flags.writeable = False

    def _for_one_go(self) -> _Machine | Replica:
        """A mirror would be most of the work of a short episode, so copy the last one's layout."""
        if not self._calls_no_user_code or self._machine:
            return self.prepare()
        pattern = _PATTERNS.get(kind := type(self.policy))
        if replica := pattern and pattern.replica(self._scheduler):
            return replica
        machine = self.prepare()
        _PATTERNS[kind] = machine.mirror.pattern("run", 0, 0)
        return machine

    def _make_scheduler(self) -> None:
        self._scheduler = Scheduler(
            self.episode, self.audience, self._learner, self.ledger, self._users_are_separate
        )


class _Machine:
    def __init__(self, scheduler: Scheduler, earlier: Mirror | None) -> None:
        self.scheduler = scheduler
        self.mirror = Mirror(scheduler, (f"{PACKAGE}.environments.", f"{PACKAGE}.agents."), earlier)
        self.run = self.mirror.method("run", 0, 0)
        self.version, self.write_back = self.mirror.version, self.mirror.write_back

    @cached_property
    def step_users(self) -> Callable[[], None]:
        return self.mirror.method("step_users")


def _learner(policy: Learner, world: World) -> Any:
    if is_compiled(type(policy)):
        return policy
    bids = {"priority": (partial(_priority, policy), float)} if is_bidding(policy, world) else {}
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
